import { PerMessageDeflate, Receiver } from './ws.js';

/**
 * @typedef {object} FrameListener
 * @property {(payload: Buffer, binary: boolean) => void} onMessage
 * @property {(payload: Buffer) => void} onPing
 * @property {() => void} onPong
 * @property {(code: number, reason: Buffer) => void} onCloseFrame
 * @property {(error: Error) => void} onInvalidFrame
 */

/**
 * The fewest header bytes that a message can come with: two fragments may need fewer than one long frame. Counting
 * too few only leaves a reader looking busy.
 * @param {number} payloadBytes
 */
const headerBytes = (payloadBytes) =>
  payloadBytes < 126 ? 2 : payloadBytes < 65_536 ? 4 : payloadBytes < 131_071 ? 6 : 10;

/** A `ws` Receiver that can tell when it holds nothing, so that many connections can take turns with one. */
export class FrameReader {
  /** @type {FrameListener | null} */
  listener = null;
  #unaccountedBytes = 0;
  #ended = false;

  /** @param {{ isServer: boolean, maxPayload: number, deflate?: import('./ws.js').Deflate }} options */
  constructor({ isServer, maxPayload, deflate }) {
    const extensions = deflate ? { [PerMessageDeflate.extensionName]: deflate } : {};
    const maskBytes = isServer ? 4 : 0;
    const account = (/** @type {Buffer} */ payload) => {
      this.#unaccountedBytes -= headerBytes(payload.length) + maskBytes + payload.length;
      return this.listener;
    };
    const end = () => {
      this.#ended = true;
      return this.listener;
    };
    this.receiver = new Receiver({ isServer, maxPayload, extensions })
      .on('message', (payload, binary) => account(payload)?.onMessage(payload, binary))
      .on('ping', (payload) => account(payload)?.onPing(payload))
      .on('pong', (payload) => account(payload)?.onPong())
      .on('conclude', (code, reason) => end()?.onCloseFrame(code, reason))
      .on('error', (error) => end()?.onInvalidFrame(error));
  }

  /**
   * @param {Buffer} chunk Must stay as it is: the Receiver keeps views of it.
   * @param {() => void} [onParsed]
   */
  write(chunk, onParsed) {
    this.#unaccountedBytes += chunk.length;
    if (!this.#ended) this.receiver.write(chunk, onParsed);
  }

  /** Whether every byte so far belonged to a whole frame. Says nothing of compressed frames. */
  get isEmpty() {
    return this.#unaccountedBytes === 0 && !this.#ended;
  }
}

/** Lends a reader for as long as a frame is unfinished, so that an idle connection owns none. */
export class ReaderPool {
  /** @type {FrameReader | null} */
  #spare = null;

  /** @param {{ isServer: boolean, maxPayload: number }} options */
  constructor(options) {
    this.options = options;
  }

  /**
   * @param {Buffer} chunk
   * @param {FrameListener} listener
   * @param {FrameReader | null} held What the last call for this connection returned.
   * @returns {FrameReader | null} A reader to hold on to, or null at a frame boundary.
   */
  parse(chunk, listener, held) {
    const reader = held ?? this.#spare ?? new FrameReader(this.options);
    if (!held) this.#spare = null;
    reader.listener = listener;
    reader.write(chunk);
    if (!reader.isEmpty) return reader;
    reader.listener = null;
    this.#spare = reader;
    return null;
  }
}
