/** Messages that were sent together and still wait for their replies. */
export class Batch {
  firstNumber = 0;
  count = 0;
  sentAtMs = 0.5;
  plannedAtMs = 0.5;
  /** @type {Buffer | null} Kept for a generated message, whose echo is in no ring. */
  payload = null;
  /** @type {Batch | null} */
  next = null;
}

/** @typedef {Pick<import('./exchange.js').Exchange, 'recordReplies' | 'payloadOf'>} ReplyRecorder */

/** Bounds the search for each message that turns out to be no echo. */
const MOST_SKIPPED = 16_384;

/** @param {Buffer} echo @param {Batch} batch @param {number} number @param {ReplyRecorder} recorder */
const repeats = (echo, batch, number, recorder) => (batch.payload ?? recorder.payloadOf(number))?.equals(echo);

/** The unanswered messages of one connection, oldest first. */
export class InFlight {
  /** @type {Batch | null} */
  oldest = null;
  /** Messages in the list that starts at `oldest`. */
  inOrder = 0;
  /** @type {Batch | null} Stays once the list is empty, to be used again: a busy connection then allocates nothing. */
  #newest = null;
  /** @type {Batch[] | null} Single messages that a later echo has passed: late, or lost. */
  #overtaken = null;

  get count() {
    return this.#overtaken === null ? this.inOrder : this.inOrder + this.#overtaken.length;
  }

  /**
   * @param {number} firstNumber @param {number} count @param {number} sentAtMs @param {number} plannedAtMs
   * @param {Buffer | null} payload
   */
  add(firstNumber, count, sentAtMs, plannedAtMs, payload) {
    const newest = this.#newest;
    const batch = this.oldest === null && newest !== null ? newest : new Batch();
    batch.firstNumber = firstNumber;
    batch.count = count;
    batch.sentAtMs = sentAtMs;
    batch.plannedAtMs = plannedAtMs;
    batch.payload = payload;
    if (this.oldest === null || newest === null) this.oldest = batch;
    else newest.next = batch;
    this.#newest = batch;
    this.inOrder += count;
  }

  /** @param {Batch} oldest @param {number} count */
  #remove(oldest, count) {
    this.inOrder -= count;
    oldest.firstNumber += count;
    oldest.count -= count;
    if (oldest.count > 0) return;
    this.oldest = oldest.next;
    oldest.next = oldest.payload = null;
  }

  /** @param {number} count @param {number} atMs @param {ReplyRecorder} recorder */
  answerOldest(count, atMs, recorder) {
    for (let left = count; left > 0 && this.oldest !== null; ) {
      const answered = Math.min(left, this.oldest.count);
      recorder.recordReplies(this.oldest, answered, atMs);
      this.#remove(this.oldest, answered);
      left -= answered;
    }
  }

  /**
   * Answers the message that `echo` repeats. Those before it go on waiting, so a skipped echo shifts nothing.
   * @param {Buffer} echo
   * @param {number} atMs
   * @param {ReplyRecorder} recorder
   * @returns {boolean} Whether there was one.
   */
  answerEcho(echo, atMs, recorder) {
    const position = this.#positionOf(echo, recorder);
    if (position !== -1) {
      for (let passed = 0; passed < position && this.oldest !== null; passed++) {
        this.#overtaken ??= [];
        this.#overtaken.push(Object.assign(new Batch(), this.oldest, { count: 1, next: null }));
        this.#remove(this.oldest, 1);
      }
      this.answerOldest(1, atMs, recorder);
      return true;
    }
    const overtaken = this.#overtaken ?? [];
    const index = overtaken.findLastIndex((batch) => repeats(echo, batch, batch.firstNumber, recorder));
    if (index !== -1) recorder.recordReplies(overtaken.splice(index, 1)[0], 1, atMs);
    return index !== -1;
  }

  /** @param {Buffer} echo @param {ReplyRecorder} recorder */
  #positionOf(echo, recorder) {
    let position = 0;
    for (let batch = this.oldest; batch !== null; batch = batch.next) {
      for (let i = 0; i < batch.count; i++, position++) {
        if (position === MOST_SKIPPED) return -1;
        if (repeats(echo, batch, batch.firstNumber + i, recorder)) return position;
      }
    }
    return -1;
  }

  /** Forgets the overtaken messages that were sent before a moment. @param {number} beforeMs */
  expireOvertaken(beforeMs) {
    if (this.#overtaken === null) return 0;
    const firstKept = this.#overtaken.findIndex((batch) => batch.sentAtMs >= beforeMs);
    return this.#overtaken.splice(0, firstKept === -1 ? this.#overtaken.length : firstKept).length;
  }

  /** The same for the messages in order. @param {number} beforeMs */
  expireInOrder(beforeMs) {
    const before = this.inOrder;
    while (this.oldest !== null && this.oldest.sentAtMs < beforeMs) this.#remove(this.oldest, this.oldest.count);
    return before - this.inOrder;
  }
}
