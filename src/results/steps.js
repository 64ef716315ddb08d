import { addCounts, sumOf } from '../base/numbers.js';
import { STEP_NAME } from '../base/step-name.js';

/** @import { Recording, StepCounts } from './schema.js' */

const MOST_NAMES = 128;

/**
 * The name of a step's histogram.
 * @param {string} name
 */
export const timingOfStep = (name) => `step.${name}`;

/** @returns {StepCounts} */
const noCounts = () => ({ count: 0, failed: 0, doubtful: 0, errors: {}, example: null });

/**
 * @param {Map<string, StepCounts>} totals Are changed.
 * @param {Record<string, StepCounts>} steps
 */
export function addSteps(totals, steps) {
  for (const [name, { count, failed, doubtful, errors, example }] of Object.entries(steps)) {
    const total = totals.getOrInsertComputed(name, noCounts);
    total.count += count;
    total.failed += failed;
    total.doubtful += doubtful;
    total.example ??= example;
    addCounts(total.errors, errors);
  }
}

/** @param {Pick<Recording, 'steps'>} recording */
export const failedSteps = ({ steps }) => sumOf(Object.values(steps), ({ failed }) => failed);

/**
 * A step's failures, less those that the drops of a drill cut off. Any other end of a connection fails a run itself.
 * @param {StepCounts} step
 * @param {Recording['expected']} expected
 */
export const faultsOfStep = ({ failed, errors }, { dropped }) =>
  failed - (dropped > 0 ? (errors['connection-lost'] ?? 0) : 0);

/** Counts and times the steps of one worker's users. */
export class StepCounter {
  /** @type {Map<string, { counts: StepCounts, latency: import('./distribution.js').Distribution }>} */
  #steps = new Map();
  #timings;

  /** @param {import('./timings.js').Timings} timings */
  constructor(timings) {
    this.#timings = timings;
  }

  /**
   * A step that never ends still gets its row.
   * @param {string} name
   */
  declare(name) {
    let step = this.#steps.get(name);
    if (step) return step;
    if (typeof name !== 'string' || !STEP_NAME.test(name) || this.#steps.size >= MOST_NAMES)
      throw new Error(`steps can have ${MOST_NAMES} names, each a letter and then letters, digits, _ and -`);
    step = { counts: noCounts(), latency: this.#timings.named(timingOfStep(name)) };
    this.#steps.set(name, step);
    return step;
  }

  /**
   * @param {string} name
   * @param {number | null} latencyMs Null where it has none, or is of the warm-up.
   */
  count(name, latencyMs) {
    const { counts, latency } = this.declare(name);
    counts.count++;
    if (latencyMs !== null) latency.recordMs(latencyMs, 1);
  }

  /**
   * @param {string} name
   * @param {string} code
   * @param {() => string} explain
   */
  countFailed(name, code, explain) {
    const { counts } = this.declare(name);
    counts.count++;
    counts.failed++;
    counts.example ??= explain();
    addCounts(counts.errors, { [code]: 1 });
  }

  /** Hands the counts over, and starts afresh. */
  take() {
    const taken = Object.fromEntries([...this.#steps].map(([name, { counts }]) => [name, counts]));
    for (const step of this.#steps.values()) step.counts = noCounts();
    return taken;
  }
}
