/** How much longer the last answer of a turn took than the first. It grows where a queue does. */
export class Growth {
  #firstMs = Number.NaN;
  #lastMs = Number.NaN;

  get ms() {
    return this.#lastMs - this.#firstMs || 0;
  }

  beginTurn() {
    this.#firstMs = Number.NaN;
  }

  /** @param {number} tookMs */
  note(tookMs) {
    if (Number.isNaN(this.#firstMs)) this.#firstMs = tookMs;
    this.#lastMs = tookMs;
  }
}
