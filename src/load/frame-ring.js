import { randomBytes } from 'node:crypto';
import { clamp } from '../base/numbers.js';
import { clientFrame, OPCODE, serverFramePieces } from '../wire/frames.js';

const STAMP_DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_';
const CACHE_FRIENDLY_BYTES = 2 ** 17;
/** Paced load has any number of messages in flight, and spends less time on each. */
const PACED_BYTES = 2 ** 22;
const MOST_RING_BYTES = 2 ** 26;

/**
 * How many frames to build: enough to tell the messages in flight apart, and few enough to stay in the CPU's cache.
 * @param {number} payloadBytes
 * @param {number} pipeline
 * @param {boolean} isPaced
 */
export function ringSize(payloadBytes, pipeline, isPaced) {
  const affordable = isPaced
    ? clamp(PACED_BYTES / payloadBytes, 16, 1024)
    : Math.min(CACHE_FRIENDLY_BYTES / payloadBytes, 256);
  const wanted = pipeline * Math.max(2, Math.ceil(affordable / pipeline));
  return Math.min(wanted, Math.max(2, Math.floor(MOST_RING_BYTES / payloadBytes)));
}

/**
 * Random payloads that each start with their own number, as far as their size allows.
 * @param {number} payloadBytes
 * @param {number} count
 * @param {boolean} binary
 */
export function numberedPayloads(payloadBytes, count, binary) {
  const noise = randomBytes(payloadBytes);
  const body = binary ? noise : Buffer.from(noise.toString('base64url').slice(0, payloadBytes));
  return Array.from({ length: count }, (_, number) => {
    const payload = Buffer.from(body);
    payload.write([0, 6, 12].map((shift) => STAMP_DIGITS[(number >> shift) & 63]).join(''));
    return payload;
  });
}

/** Frames built ahead, and the bytes that echo them. Message number n is entry n modulo the size. */
export class FrameRing {
  /**
   * @param {Buffer[]} payloads All of one length.
   * @param {boolean} binary
   * @param {number} windowBits 0 for no compression.
   */
  constructor(payloads, binary, windowBits) {
    const opcode = binary ? OPCODE.binary : OPCODE.text;
    const frames = payloads.map((payload) => clientFrame(opcode, payload, windowBits));
    this.size = payloads.length;
    /** How many messages pass before one looks like an earlier one. */
    this.distinct =
      this.size > 1 && !payloads[0].equals(payloads[1]) ? Math.min(this.size, 64 ** payloads[0].length) : 1;
    this.allFrames = Buffer.concat(frames);
    this.frameOffsets = [0];
    this.frames = frames.map((frame, i) => {
      this.frameOffsets.push(this.frameOffsets[i] + frame.length);
      return this.allFrames.subarray(this.frameOffsets[i], this.frameOffsets[i + 1]);
    });
    this.echoes = Buffer.concat(payloads.flatMap((payload) => serverFramePieces(opcode, payload)));
    this.echoBytes = this.echoes.length / this.size;
    this.payloads = payloads.map(({ length }, i) =>
      this.echoes.subarray((i + 1) * this.echoBytes - length, (i + 1) * this.echoBytes),
    );
  }

  /**
   * @param {number} first An entry.
   * @param {number} count No more than reach the end of the ring.
   */
  run(first, count) {
    return count === 1
      ? this.frames[first]
      : this.allFrames.subarray(this.frameOffsets[first], this.frameOffsets[first + count]);
  }

  /**
   * Whether the first `length` bytes of `chunk` continue the stream of echoes from `offset`.
   * @param {Buffer} chunk @param {number} length @param {number} offset
   */
  continuesEchoes(chunk, length, offset) {
    const { echoes } = this;
    for (let at = 0, from = offset; at < length; from = 0) {
      const end = Math.min(length, at + echoes.length - from);
      if (chunk.compare(echoes, from, from + end - at, at, end) !== 0) return false;
      at = end;
    }
    return true;
  }
}
