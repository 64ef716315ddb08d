// The entry point of the echo backend in a battle.
import { serveParent } from '../base/peer.js';
import { startEchoCluster } from './cluster.js';

/** @type {Awaited<ReturnType<typeof startEchoCluster>>} */
let echo;

serveParent({
  /** @param {import('./worker.js').Listening} listening @param {number} processes */
  async listen(listening, processes) {
    /** @param {string} message */
    const onLoss = (message) => process.stderr.write(`${message}\n`, () => process.exit(1));
    echo = await startEchoCluster(listening, { processes, grows: false, onLoss });
  },
  served: () => echo.served(),
});
