import { constants, deflateRawSync } from 'node:zlib';
import { codeOf } from '../base/errors.js';
import { Sender } from './ws.js';

export const OPCODE = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

/** @param {Buffer[]} pieces */
export const joined = (pieces) => (pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));

/**
 * Whole deflate blocks that refer to nothing before them, so that they can be joined and sent again.
 * @param {Buffer} bytes
 * @param {import('node:zlib').ZlibOptions} options
 */
export const compress = (bytes, options) => deflateRawSync(bytes, { ...options, finishFlush: constants.Z_SYNC_FLUSH });

/**
 * @param {number} opcode
 * @param {Buffer} body
 * @param {boolean} isCompressed RFC 7692 then leaves out the four bytes that end a flushed block.
 * @param {boolean} mask
 */
const framePieces = (opcode, body, isCompressed, mask) =>
  Sender.frame(isCompressed ? body.subarray(0, -4) : body, {
    fin: true,
    opcode,
    mask,
    readOnly: true,
    rsv1: isCompressed,
  });

/**
 * @param {number} opcode
 * @param {Buffer} body
 * @param {boolean} isCompressed
 */
export const maskedFrame = (opcode, body, isCompressed) => joined(framePieces(opcode, body, isCompressed, true));

/**
 * @param {number} opcode
 * @param {Buffer} payload
 * @param {number} [windowBits] Compresses the payload.
 */
export const clientFrame = (opcode, payload, windowBits = 0) =>
  maskedFrame(opcode, windowBits ? compress(payload, { windowBits }) : payload, windowBits > 0);

/**
 * An unmasked frame, as its header and its payload.
 * @param {number} opcode
 * @param {Buffer} payload
 * @param {number} [windowBits] Compresses the payload.
 */
export const serverFramePieces = (opcode, payload, windowBits = 0) =>
  framePieces(opcode, windowBits ? compress(payload, { windowBits }) : payload, windowBits > 0, false);

export const FINAL_TEXT = 0x80 | OPCODE.text;

/**
 * The text of a chunk that is just one short, whole text frame from a server, which is how most replies come. All
 * else is for the parser to judge, and so is a text that may not have been UTF-8.
 * @param {Buffer} chunk
 * @param {number} length
 */
export function loneText(chunk, length) {
  const start = length < 128 ? 2 : 4;
  if (length <= start || chunk[0] !== FINAL_TEXT) return null;
  if (start === 2 ? chunk[1] !== length - 2 : chunk[1] !== 126 || chunk.readUInt16BE(2) !== length - 4) return null;
  const text = chunk.toString(undefined, start, length);
  return text.includes('\ufffd') ? null : text;
}

/** @param {number} code 1005 stands for a Close without a code. */
export const closePayload = (code) => Buffer.from(code === 1005 ? [] : [code >> 8, code & 255]);

/**
 * The close code that answers an error of the Receiver (RFC 6455, 7.4.1): bad data, too big, or a protocol error.
 * @param {Error} error
 */
export function closeCodeFor(error) {
  const code = codeOf(error) ?? '';
  if (code === 'WS_ERR_INVALID_UTF8' || code.startsWith('Z_')) return 1007;
  return code.startsWith('WS_ERR_UNSUPPORTED_') ? 1009 : 1002;
}
