import { sumOf } from '../base/numbers.js';
import { isMeasured } from './severity.js';
import { averageOf } from './statistics.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Trial } from '../results/schema.js' */
/** @import { TrialGroup } from './groups.js' */

/**
 * What our own generator and backend spent on each message and connection. Their code and their load are the same
 * in both results, so a change in it is the machine's.
 * @param {Trial} trial
 */
const ownCost = ({ workers, backend, connections, messages }) =>
  (sumOf(workers, ({ cpuMs }) => cpuMs) + (backend?.cpuMs ?? 0)) / (connections.attempted + messages.sent);

/**
 * How many times slower the machine was for one group of trials than for another; 1 where that is unknown.
 * @param {TrialGroup} group
 * @param {TrialGroup} reference
 */
export function slowdownOf(group, reference) {
  const [now, before] = [group, reference].map(({ trials }) =>
    trials
      .filter(isMeasured)
      .map(ownCost)
      .filter((cost) => cost > 0 && Number.isFinite(cost)),
  );
  return now.length > 0 && before.length > 0 ? averageOf(now) / averageOf(before) : 1;
}

/**
 * The factor by which such a slowdown alone would change a figure.
 * @param {number} slowdown
 * @param {Metric} metric
 */
export function effectOf(slowdown, { name, dimension }) {
  if (dimension === 'time' || name === 'proxy.cpu') return slowdown;
  return dimension === 'rate' || dimension === 'bandwidth' || name.endsWith('PerCpuSecond') ? 1 / slowdown : 1;
}
