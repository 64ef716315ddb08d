import { MAX_MESSAGE_BYTES } from '../plan/load-flags.js';
import { ReaderPool } from '../wire/frame-reader.js';
import { closePayload, joined, OPCODE, serverFramePieces } from '../wire/frames.js';
import { acceptFor, headerFinder, headLength, MAX_HEAD_BYTES } from '../wire/http-head.js';

/** @typedef {{ connections: number, messages: number, bytes: number }} Served */

const keyOf = headerFinder('sec-websocket-key');
const subprotocolsOf = headerFinder('sec-websocket-protocol');
const readers = new ReaderPool({ isServer: true, maxPayload: MAX_MESSAGE_BYTES });
const NOT_AN_UPGRADE =
  'HTTP/1.1 426 Upgrade Required\r\nUpgrade: websocket\r\nConnection: close\r\nContent-Length: 0\r\n\r\n';
/** Past this size, copying an answer into one piece costs more than writing its pieces. */
const JOIN_BELOW_BYTES = 16_384;
const MOST_UNWRITTEN_BYTES = 2 ** 20;
const HANG_UP_MS = 5000;

/** @type {EchoSession[]} They write once all sockets have been read: writes that come together cost the kernel less. */
const answering = [];

function flushAll() {
  for (const session of answering.splice(0)) session.flush();
}

/** One client of the echo backend. */
export class EchoSession {
  /** @type {Buffer | null} What has come of the request; null once it is answered. */
  #request = Buffer.alloc(0);
  /** @type {import('../wire/frame-reader.js').FrameReader | null} */
  #reader = null;
  /** @type {Buffer[]} */
  #answer = [];
  #isClosing = false;

  /** @param {import('node:net').Socket} socket @param {Served} served */
  constructor(socket, served) {
    this.socket = socket;
    this.served = served;
    socket.on('data', (chunk) => this.#onData(chunk)).on('error', () => {});
  }

  /** @param {Buffer} chunk */
  #onData(chunk) {
    if (this.#isClosing) return;
    if (this.#request !== null)
      return this.#upgrade(this.#request.length > 0 ? Buffer.concat([this.#request, chunk]) : chunk);
    this.#reader = readers.parse(chunk, this, this.#reader);
  }

  /** @param {Buffer} bytes */
  #upgrade(bytes) {
    const headBytes = headLength(bytes);
    this.#request = headBytes === 0 ? bytes : null;
    if (headBytes === 0 && bytes.length < MAX_HEAD_BYTES) return;
    const head = bytes.toString('latin1', 0, headBytes);
    const key = keyOf(head);
    if (!key) return this.#hangUp(Buffer.from(NOT_AN_UPGRADE));
    const subprotocol = subprotocolsOf(head)?.match(/[^\s,]+/)?.[0];
    this.served.connections++;
    this.socket.write(
      `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${acceptFor(key)}\r\n` +
        `${subprotocol ? `Sec-WebSocket-Protocol: ${subprotocol}\r\n` : ''}\r\n`,
      'latin1',
    );
    if (bytes.length > headBytes) this.#onData(bytes.subarray(headBytes));
  }

  /** @param {number} opcode @param {Buffer} payload */
  #reply(opcode, payload) {
    if (this.#answer.length === 0 && answering.push(this) === 1) setImmediate(flushAll);
    for (const piece of serverFramePieces(opcode, payload)) this.#answer.push(piece);
  }

  flush() {
    const { socket } = this;
    const pieces = this.#answer;
    this.#answer = [];
    if (this.#isClosing) return this.#hangUp(joined(pieces));
    if (pieces.some(({ length }) => length >= JOIN_BELOW_BYTES)) {
      socket.cork();
      for (const piece of pieces) socket.write(piece);
      socket.uncork();
    } else socket.write(joined(pieces));
    if (socket.writableLength > MOST_UNWRITTEN_BYTES) socket.pause().once('drain', () => socket.resume());
  }

  /** @param {Buffer} lastBytes */
  #hangUp(lastBytes) {
    const { socket } = this;
    this.#isClosing = true;
    socket.write(lastBytes);
    if (socket.writableLength === 0) socket.destroy();
    else socket.setTimeout(HANG_UP_MS, () => socket.destroy()).end();
  }

  /** @param {Buffer} payload @param {boolean} binary */
  onMessage(payload, binary) {
    this.served.messages++;
    this.served.bytes += payload.length;
    this.#reply(binary ? OPCODE.binary : OPCODE.text, payload);
  }

  /** @param {Buffer} payload */
  onPing(payload) {
    this.#reply(OPCODE.pong, payload);
  }

  onPong() {}

  /** @param {number} code */
  onCloseFrame(code) {
    this.#isClosing = true;
    this.#reply(OPCODE.close, closePayload(code));
  }

  onInvalidFrame() {
    this.onCloseFrame(1002);
  }
}
