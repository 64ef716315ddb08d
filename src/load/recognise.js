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
  const protocols = await Promise.all(
    builtInProtocols().map(async (name) => ({ name, ...(await loadProtocol(name)) })),
  );
  const likely = protocols.find(({ sign }) => sign?.test(evidence));
  const name = (likely ?? protocols.find(({ faintSign }) => faintSign?.test(evidence)))?.name;
  if (!name) return [];
  const lead = likely ? `The server seems to speak ${name}:` : `A server that speaks ${name} does this. If it is one,`;
  return [{ code: 'protocol-recognised', message: `${lead} add --protocol ${name}.` }];
}
