import { FrameReader } from '../wire/frame-reader.js';

/** @import { ReaderPool, FrameListener } from '../wire/frame-reader.js' */
/** @typedef {FrameListener & { onParsed(): void }} InboxListener */

/** Turns a connection's bytes into frames. */
export class PlainInbox {
  /** When the frames that are coming out arrived. */
  arrivedAtMs = Number.NaN;
  /** @type {FrameReader | null} Held while a frame is unfinished. */
  #reader = null;
  #readers;
  #listener;

  /**
   * @param {ReaderPool} readers
   * @param {InboxListener} listener
   */
  constructor(readers, listener) {
    this.#readers = readers;
    this.#listener = listener;
  }

  get atFrameBoundary() {
    return this.#reader === null;
  }

  /**
   * @param {Buffer} chunk
   * @param {number} start
   * @param {number} end
   * @param {number} atMs
   */
  parse(chunk, start, end, atMs) {
    // The parser keeps views of an unfinished frame, so it gets a copy.
    const bytes = Buffer.allocUnsafe(end - start);
    chunk.copy(bytes, 0, start, end);
    this.arrivedAtMs = atMs;
    this.#reader = this.#readers.parse(bytes, this.#listener, this.#reader);
    this.#listener.onParsed();
  }

  /**
   * Calls back once all that has arrived is parsed. The parser reports an invalid frame a tick late.
   * @param {() => void} then
   */
  whenParsed(then) {
    if (this.#reader === null) then();
    else setImmediate(then);
  }

  release() {}
}

const MOST_UNINFLATED_BYTES = 2 ** 18;

/** The same under compression, where frames come out later than their bytes went in. */
export class InflatingInbox {
  arrivedAtMs = Number.NaN;
  atFrameBoundary = false;
  /** @type {{ atMs: number, length: number }[]} The chunks that are not yet parsed. */
  #waiting = [];
  #waitingBytes = 0;
  /** @type {(() => void) | null} */
  #onIdle = null;
  #deflate;
  #listener;
  #socket;
  #reader;

  /**
   * @param {import('../wire/ws.js').Deflate} deflate
   * @param {number} maxPayload
   * @param {InboxListener} listener
   * @param {import('node:net').Socket} socket
   */
  constructor(deflate, maxPayload, listener, socket) {
    this.#socket = socket;
    this.#deflate = deflate;
    this.#listener = listener;
    this.#reader = new FrameReader({ isServer: false, maxPayload, deflate });
    this.#reader.listener = listener;
  }

  /**
   * @param {Buffer} chunk
   * @param {number} start
   * @param {number} end
   * @param {number} atMs
   */
  parse(chunk, start, end, atMs) {
    if (this.#waiting.push({ atMs, length: end - start }) === 1) this.arrivedAtMs = atMs;
    this.#waitingBytes += end - start;
    this.#reader.write(Buffer.from(chunk.subarray(start, end)), () => {
      this.#waitingBytes -= this.#waiting.shift()?.length ?? 0;
      this.arrivedAtMs = this.#waiting[0]?.atMs ?? atMs;
      this.#listener.onParsed();
      if (this.#waiting.length > 0) return;
      this.#socket.resume();
      if (this.#onIdle) setImmediate(this.#onIdle);
    });
    if (this.#waitingBytes > MOST_UNINFLATED_BYTES) this.#socket.pause();
  }

  /** @param {() => void} then */
  whenParsed(then) {
    if (this.#waiting.length === 0) setImmediate(then);
    else this.#onIdle = then;
  }

  release() {
    this.#reader.listener = null;
    // Closing zlib in mid-message would use up one of the few slots that `ws` has for the whole process.
    this.whenParsed(() => this.#deflate.cleanup());
  }
}
