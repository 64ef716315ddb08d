import { FrameReader } from '../wire/frame-reader.js';

/** @import { ReaderPool, FrameListener } from '../wire/frame-reader.js' */
/** @import { FrameRing } from './frame-ring.js' */
/** @typedef {FrameListener & { arrivedAtMs: number, onParsed(): void }} InboxListener */

/** Turns a connection's bytes into frames, by the shortest way that is certain. */
export class PlainInbox {
  /** @type {FrameReader | null} Held while a frame is unfinished. */
  #reader = null;
  /** @type {FrameRing | null} With the next three: the start of an echo that the shortcut has seen and the parser has not. */
  #matchedRing = null;
  #matchedOwner = 0;
  #matchedNumber = 0;
  #matchedBytes = 0;

  /** @param {ReaderPool} readers @param {InboxListener} listener */
  constructor(readers, listener) {
    this.readers = readers;
    this.listener = listener;
  }

  get atFrameBoundary() {
    return this.#reader === null && this.#matchedBytes === 0;
  }

  /**
   * The shortcut: compares a chunk with the echoes that are due, in place and without parsing.
   * @param {Buffer} chunk @param {number} length @param {FrameRing} ring @param {number} owner
   * @param {number} firstNumber The oldest unanswered message.
   * @param {number} dueCount
   * @returns {number} How many echoes the chunk completes, or -1 where it needs parsing.
   */
  matchEchoes(chunk, length, ring, owner, firstNumber, dueCount) {
    const { echoBytes } = ring;
    const totalBytes = this.#matchedBytes + length;
    if (this.#reader !== null || totalBytes > dueCount * echoBytes) return -1;
    if (this.#matchedBytes > 0 && firstNumber !== this.#matchedNumber) return -1;
    if (!ring.continuesEchoes(chunk, length, owner, firstNumber, this.#matchedBytes)) return -1;
    const completed = Math.floor(totalBytes / echoBytes);
    this.#matchedBytes = totalBytes - completed * echoBytes;
    this.#matchedNumber = firstNumber + completed;
    this.#matchedOwner = owner;
    this.#matchedRing = ring;
    return completed;
  }

  /** @param {Buffer} chunk @param {number} start @param {number} end @param {number} atMs */
  parse(chunk, start, end, atMs) {
    // The parser keeps views of an unfinished frame, so it gets a copy.
    const bytes = Buffer.allocUnsafe(this.#matchedBytes + end - start);
    if (this.#matchedBytes > 0)
      this.#matchedRing?.echoOf(this.#matchedOwner, this.#matchedNumber).copy(bytes, 0, 0, this.#matchedBytes);
    chunk.copy(bytes, this.#matchedBytes, start, end);
    this.#matchedBytes = 0;
    this.listener.arrivedAtMs = atMs;
    this.#reader = this.readers.parse(bytes, this.listener, this.#reader);
    this.listener.onParsed();
  }

  /** Calls back once all that has arrived is parsed. The parser reports an invalid frame a tick late. @param {() => void} then */
  whenParsed(then) {
    if (this.#reader === null) then();
    else setImmediate(then);
  }

  release() {}
}

const MOST_UNINFLATED_BYTES = 2 ** 18;

/** The same under compression, where frames come out later than their bytes went in. */
export class InflatingInbox {
  atFrameBoundary = false;
  /** @type {number[]} When each chunk that is not yet parsed arrived. */
  #arrivalsMs = [];
  /** @type {(() => void) | null} */
  #onIdle = null;

  /**
   * @param {import('../wire/ws.js').Deflate} deflate
   * @param {number} maxPayload
   * @param {InboxListener} listener
   * @param {import('node:net').Socket} socket
   */
  constructor(deflate, maxPayload, listener, socket) {
    this.socket = socket;
    this.deflate = deflate;
    this.listener = listener;
    this.reader = new FrameReader({ isServer: false, maxPayload, deflate });
    this.reader.listener = listener;
  }

  matchEchoes() {
    return -1;
  }

  /** @param {Buffer} chunk @param {number} start @param {number} end @param {number} atMs */
  parse(chunk, start, end, atMs) {
    const { listener, reader } = this;
    if (!reader.receiver.writable) return;
    if (this.#arrivalsMs.push(atMs) === 1) listener.arrivedAtMs = atMs;
    reader.write(Buffer.from(chunk.subarray(start, end)), () => {
      this.#arrivalsMs.shift();
      listener.arrivedAtMs = this.#arrivalsMs[0] ?? atMs;
      listener.onParsed();
      if (this.#arrivalsMs.length > 0) return;
      this.socket.resume();
      if (this.#onIdle) setImmediate(this.#onIdle);
    });
    if (reader.receiver.writableLength > MOST_UNINFLATED_BYTES) this.socket.pause();
  }

  /** @param {() => void} then */
  whenParsed(then) {
    if (this.#arrivalsMs.length === 0) setImmediate(then);
    else this.#onIdle = then;
  }

  release() {
    this.reader.listener = null;
    this.deflate.cleanup();
  }
}
