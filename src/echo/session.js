import { MAX_MESSAGE_BYTES } from '../plan/load-flags.js';
import { ReaderPool } from '../wire/frame-reader.js';
import { closeCodeFor, closePayload, joined, OPCODE, serverFramePieces } from '../wire/frames.js';
import { headLength, MAX_HEAD_BYTES } from '../wire/http-head.js';
import { answerRequest, HEAD_TOO_LONG } from './handshake.js';

/** @import { Compression } from './compression.js' */
/** @typedef {Record<'connections' | 'messages' | 'bytes' | 'closes', number>} Served `closes` are the clients' orderly ones. */

const readers = new ReaderPool({ isServer: true, maxPayload: MAX_MESSAGE_BYTES });
const NO_BYTES = Buffer.alloc(0);
/** Past this size, copying an answer into one piece costs more than writing its pieces. */
const JOIN_BELOW_BYTES = 16_384;
const MOST_UNWRITTEN_BYTES = 2 ** 20;
const HANG_UP_MS = 5000;

/** @type {EchoSession[]} They write once all sockets have been read: writes that come together cost the kernel less. */
const answering = [];

let isHalted = false;

/** This process reads nothing more, so its counts are final. */
export function halt() {
  isHalted = true;
}

function flushAll() {
  for (const session of answering.splice(0)) session.flush();
}

/** One client of the echo backend. */
export class EchoSession {
  #socket;
  #served;
  #room;
  /** @type {Buffer | null} What has come of the request; null once it is answered. */
  #request = NO_BYTES;
  /** @type {import('../wire/frame-reader.js').FrameReader | null} */
  #reader = null;
  /** @type {Compression | null} */
  #compression = null;
  /** @type {Buffer[]} */
  #answer = [];
  /** Reasons not to read: a chunk is being inflated, or the client is not taking its replies. */
  #pauseCount = 0;
  #isClosing = false;
  #hasClientClosed = false;

  /**
   * @param {import('node:net').Socket} socket
   * @param {Served} served
   * @param {Set<EchoSession> | null} [room] Those that get each other's messages.
   */
  constructor(socket, served, room = null) {
    this.#room = room;
    this.#socket = socket;
    this.#served = served;
    socket.on('data', (/** @type {Buffer} */ chunk) => this.#onData(chunk)).on('error', () => {});
  }

  /** @param {Buffer} chunk */
  #onData(chunk) {
    if (this.#isClosing || isHalted) return;
    if (this.#request !== null)
      this.#onRequest(this.#request.length > 0 ? Buffer.concat([this.#request, chunk]) : chunk);
    else if (this.#compression === null) this.#reader = readers.parse(chunk, this, this.#reader);
    else this.#compression.parse(chunk, this, this.#pause());
  }

  /** @param {Buffer} bytes */
  #onRequest(bytes) {
    const headBytes = headLength(bytes);
    this.#request = headBytes === 0 ? bytes : null;
    if (headBytes === 0 && bytes.length < MAX_HEAD_BYTES) return;
    const fits = headBytes > 0 && headBytes <= MAX_HEAD_BYTES;
    const { response, isUpgrade, compression } = fits
      ? answerRequest(bytes.toString('latin1', 0, headBytes))
      : HEAD_TOO_LONG;
    this.#socket.write(response, 'latin1');
    if (!isUpgrade) return this.#hangUp();
    this.#served.connections++;
    if (this.#room?.add(this)) this.#socket.on('close', () => this.#room?.delete(this));
    if (compression) this.#startCompressing(compression);
    if (bytes.length > headBytes) this.#onData(bytes.subarray(headBytes));
  }

  /** @param {Compression} compression */
  #startCompressing(compression) {
    const socket = this.#socket;
    this.#compression = compression;
    // The client's FIN can overtake messages that are still being inflated.
    socket.allowHalfOpen = true;
    socket.on('end', () => compression.afterParsing(() => setImmediate(() => this.#isClosing || socket.end())));
    socket.on('close', () => compression.release());
  }

  /** @returns {() => void} Ends this pause. */
  #pause() {
    this.#pauseCount++;
    this.#socket.pause();
    return () => {
      if (--this.#pauseCount === 0) this.#socket.resume();
    };
  }

  /**
   * @param {number} opcode
   * @param {Buffer} payload
   * @param {number} [windowBits]
   */
  #reply(opcode, payload, windowBits) {
    this.#queue(serverFramePieces(opcode, payload, windowBits));
  }

  /** @param {Buffer[]} pieces */
  #queue(pieces) {
    if (this.#answer.length === 0 && answering.push(this) === 1) setImmediate(flushAll);
    for (const piece of pieces) this.#answer.push(piece);
  }

  flush() {
    const socket = this.#socket;
    const pieces = this.#answer;
    this.#answer = [];
    if (pieces.some(({ length }) => length >= JOIN_BELOW_BYTES)) {
      socket.cork();
      for (const piece of pieces) socket.write(piece);
      socket.uncork();
    } else socket.write(joined(pieces));
    if (this.#isClosing) this.#hangUp();
    else if (socket.writableLength > MOST_UNWRITTEN_BYTES && socket.listenerCount('drain') === 0)
      socket.once('drain', this.#pause());
  }

  #hangUp() {
    const socket = this.#socket;
    this.#isClosing = true;
    if (this.#hasClientClosed && socket.writableLength === 0) socket.destroy();
    // Closing with bytes unread sends a reset, which could cost the client our last words. So read on, and drop it.
    else
      socket
        .setTimeout(HANG_UP_MS, () => socket.destroy())
        .end()
        .resume();
  }

  /** @param {number} code */
  #close(code) {
    this.#isClosing = true;
    this.#reply(OPCODE.close, closePayload(code));
  }

  /**
   * @param {Buffer} payload
   * @param {boolean} binary
   */
  onMessage(payload, binary) {
    const served = this.#served;
    served.messages++;
    served.bytes += payload.length;
    const opcode = binary ? OPCODE.binary : OPCODE.text;
    if (this.#room === null) return this.#reply(opcode, payload, this.#compression?.replyWindowBits);
    const frame = joined(serverFramePieces(opcode, payload));
    for (const member of this.#room) member.#pass(frame);
  }

  /**
   * Pausing a client that does not read would not slow the others' messages, so it is dropped.
   * @param {Buffer} frame
   */
  #pass(frame) {
    const socket = this.#socket;
    if (socket.writableLength > MAX_MESSAGE_BYTES) socket.destroy();
    else if (!this.#isClosing) this.#queue([frame]);
  }

  /** @param {Buffer} payload */
  onPing(payload) {
    this.#reply(OPCODE.pong, payload);
  }

  onPong() {}

  /** @param {number} code */
  onCloseFrame(code) {
    this.#hasClientClosed = true;
    if (code === 1000) this.#served.closes++;
    this.#close(code);
  }

  /** @param {Error} error */
  onInvalidFrame(error) {
    this.#close(closeCodeFor(error));
  }
}
