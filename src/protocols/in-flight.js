/**
 * @typedef {object} Sent Messages that left together, and still wait for their replies.
 * @property {number} firstNumber
 * @property {number} count
 * @property {number} sentAtMs
 * @property {number} plannedAtMs
 * @property {Buffer | null} payload Null where the source can tell it from the number.
 * @property {string | undefined} id
 * @property {Sent | null} next
 */

/** Bounds the search for each message that turns out to answer nothing. */
const MOST_SKIPPED = 16_384;

/** @returns {Sent} */
const blank = () => ({
  firstNumber: 0,
  count: 0,
  sentAtMs: Number.NaN,
  plannedAtMs: Number.NaN,
  payload: null,
  id: undefined,
  next: null,
});

/** The unanswered messages of one connection, oldest first. What it hands out is valid until the next `add`. */
export class InFlight {
  /** Messages that no later one has overtaken. */
  inOrder = 0;
  /** @type {Sent | null} */
  #oldest = null;
  /** @type {Sent | null} Stays once the list is empty, to be used again: a busy connection then allocates nothing. */
  #newest = null;
  /** @type {Sent[] | null} Single messages whose successor has been answered: late, or lost. */
  #overtaken = null;

  get count() {
    return this.#overtaken === null ? this.inOrder : this.inOrder + this.#overtaken.length;
  }

  /** @returns {Readonly<Sent> | null} */
  get oldest() {
    return this.#oldest;
  }

  /**
   * @param {number} firstNumber
   * @param {number} count
   * @param {number} sentAtMs
   * @param {number} plannedAtMs
   * @param {Buffer | null} payload
   * @param {string | undefined} id
   */
  add(firstNumber, count, sentAtMs, plannedAtMs, payload, id) {
    const newest = this.#newest;
    const sent = this.#oldest === null && newest !== null ? newest : blank();
    sent.firstNumber = firstNumber;
    sent.count = count;
    sent.sentAtMs = sentAtMs;
    sent.plannedAtMs = plannedAtMs;
    sent.payload = payload;
    sent.id = id;
    if (this.#oldest === null || newest === null) this.#oldest = sent;
    else newest.next = sent;
    this.#newest = sent;
    this.inOrder += count;
  }

  /**
   * @param {number} count No more than `oldest` has.
   * @returns {Sent | null}
   */
  takeOldest(count) {
    const oldest = this.#oldest;
    if (oldest === null) return null;
    this.inOrder -= count;
    oldest.firstNumber += count;
    oldest.count -= count;
    if (oldest.count === 0) {
      this.#oldest = oldest.next;
      oldest.next = oldest.payload = null;
    }
    return oldest;
  }

  /**
   * Takes the message that a reply belongs to. Those before it go on waiting, so a skipped reply shifts nothing.
   * @param {(sent: Sent, number: number) => boolean} isIt
   * @returns {Sent | null}
   */
  take(isIt) {
    const position = this.#positionOf(isIt);
    if (position === -1) {
      const index = this.#overtaken?.findLastIndex((sent) => isIt(sent, sent.firstNumber)) ?? -1;
      return index === -1 ? null : (this.#overtaken?.splice(index, 1)[0] ?? null);
    }
    for (let passed = 0; passed < position && this.#oldest !== null; passed++) {
      this.#overtaken ??= [];
      this.#overtaken.push({ ...this.#oldest, count: 1, next: null });
      this.takeOldest(1);
    }
    return this.takeOldest(1);
  }

  /** @param {(sent: Sent, number: number) => boolean} isIt */
  #positionOf(isIt) {
    let position = 0;
    for (let sent = this.#oldest; sent !== null; sent = sent.next) {
      for (let i = 0; i < sent.count; i++, position++) {
        if (position === MOST_SKIPPED) return -1;
        if (isIt(sent, sent.firstNumber + i)) return position;
      }
    }
    return -1;
  }

  clear() {
    this.expireInOrder(Number.POSITIVE_INFINITY);
    this.#overtaken = null;
  }

  /**
   * Forgets the overtaken messages that were sent before a moment.
   * @param {number} beforeMs
   * @returns {number} How many.
   */
  expireOvertaken(beforeMs) {
    if (this.#overtaken === null) return 0;
    const firstKept = this.#overtaken.findIndex((sent) => sent.sentAtMs >= beforeMs);
    return this.#overtaken.splice(0, firstKept === -1 ? this.#overtaken.length : firstKept).length;
  }

  /**
   * The same for the messages in order.
   * @param {number} beforeMs
   */
  expireInOrder(beforeMs) {
    const before = this.inOrder;
    for (let sent = this.#oldest; sent !== null && sent.sentAtMs < beforeMs; sent = this.#oldest)
      this.takeOldest(sent.count);
    return before - this.inOrder;
  }
}
