import cluster from 'node:cluster';
import { fileURLToPath } from 'node:url';
import { milestone } from '../base/clock.js';
import { MeasureError, messageOf } from '../base/errors.js';
import { addCounts } from '../base/numbers.js';
import { connectPeer, ipcChannel } from '../base/peer.js';

/** @import { Served } from './session.js' */

const MOST_PROCESSES = 128;

/**
 * Starts the echo backend's processes, which share their listening sockets and end with this process.
 * @param {import('./worker.js').Listening} listening
 * @param {{ processes: number, grows: boolean, onLoss: (message: string) => void }} options
 *   `grows` adds a process whenever one nears its open-file limit.
 */
export async function startEchoCluster(listening, { processes, grows, onLoss }) {
  // Handing each socket over from this process would make it the bottleneck.
  cluster.schedulingPolicy = cluster.SCHED_NONE;
  cluster.setupPrimary({ exec: fileURLToPath(new URL('./worker.js', import.meta.url)), args: [] });
  /** @type {any[]} */
  const workers = [];

  /** @returns {Promise<number[]>} */
  function addProcess() {
    const { process: child } = cluster.fork();
    const onCrowded = () => grows && workers.length < MOST_PROCESSES && void addProcess().catch(() => {});
    const loaded = milestone();
    const { remote, close } = connectPeer(ipcChannel(child), { onCrowded, onLoaded: loaded.reach });
    child.on('exit', (code, signal) => {
      const message = `an echo process ended (${signal ?? `code ${code}`})`;
      close(new MeasureError(message));
      loaded.reach();
      onLoss(message);
    });
    workers.push(loaded.reached.then(() => remote));
    // A cluster's worker drops the messages that come before it has loaded.
    return loaded.reached.then(() => remote.listen(listening));
  }

  const [ports] = await Promise.all(Array.from({ length: processes }, addProcess)).catch((error) => {
    const cause = /EADDRINUSE/.test(messageOf(error)) ? 'the port is in use' : messageOf(error);
    throw new MeasureError(`cannot listen on ${listening.host} port ${listening.ports.join(', ')}: ${cause}`);
  });
  return {
    ports,
    /** @returns {Promise<Served>} */
    async served() {
      const total = { connections: 0, messages: 0, bytes: 0 };
      for (const counts of await Promise.all(workers.map(async (worker) => (await worker).served())))
        addCounts(total, counts);
      return total;
    },
  };
}
