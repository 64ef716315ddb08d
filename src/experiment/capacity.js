import { MeasureError } from '../base/errors.js';
import { CAPACITY_PRECISION } from '../results/metrics.js';

/** @import { Capacity, Trial } from '../results/schema.js' */
/** @typedef {Pick<Capacity['steps'][number], 'outcome' | 'cause'>} Outcome */

const LOWEST = 1;
const MOST_STEPS = 40;

/**
 * Where a lower level could be started and this one cannot, it needs more files or ports than the machine has.
 * @param {Promise<Trial | null>} running
 */
export async function unlessPastLimits(running) {
  const trial = await running.catch((error) => (error instanceof MeasureError ? null : Promise.reject(error)));
  return trial?.findings.some(({ code }) => code === 'generator-did-not-start') ? null : trial;
}

/**
 * Doubles a rate or a number of users until it no longer holds, then halves the gap.
 * @param {{ of: 'rate' | 'users', first: number }} search
 * @param {(level: number) => Promise<Trial | null>} measure Null where that much is more than can be tried.
 * @param {(trial: Trial) => Outcome} judge
 * @param {AbortSignal} signal
 * @returns {Promise<Trial>} The trial at the highest level that held, or else the last.
 */
export async function findCapacity({ of, first }, measure, judge, signal) {
  /** @type {({ level: number } & Outcome)[]} */
  const steps = [];
  /** @type {{ level: number, trial: Trial } | undefined} */
  let best;
  /** @type {typeof steps[number] | undefined} */
  let ceiling;
  /** @type {Trial | null} */
  let last = null;
  /** @param {number} level */
  const rounded = (level) => Number((of === 'users' ? Math.round(level) : level).toPrecision(3));
  /** @type {(trial: Trial | null, atLeast: boolean) => Trial} */
  const found = (trial, atLeast) => ({
    .../** @type {Trial} */ (trial),
    capacity: {
      rate: null,
      users: null,
      [of]: best?.level ?? null,
      atLeast,
      steps: steps.map(({ level, ...outcome }) => ({ [of]: level, ...outcome })),
    },
  });
  for (let level = first; ;) {
    const trial = await measure(level);
    last = trial ?? last;
    if (signal.aborted) return found(last, true);
    // The target is gone, and no lower level would fare better.
    if (trial?.connections.opened === 0) return found(last, judge(trial).outcome === 'limited');
    if (!trial && !best) return found(last, false);
    const step = { level, ...(trial ? judge(trial) : { outcome: /** @type {const} */ ('limited') }) };
    // One hiccup would end the search far too low, so a level has to fail twice.
    const failedBefore = steps.at(-1)?.level === level;
    steps.push(step);
    if (trial && step.outcome === 'held') best = { level, trial };
    else if (failedBefore || !trial) ceiling = step;
    else continue;

    if (!ceiling) level = rounded(2 * level);
    else level = rounded(best ? Math.sqrt(best.level * ceiling.level) : Math.max(LOWEST, ceiling.level / 4));
    const isNarrow =
      best &&
      ceiling &&
      (ceiling.level <= best.level * CAPACITY_PRECISION || [best.level, ceiling.level].includes(level));
    if (isNarrow || (ceiling && ceiling.level <= LOWEST) || steps.length >= MOST_STEPS)
      return found(best?.trial ?? last, !isNarrow || ceiling?.outcome === 'limited');
  }
}
