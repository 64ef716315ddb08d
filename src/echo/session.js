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

/** One client of the echo backend. It answers all frames of a chunk with one write. */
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
    this.#flush(chunk.length);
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

  /** @param {number} chunkBytes */
  #flush(chunkBytes) {
    const { socket } = this;
    const pieces = this.#answer;
    if (pieces.length === 0) return;
    this.#answer = [];
    if (this.#isClosing) return this.#hangUp(joined(pieces));
    if (pieces.length > 8 || Math.max(chunkBytes, pieces[1]?.length ?? 0) < JOIN_BELOW_BYTES)
      socket.write(joined(pieces));
    else {
      socket.cork();
      for (const piece of pieces) socket.write(piece);
      socket.uncork();
    }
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
    this.#answer.push(...serverFramePieces(binary ? OPCODE.binary : OPCODE.text, payload));
  }

  /** @param {Buffer} payload */
  onPing(payload) {
    this.#answer.push(...serverFramePieces(OPCODE.pong, payload));
  }

  onPong() {}

  /** @param {number} code */
  onCloseFrame(code) {
    this.#isClosing = true;
    this.#answer.push(...serverFramePieces(OPCODE.close, closePayload(code)));
  }

  onInvalidFrame() {
    this.onCloseFrame(1002);
    this.#flush(0);
  }
}
