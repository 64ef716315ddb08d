import { nowMs } from '../base/clock.js';
import { clientFrame, OPCODE } from '../wire/frames.js';

/** Past this much unwritten data the server is not reading, and nothing more is handed to the socket. */
const CONGESTED_BYTES = 2 ** 17;
const MOST_PONGS_PER_CHUNK = 128;

/** The writing side of a connection's socket. */
export class Link {
  /** Since when the server has not been reading; else 0. */
  congestedAtMs = 0;
  /** @type {Buffer[] | null} */
  #pings = null;

  /** @param {import('node:net').Socket} socket @param {import('./connection.js').Connection} connection */
  constructor(socket, connection) {
    this.socket = socket;
    this.connection = connection;
  }

  /** @param {Buffer} bytes */
  write(bytes) {
    const { socket } = this;
    this.connection.run.tally.bytes.sent += bytes.length;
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
}
