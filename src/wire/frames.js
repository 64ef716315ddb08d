import { constants, deflateRawSync } from 'node:zlib';
import { Sender } from './ws.js';

export const OPCODE = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

/** @param {Buffer[]} pieces */
export const joined = (pieces) => (pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));

/**
 * A masked frame.
 * @param {number} opcode
 * @param {Buffer} payload
 * @param {number} [windowBits] Compresses the payload, with no reference to earlier messages.
 */
export function clientFrame(opcode, payload, windowBits = 0) {
  // RFC 7692 leaves out the four bytes that end a flushed block.
  const body = windowBits
    ? deflateRawSync(payload, { windowBits, finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, -4)
    : payload;
  return joined(Sender.frame(body, { fin: true, opcode, mask: true, readOnly: true, rsv1: windowBits > 0 }));
}

/**
 * An unmasked frame, as its header and its payload.
 * @param {number} opcode
 * @param {Buffer} payload
 */
export const serverFramePieces = (opcode, payload) =>
  Sender.frame(payload, { fin: true, opcode, mask: false, readOnly: true, rsv1: false });

/** @param {number} code 1005 stands for a Close without a code. */
export const closePayload = (code) => Buffer.from(code === 1005 ? [] : [code >> 8, code & 255]);
