import { builtInProtocols } from '../plan/built-ins.js';
import { loadProtocol } from '../protocols/protocol.js';

/**
 * Where a run that spoke no protocol went badly, says which one the server seems to speak.
 * @param {import('../plan/load-plan.js').LoadPlan} load
 * @param {string | null} url Null for a target that wsbattle started.
 * @param {import('../results/schema.js').Recording} recording
 * @returns {Promise<import('../results/schema.js').Finding[]>}
 */
export async function recogniseProtocol({ script }, url, { errorDetails, strayExample, messages }) {
  const errors = Object.entries(errorDetails).map(([code, detail]) => `${code} ${detail}`);
  if (url === null || (script && script.protocol !== 'none') || errors.length + messages.stray === 0) return [];
  const evidence = [url, ...errors, strayExample].join('\n');
  for (const name of builtInProtocols()) {
    const { sign } = await loadProtocol(name);
    if (sign?.test(evidence))
      return [{ code: 'protocol-recognised', message: `The server seems to speak ${name}: add --protocol ${name}.` }];
  }
  return [];
}
