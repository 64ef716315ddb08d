import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { codeOf, MeasureError, messageOf } from '../base/errors.js';
import { KEY_EXCHANGE_GROUPS } from '../base/tls.js';
import { EchoSession } from './session.js';

/**
 * @typedef {object} Listener
 * @property {string} host
 * @property {number} port 0 takes a free one.
 * @property {tls.TlsOptions | null} tls
 * @property {number} [room] Each message goes to every client of the listeners with this number.
 * @property {boolean} [exclusive] Keeps it from the other processes of a cluster.
 */

const BACKLOG = 65_535;

/** @type {Set<EchoSession>[]} */
const rooms = [];

/** @param {number} number */
function roomNumbered(number) {
  rooms[number] ??= new Set();
  return rooms[number];
}

/** One listening socket of the echo backend, with its own counts. */
export class EchoListener {
  served = { connections: 0, messages: 0, bytes: 0, closes: 0 };
  #address;
  #server;

  /**
   * @param {Listener} listener
   * @param {(socket: net.Socket) => void} [onConnection] Sees each socket before any TLS.
   */
  constructor({ host, port, tls: tlsOptions, exclusive = false, room }, onConnection) {
    const members = room === undefined ? null : roomNumbered(room);
    const serve = (/** @type {net.Socket} */ socket) => new EchoSession(socket, this.served, members);
    this.#address = { host, port, exclusive, backlog: BACKLOG };
    this.#server = tlsOptions
      ? tls.createServer({ ...tlsOptions, ecdhCurve: KEY_EXCHANGE_GROUPS, noDelay: true }, serve)
      : net.createServer({ noDelay: true }, serve);
    if (onConnection) this.#server.on('connection', onConnection);
  }

  /** @returns {Promise<number>} The port. */
  async open() {
    const { host, port } = this.#address;
    await once(this.#server.listen(this.#address), 'listening').catch((error) => {
      const cause = codeOf(error) === 'EADDRINUSE' ? 'the port is in use' : messageOf(error);
      throw new MeasureError(`cannot listen on ${host} port ${port}: ${cause}`);
    });
    return /** @type {net.AddressInfo} */ (this.#server.address()).port;
  }

  /** Stops accepting. Open connections go on. */
  close() {
    this.#server.close();
  }
}
