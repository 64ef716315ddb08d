import { clientFrame, closePayload, joined, OPCODE, serverFramePieces } from '../wire/frames.js';
import { TextFramer } from '../wire/text-framer.js';
import { InflatingInbox, PlainInbox } from './inbox.js';
import { classifySocketError } from './socket-errors.js';
import { acceptDeflate, newKey } from './upgrade.js';

/** @import { Failure } from '../base/errors.js' */
/** @import { Values } from '../plan/template.js' */

/**
 * @typedef {object} ConnectionListener
 * @property {(handshakeMs: number, atMs: number) => void} onOpen
 * @property {(chunk: Buffer, length: number, atMs: number) => boolean} takeBytes Sees each read, and may spare it the
 *   parser by returning true. It may do so only while `atFrameBoundary`.
 * @property {(payload: Buffer, atMs: number) => void} onMessage
 * @property {() => void} onPong
 * @property {(atMs: number) => void} onIdle All that has arrived is parsed.
 * @property {(atMs: number) => void} onDrain The server reads again.
 * @property {(code: number, reason: string) => void} onCloseFrame
 * @property {(failure: Failure | null) => void} onEnd The last call. Null follows a Close frame or `destroy`.
 */

/**
 * @typedef {object} Transport What the connections to one target share.
 * @property {Pick<import('./dialer.js').Dialer, 'dial' | 'redials' | 'checkAnswer' | 'describe'>} dialer
 * @property {import('../wire/frame-reader.js').ReaderPool} readers
 * @property {number} maxPayload
 * @property {number} timeoutMs For the handshake, and for the answer to a Close.
 * @property {() => number} nowMs
 * @property {{ countBytesSent(count: number): void, countBytesReceived(count: number): void }} traffic
 */

const CONNECTING = 0;
const OPEN = 1;
const CLOSING = 2;
/** Lets the server end TCP first, which keeps TIME_WAIT off our ports. */
const LINGERING = 3;
const ENDED = 4;

const LINGER_MS = 1000;
/** Past this much unwritten data the server is not reading, and nothing more should be handed to the socket. */
const CONGESTED_BYTES = 2 ** 17;
const MOST_PONGS_PER_CHUNK = 128;
const PING = clientFrame(OPCODE.ping, Buffer.alloc(0));
const CLOSE = clientFrame(OPCODE.close, closePayload(1000));
const CLOSE_ECHO = joined(serverFramePieces(OPCODE.close, closePayload(1000)));

const HANG_UP = { code: 'hang-up', detail: 'the server closed the TCP connection' };
/** A server that expects TLS does just this. */
const EARLY_HANG_UP = {
  code: 'hang-up',
  detail: 'the server hung up on the upgrade; it may be full, or expect wss://',
};
const HANDSHAKE_TIMEOUT = { code: 'handshake-timeout', detail: 'the upgrade was not answered within --timeout' };
export const NOT_READING = { code: 'send-timeout', detail: 'the server read nothing for a whole --timeout' };
export const CLOSE_TIMEOUT = { code: 'close-timeout', detail: 'our Close was not answered within --timeout' };

let framer = new TextFramer();

/** One WebSocket: it dials, upgrades, carries frames, answers pings and closes. */
export class Connection {
  /** Since when the server has not been reading; 0 while it is. */
  congestedAtMs = 0;
  /** Of the compression agreed on; 0 for none. */
  windowBits = 0;
  /** The inbox's, kept here so that most reads touch one object less. */
  atFrameBoundary = true;
  /** A socket that has once kept the framer's buffer is likely to again. With TLS it always does. */
  #hasHeldFrame = false;
  #state = CONNECTING;
  #stateBeganAtMs = Number.NaN;
  #transport;
  #traffic;
  #listener;
  #values;
  #number;
  #key = newKey();
  #socket;
  /** @type {PlainInbox | InflatingInbox} */
  #inbox;
  /** @type {string | undefined} */
  #extensions;
  /** @type {Buffer | null} */
  #partialHead = null;
  /** @type {Buffer[] | null} */
  #pings = null;

  /**
   * @param {Transport} transport
   * @param {ConnectionListener} listener
   * @param {number} number Its place in the whole plan, which picks its addresses.
   * @param {Values} values
   */
  constructor(transport, listener, number, values) {
    this.#transport = transport;
    this.#traffic = transport.traffic;
    this.#listener = listener;
    this.#number = number;
    this.#values = values;
    this.#inbox = new PlainInbox(transport.readers, this);
    this.#socket = this.#dial();
  }

  get isOpen() {
    return this.#state === OPEN;
  }

  /** Whether the socket still holds on to a buffer that it was given. */
  get hasUnwrittenBytes() {
    return this.#socket.writableLength > 0;
  }

  /** What the handshake agreed on. */
  negotiated() {
    const { dialer } = this.#transport;
    return { ...dialer.describe(this.#socket), extensions: this.#extensions };
  }

  /** @returns {import('node:net').Socket} */
  #dial() {
    const { dialer } = this.#transport;
    this.#stateBeganAtMs = this.#transport.nowMs();
    const socket = dialer.dial(this.#number, this.#values, this.#key, this);
    socket.on('end', () => this.#onSocketGone(this.#state === CONNECTING ? EARLY_HANG_UP : HANG_UP));
    return socket.on('error', (error) => {
      if (dialer.redials(error)) this.#socket = this.#dial();
      else this.#onSocketGone(classifySocketError(error));
    });
  }

  /**
   * @param {Buffer} chunk Shared by all sockets, so nothing in it outlasts this call.
   * @param {number} length
   */
  onRead(chunk, length) {
    const atMs = this.#transport.nowMs();
    const state = this.#state;
    this.#traffic.countBytesReceived(length);
    if (state === CONNECTING) this.#readAnswer(chunk, length, atMs);
    else if (state >= LINGERING || this.#listener.takeBytes(chunk, length, atMs)) return;
    else if (state === CLOSING && this.atFrameBoundary && CLOSE_ECHO.compare(chunk, 0, length) === 0) {
      this.#enter(LINGERING, atMs);
      this.#listener.onCloseFrame(1000, '');
    } else this.#parse(chunk, 0, length, atMs);
  }

  /** @type {PlainInbox['parse']} */
  #parse(chunk, start, end, atMs) {
    this.#inbox.parse(chunk, start, end, atMs);
    this.atFrameBoundary = this.#inbox.atFrameBoundary;
  }

  /**
   * Takes back the start of a frame that `takeBytes` had kept from the parser.
   * @param {Buffer} bytes
   * @param {number} atMs
   */
  unread(bytes, atMs) {
    this.#parse(bytes, 0, bytes.length, atMs);
  }

  /**
   * @param {Buffer} chunk
   * @param {number} chunkLength
   * @param {number} atMs
   */
  #readAnswer(chunk, chunkLength, atMs) {
    const { dialer, maxPayload } = this.#transport;
    const bytes = this.#partialHead ? Buffer.concat([this.#partialHead, chunk.subarray(0, chunkLength)]) : chunk;
    const length = this.#partialHead ? bytes.length : chunkLength;
    const answer = dialer.checkAnswer(bytes, length, this.#key, this.#values);
    this.#partialHead = answer ? null : Buffer.from(bytes.subarray(0, length));
    if (!answer) return;
    if ('code' in answer) return this.#end(answer);

    this.#key = '';
    this.#extensions = answer.extensions;
    if (answer.extensions) {
      const { deflate, windowBits } = acceptDeflate(answer.extensions, maxPayload);
      this.#inbox = new InflatingInbox(deflate, maxPayload, this, this.#socket);
      this.windowBits = windowBits;
      this.atFrameBoundary = false;
    }
    const handshakeMs = atMs - this.#stateBeganAtMs;
    this.#enter(OPEN, atMs);
    this.#listener.onOpen(handshakeMs, atMs);
    if (length > answer.headBytes) this.#parse(bytes, answer.headBytes, length, atMs);
    else this.#listener.onIdle(atMs);
  }

  /** @param {Buffer} bytes Whole frames, or the upgrade request. */
  write(bytes) {
    const socket = this.#socket;
    this.#traffic.countBytesSent(bytes.length);
    if (socket.write(bytes) || socket.writableLength <= CONGESTED_BYTES || this.congestedAtMs !== 0) return;
    this.congestedAtMs = this.#transport.nowMs();
    socket.once('drain', () => {
      this.congestedAtMs = 0;
      this.#answerPings();
      this.#listener.onDrain(this.#transport.nowMs());
    });
  }

  /**
   * @param {Buffer} payload
   * @param {boolean} binary
   */
  send(payload, binary) {
    this.write(clientFrame(binary ? OPCODE.binary : OPCODE.text, payload, this.windowBits));
  }

  /** @param {string} text */
  sendText(text) {
    const frame = this.windowBits === 0 && !this.#hasHeldFrame && framer.frameOf(text);
    if (!frame) return this.send(Buffer.from(text), false);
    this.write(frame);
    this.#hasHeldFrame = this.hasUnwrittenBytes;
    if (this.#hasHeldFrame) framer = new TextFramer();
  }

  /** Holds writes back until `uncork`, to make one of them. */
  cork() {
    this.#socket.cork();
  }

  uncork() {
    this.#socket.uncork();
  }

  ping() {
    this.write(PING);
  }

  /**
   * @param {number} atMs
   * @param {boolean} awaitsAnswer
   */
  close(atMs, awaitsAnswer) {
    if (this.#state !== OPEN) return;
    this.write(CLOSE);
    this.#enter(awaitsAnswer ? CLOSING : LINGERING, atMs);
  }

  destroy() {
    this.#end(null);
  }

  /** @param {number} atMs */
  checkTimeout(atMs) {
    const state = this.#state;
    const { timeoutMs } = this.#transport;
    const waitedMs = atMs - this.#stateBeganAtMs;
    if (state === LINGERING && waitedMs >= Math.min(LINGER_MS, timeoutMs)) this.#end(null);
    else if (state !== OPEN && waitedMs >= timeoutMs) this.#end(state === CLOSING ? CLOSE_TIMEOUT : HANDSHAKE_TIMEOUT);
  }

  /** @type {import('../wire/frame-reader.js').FrameListener['onMessage']} */
  onMessage(payload) {
    if (this.#state !== ENDED) this.#listener.onMessage(payload, this.#inbox.arrivedAtMs);
  }

  /**
   * In a flood, the latest ping stands for those before it, as RFC 6455 allows.
   * @param {Buffer} payload
   */
  onPing(payload) {
    this.#pings ??= [];
    this.#pings[Math.min(this.#pings.length, MOST_PONGS_PER_CHUNK)] = payload;
  }

  onPong() {
    this.#listener.onPong();
  }

  onParsed() {
    if (this.#state !== OPEN) return;
    this.#answerPings();
    this.#listener.onIdle(this.#transport.nowMs());
  }

  /**
   * @param {number} code
   * @param {Buffer} reason
   */
  onCloseFrame(code, reason) {
    if (this.#state >= LINGERING) return;
    if (this.#state === OPEN) this.write(clientFrame(OPCODE.close, closePayload(code)));
    this.#enter(LINGERING, this.#transport.nowMs());
    this.#listener.onCloseFrame(code, reason.toString());
  }

  /** @param {NodeJS.ErrnoException} error */
  onInvalidFrame({ code, message }) {
    const isTooBig = code === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH' || code === 'WS_ERR_UNSUPPORTED_DATA_PAYLOAD_LENGTH';
    const { maxPayload } = this.#transport;
    this.#end(
      isTooBig
        ? { code: 'message-too-big', detail: `the server sent a message of over ${maxPayload} bytes` }
        : { code: 'invalid-frame', detail: message },
    );
  }

  #answerPings() {
    if (this.#pings === null || this.congestedAtMs !== 0) return;
    const pongs = this.#pings.map((payload) => clientFrame(OPCODE.pong, payload));
    this.#pings = null;
    this.write(Buffer.concat(pongs));
  }

  /** @param {Failure} failure */
  #onSocketGone(failure) {
    this.#socket.destroy();
    if (this.#state >= LINGERING) this.#end(null);
    else this.#inbox.whenParsed(() => this.#end(this.#state === LINGERING ? null : failure));
  }

  /**
   * @param {number} state
   * @param {number} atMs
   */
  #enter(state, atMs) {
    this.#state = state;
    this.#stateBeganAtMs = atMs;
  }

  /** @param {Failure | null} failure */
  #end(failure) {
    if (this.#state === ENDED) return;
    this.#state = ENDED;
    this.#socket.destroy();
    this.#inbox.release();
    this.#listener.onEnd(failure);
  }
}
