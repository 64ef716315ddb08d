import { nowMs, sleepUntil } from '../base/clock.js';
import { sumOf, thousandths } from '../base/numbers.js';
import { settleTally } from '../results/deliveries.js';

/** @import { LoadPlan } from '../plan/load-plan.js' */
/** @import { Host } from './host.js' */

const LOOK_EVERY_MS = 100;
/** Once all have come, this long is left for duplicates. */
const GRACE_MS = 200;

/**
 * A load whose stamps are this trial's own, and on the controller's clock.
 * @param {LoadPlan} load
 * @param {Host} host
 * @param {number} trialEpochMs
 * @returns {LoadPlan}
 */
export const onHost = (load, { clockAheadMs }, trialEpochMs) => ({
  ...load,
  script: load.script && { ...load.script, clockAheadMs, trialId: Math.round(trialEpochMs).toString(36) },
});

/**
 * Waits until all that was published has come, or nothing has for a whole timeout.
 * @param {import('../load/load-group.js').Load} load
 * @param {LoadPlan} plan
 * @param {() => boolean} isStopped
 */
export async function awaitDeliveries(load, { timeoutMs, script }, isStopped) {
  // A shard cannot know what the others have published.
  const isShard = script?.opensAfterMs !== null;
  let movedAtMs = nowMs();
  for (let lastCount = 0; !isStopped() && nowMs() - movedAtMs < timeoutMs;) {
    const tallies = (await load.tally()).map(settleTally);
    if (!isShard && tallies.every(({ missing }) => missing === 0)) return sleepUntil(nowMs() + GRACE_MS);
    const count = sumOf(tallies, ({ received }) => received);
    if (count > lastCount) movedAtMs = nowMs();
    lastCount = count;
    await sleepUntil(nowMs() + LOOK_EVERY_MS);
  }
}

/**
 * @param {import('../results/schema.js').Recording} recording
 * @param {LoadPlan} load
 * @param {Host[]} hosts Those that made the load.
 */
export function deliveriesOf({ deliveries }, { script }, hosts) {
  if (!deliveries) return null;
  if (script?.opensAfterMs !== null)
    return { ...deliveries, expected: null, missing: null, cutOff: null, clockErrorMs: null };
  // A time is the difference of two hosts' clocks.
  const [worst, second] = hosts.map(({ clockErrorMs }) => clockErrorMs).sort((a, b) => b - a);
  return { ...deliveries, slices: null, clockErrorMs: second === undefined ? 0 : thousandths(worst + second) };
}
