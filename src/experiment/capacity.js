import { CAPACITY_PRECISION } from '../results/metrics.js';

/** @import { Capacity, Trial } from '../results/schema.js' */
/** @typedef {Capacity['steps'][number]['outcome']} Outcome */

const LOWEST_RATE = 1;
const MOST_STEPS = 40;

/** @param {number} rate */
const rounded = (rate) => Number(rate.toPrecision(3));

/**
 * Doubles the rate until it no longer holds, then halves the gap.
 * @param {number} firstRate
 * @param {(rate: number) => Promise<Trial>} measure
 * @param {(trial: Trial) => Outcome} judge
 * @param {AbortSignal} signal
 * @returns {Promise<Trial>} The trial at the highest rate that held, or else the last.
 */
export async function findCapacity(firstRate, measure, judge, signal) {
  /** @type {Capacity['steps']} */
  const steps = [];
  /** @type {{ rate: number, trial: Trial } | undefined} */
  let best;
  /** @type {Capacity['steps'][number] | undefined} */
  let ceiling;
  for (let rate = firstRate; ; ) {
    const trial = await measure(rate);
    if (trial.connections.opened === 0 || signal.aborted)
      return { ...trial, capacity: { rate: best?.rate ?? null, atLeast: true, steps } };
    const step = { rate, outcome: judge(trial) };
    // One hiccup would end the search far too low, so a rate has to fail twice.
    const failedBefore = steps.at(-1)?.rate === rate;
    steps.push(step);
    if (step.outcome === 'held') best = { rate, trial };
    else if (failedBefore) ceiling = step;
    else continue;

    if (!ceiling) rate = rounded(2 * rate);
    else rate = rounded(best ? Math.sqrt(best.rate * ceiling.rate) : Math.max(LOWEST_RATE, ceiling.rate / 4));
    const isNarrow = best && ceiling && ceiling.rate <= best.rate * CAPACITY_PRECISION;
    if (isNarrow || (ceiling && ceiling.rate <= LOWEST_RATE) || steps.length >= MOST_STEPS) {
      const atLeast = !isNarrow || ceiling?.outcome === 'limited';
      return { ...(best?.trial ?? trial), capacity: { rate: best?.rate ?? null, atLeast, steps } };
    }
  }
}
