import { epochMs } from '../base/clock.js';
import { MeasureError } from '../base/errors.js';
import { VERSION } from '../base/package.js';
import { LOAD_STEPS } from '../load/load-group.js';

/** @import { Agent } from './agent.js' */
/** @import { Rig } from '../rig/rig.js' */

/**
 * A machine that takes part: what is known of it, and what can be done on it.
 * @param {Agent} agent
 * @param {import('../plan/hosts.js').Host | null} planned Null for this machine.
 */
export async function greetHost(agent, planned) {
  const first = await agent.hello();
  if (first.version !== VERSION)
    throw new MeasureError(
      `${planned?.destination} has wsbattle ${first.version} and this machine ${VERSION}; install the same on both`,
    );
  // The first answer waited for the login, so only a second one tells the clock.
  const askedAtEpochMs = epochMs();
  const clockAheadMs = planned ? (await agent.hello()).epochMs - (askedAtEpochMs + epochMs()) / 2 : 0;
  const clockErrorMs = planned ? (epochMs() - askedAtEpochMs) / 2 : 0;
  const steps = LOAD_STEPS.map((name) => [
    name,
    (/** @type {{ atEpochMs?: number }} */ step = {}) =>
      agent.callLoad(name, step.atEpochMs ? { ...step, atEpochMs: step.atEpochMs + clockAheadMs } : step),
  ]);
  return {
    ...first,
    clockAheadMs,
    clockErrorMs,
    isLocal: !planned,
    destination: planned?.destination,
    address: planned?.address ?? null,
    /** @type {import('../load/load-group.js').Load} */
    load: Object.fromEntries(steps),
    /**
     * @template {keyof Rig} Method
     * @param {Method} method
     * @param {Parameters<Rig[Method]>} args
     * @returns {Promise<Awaited<ReturnType<Rig[Method]>>>}
     */
    rig: (method, ...args) => agent.callRig(method, args),
    /** @type {Agent['startLoad']} */
    startLoad: (...args) => agent.startLoad(...args),
    /** @type {Agent['reaches']} */
    reaches: (endpoint) => agent.reaches(endpoint),
    wrkVersion: () => agent.wrkVersion(),
    clear: () => agent.clear(),
  };
}

/** @typedef {Awaited<ReturnType<typeof greetHost>>} Host */
