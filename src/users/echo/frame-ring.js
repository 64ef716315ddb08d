import { randomBytes } from 'node:crypto';
import { clientFrame, compress, maskedFrame, OPCODE, serverFramePieces } from '../../wire/frames.js';

// A numbered payload starts with its place in the ring. Then comes a stamp, written as it is sent, for the
// connection and the lap: otherwise a broadcast, or a reply that is a whole lap late, could pass for an echo.
const STAMP_AT = 4;
const STAMP_END = 8;
const BLANK_STAMP = 0x30303030;
const STORED_BLOCK_HEADER_BYTES = 5;
const UNSTAMPED_ENTRIES = 256;
const MOST_RING_BYTES = 2 ** 26;

/** Four printable characters for a 24-bit number. @param {number} bits */
const printable = (bits) =>
  BLANK_STAMP + ((bits & 63) | ((bits << 2) & 0x3f00) | ((bits << 4) & 0x3f0000) | ((bits << 6) & 0x3f000000));

/** @param {Buffer} bytes @param {number} at @param {number} word */
function putWord(bytes, at, word) {
  bytes[at] = word;
  bytes[at + 1] = word >> 8;
  bytes[at + 2] = word >> 16;
  bytes[at + 3] = word >> 24;
}

/**
 * How many frames to build: two batches, or more where payloads are too short for a stamp to tell laps apart.
 * @param {number} payloadBytes
 * @param {number} pipeline
 */
export function ringSize(payloadBytes, pipeline) {
  const wanted = pipeline * Math.max(2, payloadBytes < STAMP_END ? Math.ceil(UNSTAMPED_ENTRIES / pipeline) : 0);
  return Math.min(wanted, Math.max(1, Math.floor(MOST_RING_BYTES / payloadBytes)));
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
    // Bytes past the end of a short payload are dropped.
    putWord(payload, 0, printable(number));
    putWord(payload, STAMP_AT, BLANK_STAMP);
    return payload;
  });
}

/** Frames built ahead, and the bytes that echo them. Message number n of any owner is entry n modulo the size. */
export class FrameRing {
  /** @type {number[]} Where the stamp is in each frame; empty where there is none. */
  #stampOffsets = [];
  /** @type {number[]} The mask at that place. */
  #stampMasks = [];
  /** @type {Buffer[]} A view of each frame in `#allFrames`, made when it is first sent alone. */
  #singleFrames = [];
  #allFrames;
  #frameOffsets = [0];
  #echoes;
  #payloads;

  /**
   * @param {Buffer[]} payloads All of one length.
   * @param {{ binary: boolean, windowBits: number, isNumbered: boolean }} options `windowBits` of 0 is no compression.
   */
  constructor(payloads, { binary, windowBits, isNumbered }) {
    const opcode = binary ? OPCODE.binary : OPCODE.text;
    const payloadBytes = payloads[0].length;
    this.size = payloads.length;
    this.isStamped = isNumbered && payloadBytes >= STAMP_END;
    /** How many messages pass before one looks like an earlier one. */
    this.distinctCount = this.isStamped
      ? Number.POSITIVE_INFINITY
      : isNumbered
        ? Math.min(this.size, 64 ** payloadBytes)
        : 1;
    const frames = payloads.map((payload) =>
      this.isStamped ? this.#stampableFrame(opcode, payload, windowBits) : clientFrame(opcode, payload, windowBits),
    );
    this.#allFrames = Buffer.concat(frames);
    for (const [i, { length }] of frames.entries()) this.#frameOffsets.push(this.#frameOffsets[i] + length);
    this.#echoes = Buffer.concat(payloads.flatMap((payload) => serverFramePieces(opcode, payload)));
    this.echoBytes = this.#echoes.length / this.size;
    this.#payloads = payloads.map((_, i) =>
      this.#echoes.subarray((i + 1) * this.echoBytes - payloadBytes, (i + 1) * this.echoBytes),
    );
  }

  /** @param {number} opcode @param {Buffer} payload @param {number} windowBits */
  #stampableFrame(opcode, payload, windowBits) {
    // Level 0 stores the first bytes as they are, so that the stamp can change without compressing again.
    const body = windowBits
      ? Buffer.concat([
          compress(payload.subarray(0, STAMP_END), { windowBits, level: 0 }),
          compress(payload.subarray(STAMP_END), { windowBits }),
        ])
      : payload;
    const frame = maskedFrame(opcode, body, windowBits > 0);
    const bodyOffset = frame.length - body.length + (windowBits ? 4 + STORED_BLOCK_HEADER_BYTES : 0);
    this.#stampOffsets.push(bodyOffset + STAMP_AT);
    this.#stampMasks.push(frame.readInt32LE(bodyOffset + STAMP_AT) ^ BLANK_STAMP);
    return frame;
  }

  /** The odd step takes laps far from the stamps of neighbouring owners. @param {number} owner @param {number} number */
  #stampOf(owner, number) {
    return printable(owner + Math.imul(Math.floor(number / this.size), 0x9e3779));
  }

  /**
   * The frames of some messages, valid until the next call unless they are given away.
   * @param {number} owner @param {number} number The first message.
   * @param {number} count No more than reach the end of the ring.
   */
  frames(owner, number, count) {
    const first = number % this.size;
    const offsets = this.#frameOffsets;
    const bytes = this.#allFrames;
    if (this.isStamped) {
      const stamp = this.#stampOf(owner, number);
      for (let i = first; i < first + count; i++)
        putWord(bytes, offsets[i] + this.#stampOffsets[i], stamp ^ this.#stampMasks[i]);
    }
    if (this.#copies(count)) return Buffer.from(bytes.subarray(offsets[first], offsets[first + count]));
    if (count > 1) return bytes.subarray(offsets[first], offsets[first + count]);
    this.#singleFrames[first] ??= bytes.subarray(offsets[first], offsets[first + 1]);
    return this.#singleFrames[first];
  }

  /** A small part of the ring is cheaper to copy every time than the whole is to give away. @param {number} count */
  #copies(count) {
    return this.isStamped && 4 * count < this.size;
  }

  /**
   * Leaves the last frames to a socket that has not written them yet, so that the next stamp does not change them.
   * @param {number} count
   */
  giveAway(count) {
    if (!this.isStamped || this.#copies(count)) return;
    this.#allFrames = Buffer.from(this.#allFrames);
    this.#singleFrames = [];
  }

  /** Valid until the next call. @param {number} owner @param {number} number */
  payloadOf(owner, number) {
    const payload = this.#payloads[number % this.size];
    if (this.isStamped) putWord(payload, STAMP_AT, this.#stampOf(owner, number));
    return payload;
  }

  /** Valid until the next call. @param {number} owner @param {number} number */
  echoOf(owner, number) {
    this.payloadOf(owner, number);
    return this.#echoes.subarray((number % this.size) * this.echoBytes);
  }

  /** Whether a message could be the echo of one of these, whenever and by whomever that was sent. @param {Buffer} message */
  resembles(message) {
    const [payload] = this.#payloads;
    return message.length === payload.length && message.subarray(STAMP_END).equals(payload.subarray(STAMP_END));
  }

  /**
   * Whether a message is one of these payloads, where nothing in them names the sender.
   * @param {Buffer} message
   */
  holdsUnstamped(message) {
    return !this.isStamped && this.resembles(message) && this.#payloads.some((payload) => payload.equals(message));
  }

  /**
   * Whether the first `length` bytes of `chunk` continue an owner's echoes, `skipBytes` into that of message `number`.
   * @param {Buffer} chunk @param {number} length @param {number} owner @param {number} number @param {number} skipBytes
   */
  continuesEchoes(chunk, length, owner, number, skipBytes) {
    const { size, echoBytes } = this;
    for (let at = 0, next = number, skip = skipBytes; at < length; skip = 0) {
      const first = next % size;
      const from = first * echoBytes + skip;
      const end = Math.min(length, at + size * echoBytes - from);
      const to = from + end - at;
      if (this.isStamped) {
        const stamp = this.#stampOf(owner, next);
        for (let i = first; i * echoBytes < to; i++) putWord(this.#payloads[i], STAMP_AT, stamp);
      }
      if (chunk.compare(this.#echoes, from, to, at, end) !== 0) return false;
      at = end;
      next += size - first;
    }
    return true;
  }
}
