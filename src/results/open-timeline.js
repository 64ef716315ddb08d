// Workers reach their own peaks at different moments, so those cannot be added. What can be added is how many
// connections each has open at the same instants.

/**
 * @typedef {object} OpenSamples
 * @property {number} firstTick
 * @property {number[]} counts One for each tick from that on.
 * @property {number} [heldCount] Those still open when every worker had finished opening.
 */

const TICK_MS = 10;
const TICKS_PER_SECOND = 1000 / TICK_MS;

/** One worker's open connections, at each tick of the trial's clock. */
export class OpenGauge {
  count = 0;
  #peak = 0;
  #firstTick = 0;
  /** @type {number[]} */
  #counts = [];

  /**
   * @param {number} difference
   * @param {number} readingMs
   */
  change(difference, readingMs) {
    while ((this.#firstTick + this.#counts.length) * TICK_MS < readingMs) this.#counts.push(this.count);
    this.count += difference;
    this.#peak = Math.max(this.#peak, this.count);
  }

  /**
   * The samples and the peak since the last call.
   * @param {number} readingMs
   */
  take(readingMs) {
    this.change(0, readingMs);
    const taken = { samples: { firstTick: this.#firstTick, counts: this.#counts.splice(0) }, peak: this.#peak };
    this.#firstTick += taken.samples.counts.length;
    this.#peak = this.count;
    return taken;
  }
}

/** The sum over all workers. */
export class OpenTimeline {
  /** @type {Map<number, number[]>} */
  #ticksBySecond = new Map();
  #heldCount = 0;
  #peak = 0;
  #peakFromTick = 0;
  #peakToTick = 0;

  /** @param {OpenSamples} samples */
  add({ firstTick, counts, heldCount = 0 }) {
    this.#heldCount += heldCount;
    for (const [i, count] of counts.entries()) {
      const second = Math.floor((firstTick + i) / TICKS_PER_SECOND);
      const ticks = this.#ticksBySecond.getOrInsertComputed(second, () => Array(TICKS_PER_SECOND).fill(0));
      ticks[(firstTick + i) % TICKS_PER_SECOND] += count;
    }
  }

  /**
   * Sums up a second that is over. They must be closed in order.
   * @param {number} second
   */
  closeSecond(second) {
    const ticks = this.#ticksBySecond.get(second) ?? [0];
    this.#ticksBySecond.delete(second);
    for (const [i, count] of ticks.entries()) {
      const tick = second * TICKS_PER_SECOND + i;
      if (count > this.#peak) [this.#peak, this.#peakFromTick, this.#peakToTick] = [count, tick, tick];
      else if (count === this.#peak && tick === this.#peakToTick + 1) this.#peakToTick = tick;
    }
    return { open: Math.max(...ticks), leastOpen: Math.min(...ticks) };
  }

  /**
   * @param {number} knownPeak One that was found in another way.
   * @param {number} knownAtMs Roughly when.
   */
  finish(knownPeak, knownAtMs) {
    for (const second of [...this.#ticksBySecond.keys()].sort((a, b) => a - b)) this.closeSecond(second);
    const peak = Math.max(this.#peak, this.#heldCount, knownPeak);
    return peak === this.#peak
      ? { peak, peakSpan: { fromMs: this.#peakFromTick * TICK_MS, toMs: this.#peakToTick * TICK_MS } }
      : { peak, peakSpan: { fromMs: knownAtMs, toMs: knownAtMs } };
  }
}
