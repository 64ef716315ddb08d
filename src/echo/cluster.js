import cluster from 'node:cluster';
import { fileURLToPath } from 'node:url';
import { milestone } from '../base/clock.js';
import { MeasureError } from '../base/errors.js';
import { addCounts } from '../base/numbers.js';
import { connectPeer, ipcChannel } from '../base/peer.js';

/** @import { Listener } from './listener.js' */
/** @typedef {import('../base/peer.js').Remote<import('./server.js').EchoServer>} RemoteServer */

const MOST_PROCESSES = 128;

/** An EchoServer in each of several processes, which share their listening sockets and end with this process. */
export class EchoCluster {
  /** @type {Promise<RemoteServer>[]} */
  #servers = [];
  /** @type {Listener[]} */
  #listeners = [];
  #options;

  /**
   * @param {object} options
   * @param {number} options.processes
   * @param {boolean} options.grows Adds a process whenever one nears its open-file limit.
   * @param {(message: string) => void} options.onLoss
   */
  constructor(options) {
    this.#options = options;
  }

  /** @param {Listener[]} listeners */
  async listen(listeners) {
    this.#listeners = listeners;
    // Handing each socket over from this process would make it the bottleneck.
    cluster.schedulingPolicy = cluster.SCHED_NONE;
    cluster.setupPrimary({ exec: fileURLToPath(new URL('./worker.js', import.meta.url)), args: [] });
    const starts = Array.from({ length: this.#options.processes }, () => this.#addProcess());
    // A process that is still starting when this one quits would crash, and print its stack.
    await Promise.allSettled(starts);
    const [ports] = await Promise.all(starts);
    return ports;
  }

  /** @param {import('./rehearsal.js').Rehearsal} rehearsal */
  async rehearse(rehearsal) {
    return sum(await this.#askAll((server) => server.rehearse(rehearsal)));
  }

  /** @param {{ halts?: boolean }} [options] */
  async served(options) {
    const byProcess = await this.#askAll((server) => server.served(options));
    return this.#listeners.map((_, i) => sum(byProcess.map((served) => served[i] ?? {})));
  }

  /**
   * @template T
   * @param {(server: RemoteServer) => Promise<T>} ask
   */
  #askAll(ask) {
    return Promise.all(this.#servers.map((server) => server.then(ask)));
  }

  #addProcess() {
    const { grows, onLoss } = this.#options;
    const { process: child } = cluster.fork();
    const onCrowded = () => grows && this.#servers.length < MOST_PROCESSES && void this.#addProcess().catch(() => {});
    const loaded = milestone();
    const { remote, close } = connectPeer(ipcChannel(child), { onCrowded, onLoaded: loaded.reach });
    child.on('exit', (code, signal) => {
      const message = `an echo process ended (${signal ?? `code ${code}`})`;
      close(new MeasureError(message));
      loaded.reach();
      onLoss(message);
    });
    // A cluster's worker drops the messages that come before it has loaded.
    /** @type {Promise<RemoteServer>} */
    const server = loaded.reached.then(() => remote);
    this.#servers.push(server);
    return server.then(({ listen }) => listen(this.#listeners));
  }
}

/** @param {Record<string, number>[]} parts */
function sum(parts) {
  const total = { connections: 0, messages: 0, bytes: 0, closes: 0 };
  for (const counts of parts) addCounts(total, counts);
  return total;
}
