import { EchoListener } from './listener.js';
import { rehearse } from './rehearsal.js';
import { halt } from './session.js';

/** The echo backend in one process. */
export class EchoServer {
  /** @type {EchoListener[]} */
  #listeners = [];
  /** @type {import('./listener.js').Listener['tls']} */
  #someTls = null;
  #onConnection;

  /** @param {(socket: import('node:net').Socket) => void} [onConnection] */
  constructor(onConnection) {
    this.#onConnection = onConnection;
  }

  /**
   * @param {import('./listener.js').Listener[]} listeners
   * @returns {Promise<number[]>} The port of each.
   */
  listen(listeners) {
    this.#listeners = listeners.map((listener) => new EchoListener(listener, this.#onConnection));
    this.#someTls = listeners.find(({ tls }) => tls)?.tls ?? null;
    return this.startAccepting();
  }

  startAccepting() {
    return Promise.all(this.#listeners.map((listener) => listener.open()));
  }

  stopAccepting() {
    for (const listener of this.#listeners) listener.close();
  }

  /** @param {import('./rehearsal.js').Rehearsal} rehearsal */
  rehearse(rehearsal) {
    return rehearse(rehearsal, this.#someTls, this.#onConnection);
  }

  /**
   * The counts of each listener.
   * @param {{ halts?: boolean }} [options] A process that is about to be killed halts, so that they are its last.
   */
  served(options) {
    if (options?.halts) halt();
    return this.#listeners.map(({ served }) => served);
  }
}
