import { isMeasured, isRigBound } from '../analysis/severity.js';
import { maxOf } from '../base/numbers.js';
import { failureShare } from '../results/metrics.js';
import { cpuShares } from '../results/usage.js';

/** @import { Trial } from '../results/schema.js' */

/** Past this share of a CPU, queues form and a burst from a neighbour saturates it. */
const EASY_SHARE = 0.7;
const AIMED_SHARE = 0.5;

/**
 * The part of a rate that the rig and the slowest proxy would carry with ease, judged by a round at all of it.
 * @param {Trial[]} trials
 * @param {import('../plan/load-plan.js').LoadPlan} load
 * @returns {number} 1 where the round can stand.
 */
export function easyShareOfRate(trials, { holdMs }) {
  // A failure is a result, and is never measured away.
  if (trials.some((trial) => (failureShare(trial) ?? 1) > 0 || !(isMeasured(trial) || isRigBound(trial)))) return 1;
  const busiest = maxOf(trials, (trial) => {
    // What held connections cost does not depend on how busy anyone was in opening them.
    if (holdMs !== null) return Number(isRigBound(trial));
    const { proxy, backend, generator, shared } = cpuShares(trial);
    return Math.max(proxy, backend, generator, shared, Number(isRigBound(trial)));
  });
  return busiest > EASY_SHARE ? AIMED_SHARE / busiest : 1;
}
