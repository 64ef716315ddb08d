import { FINAL_TEXT } from './frames.js';

/** Past this, the two buffers that `clientFrame` makes are a small part of the cost. */
const MOST_CHARS = 1000;
const MOST_BYTES_PER_CHAR = 3;
const MASKED = 0x80;
const MASK_AT = 4;
const BODY_AT = 8;

/** Builds a client's short text frames, one at a time, in one buffer. */
export class TextFramer {
  #words = new Int32Array((BODY_AT + MOST_BYTES_PER_CHAR * MOST_CHARS) / 4);
  #bytes = Buffer.from(this.#words.buffer);
  /** @type {Buffer[]} By the length of the body. */
  #views = [];

  /**
   * Valid until the next call. Null for a long text.
   * @param {string} text
   */
  frameOf(text) {
    if (text.length > MOST_CHARS) return null;
    const words = this.#words;
    const bytes = this.#bytes;
    const length = bytes.write(text, BODY_AT);
    const mask = (Math.random() * 2 ** 32) | 0;
    words[MASK_AT / 4] = mask;
    for (let i = BODY_AT / 4; 4 * i < BODY_AT + length; i++) words[i] ^= mask;
    const start = length < 126 ? 2 : 0;
    bytes[start] = FINAL_TEXT;
    bytes[start + 1] = MASKED | Math.min(length, 126);
    if (start === 0) bytes.writeUInt16BE(length, 2);
    this.#views[length] ??= bytes.subarray(start, BODY_AT + length);
    return this.#views[length];
  }
}
