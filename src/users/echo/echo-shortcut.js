/** @import { FrameRing } from './frame-ring.js' */
/** @typedef {Pick<import('../../transport/connection.js').Connection, 'atFrameBoundary' | 'unread'>} Parser */

/** The fast path: compares what is read with the echoes that are due, in place and without parsing. */
export class EchoShortcut {
  /** How much of an unfinished echo the shortcut has seen, and the parser has not. */
  #partialBytes = 0;
  /** The message that it is the echo of. */
  #partialNumber = 0;
  #ring;
  #owner;
  #parser;

  /**
   * @param {FrameRing} ring
   * @param {number} owner
   * @param {Parser} parser
   */
  constructor(ring, owner, parser) {
    this.#ring = ring;
    this.#owner = owner;
    this.#parser = parser;
  }

  /**
   * @param {Buffer} chunk
   * @param {number} length
   * @param {number} firstNumber The oldest unanswered message.
   * @param {number} dueCount
   * @param {number} atMs
   * @returns {number} How many echoes the chunk completes, or -1 where it needs parsing.
   */
  match(chunk, length, firstNumber, dueCount, atMs) {
    const ring = this.#ring;
    const { echoBytes } = ring;
    const partialBytes = this.#partialBytes;
    const totalBytes = partialBytes + length;
    if (
      totalBytes <= dueCount * echoBytes &&
      (partialBytes === 0 || firstNumber === this.#partialNumber) &&
      this.#parser.atFrameBoundary &&
      ring.continuesEchoes(chunk, length, this.#owner, firstNumber, partialBytes)
    ) {
      const completed = Math.floor(totalBytes / echoBytes);
      this.#partialBytes = totalBytes - completed * echoBytes;
      this.#partialNumber = firstNumber + completed;
      return completed;
    }
    this.#partialBytes = 0;
    if (partialBytes > 0)
      this.#parser.unread(ring.echoOf(this.#owner, this.#partialNumber).subarray(0, partialBytes), atMs);
    return -1;
  }
}
