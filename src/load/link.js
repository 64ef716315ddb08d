import { nowMs } from '../base/clock.js';
import { clientFrame, OPCODE } from '../wire/frames.js';
import { READ_BUFFER } from './dialer.js';
import { InflatingInbox, PlainInbox } from './inbox.js';
import { classifySocketError } from './socket-errors.js';
import { acceptDeflate } from './upgrade.js';

/** Past this much unwritten data the server is not reading, and nothing more is handed to the socket. */
const CONGESTED_BYTES = 2 ** 17;
const MOST_PONGS_PER_CHUNK = 128;
const HANG_UP = { code: 'hang-up', detail: 'the server closed the TCP connection' };
/** A server that expects TLS does just this. */
const EARLY_HANG_UP = {
  code: 'hang-up',
  detail: 'the server hung up on the upgrade; check whether the port expects wss://',
};

/** A connection's socket: it dials, upgrades, and carries bytes both ways. */
export class Link {
  /** Since when the server has not been reading; else 0. */
  congestedAtMs = 0;
  /** Of the compression agreed on; 0 for none. */
  windowBits = 0;
  #isUpgraded = false;
  /** @type {Buffer | null} */
  #partialHead = null;
  /** @type {Buffer[] | null} */
  #pings = null;

  /** @param {import('./connection.js').Connection} connection */
  constructor(connection) {
    this.connection = connection;
    this.run = connection.run;
    /** @type {PlainInbox | InflatingInbox} */
    this.inbox = new PlainInbox(this.run.readers, connection);
    this.socket = this.#dial();
  }

  /** @returns {import('node:net').Socket} */
  #dial() {
    const { connection } = this;
    const { dialer } = this.run;
    const endpoint = dialer.endpoint(connection.values);
    connection.phaseBeganAtMs = nowMs();
    const socket = dialer.dial(endpoint, connection.number, (byteCount) => this.#onRead(byteCount));
    socket.on('end', () => connection.onSocketGone(this.#isUpgraded ? HANG_UP : EARLY_HANG_UP));
    socket.on('error', (error) => {
      if (dialer.switchesFamily(error)) this.socket = this.#dial();
      else connection.onSocketGone(classifySocketError(error));
    });
    return socket.on(dialer.connectEvent, () => {
      dialer.hasConnected = true;
      socket.setNoDelay(true);
      this.write(endpoint.request);
    });
  }

  /** @param {number} byteCount */
  #onRead(byteCount) {
    const atMs = nowMs();
    this.run.tally.bytes.received += byteCount;
    if (this.#isUpgraded) this.connection.onBytes(READ_BUFFER, byteCount, atMs);
    else this.#readResponse(byteCount, atMs);
    return true;
  }

  /** @param {number} byteCount @param {number} atMs */
  #readResponse(byteCount, atMs) {
    const { run, connection } = this;
    const bytes = this.#partialHead
      ? Buffer.concat([this.#partialHead, READ_BUFFER.subarray(0, byteCount)])
      : READ_BUFFER;
    const length = this.#partialHead ? bytes.length : byteCount;
    const answer = run.dialer.upgrader.check(bytes, length, connection.values);
    this.#partialHead = answer ? null : Buffer.from(bytes.subarray(0, length));
    if (!answer) return;
    if ('code' in answer) return connection.fail(answer);

    this.#isUpgraded = true;
    if (answer.extensions) {
      const { deflate, windowBits } = acceptDeflate(answer.extensions, run.script.maxPayload);
      this.inbox = new InflatingInbox(deflate, run.script.maxPayload, connection, this.socket);
      this.windowBits = windowBits;
    }
    const handshakeMs = atMs - connection.phaseBeganAtMs;
    connection.onUpgraded(atMs);
    if (length > answer.headBytes) this.inbox.parse(bytes, answer.headBytes, length, atMs);
    else connection.advance(atMs);
    run.onOpened(connection, handshakeMs, atMs, answer.extensions);
  }

  /** @param {Buffer} bytes */
  write(bytes) {
    const { socket } = this;
    this.run.tally.bytes.sent += bytes.length;
    if (socket.write(bytes) || socket.writableLength <= CONGESTED_BYTES || this.congestedAtMs !== 0) return;
    this.congestedAtMs = nowMs();
    socket.once('drain', () => {
      this.congestedAtMs = 0;
      this.answerPings();
      this.connection.onDrain();
    });
  }

  /** In a flood, the latest ping stands for those before it, as RFC 6455 allows. @param {Buffer} payload */
  notePing(payload) {
    this.#pings ??= [];
    this.#pings[Math.min(this.#pings.length, MOST_PONGS_PER_CHUNK)] = payload;
  }

  answerPings() {
    if (this.#pings === null || this.congestedAtMs !== 0) return;
    const pongs = this.#pings.map((payload) => clientFrame(OPCODE.pong, payload));
    this.#pings = null;
    this.write(Buffer.concat(pongs));
  }

  destroy() {
    this.socket.destroy();
    this.inbox.release();
  }
}
