import { clientFrame, OPCODE } from './frames.js';

/** Past this, native code is quicker, even with the two buffers that it needs. */
const MOST_CHARS = 256;
const MASK_BYTES = 4;

/** @type {Buffer[]} One for each length of text. */
const frames = [];

/**
 * A client's frame for a short ASCII text, valid until the next call unless it is given away. Null for other texts.
 * @param {string} text
 */
export function borrowTextFrame(text) {
  const { length } = text;
  if (length > MOST_CHARS) return null;
  frames[length] ??= clientFrame(OPCODE.text, Buffer.alloc(length));
  const frame = frames[length];
  const start = frame.length - length;
  for (let i = 0; i < length; i++) {
    const code = text.charCodeAt(i);
    if (code > 0x7f) return null;
    frame[start + i] = code ^ frame[start - MASK_BYTES + (i % MASK_BYTES)];
  }
  return frame;
}

/**
 * Leaves a text's frame to a socket that has not written it yet.
 * @param {string} text
 */
export function giveAwayTextFrame({ length }) {
  frames[length] = Buffer.from(frames[length]);
}
