/** A trial's own time. It starts with the trial, and stands still while other targets have their turns. */
export class TrialClock {
  #originMs = Number.POSITIVE_INFINITY;
  #stopsAtMs = Number.POSITIVE_INFINITY;

  /**
   * Sets the clock going.
   * @param {number} atMs
   * @param {number} readingMs What it reads at that moment.
   * @param {number} [forMs]
   */
  run(atMs, readingMs, forMs = Number.POSITIVE_INFINITY) {
    this.#originMs = atMs - readingMs;
    this.#stopsAtMs = atMs + forMs;
  }

  /** @param {number} atMs A moment since the clock was last set going. */
  read(atMs) {
    return Math.max(0, Math.min(atMs, this.#stopsAtMs) - this.#originMs);
  }

  /**
   * When it will show a reading; never, if it stops before that.
   * @param {number} readingMs
   */
  momentOf(readingMs) {
    const atMs = this.#originMs + readingMs;
    return atMs <= this.#stopsAtMs ? atMs : Number.POSITIVE_INFINITY;
  }
}
