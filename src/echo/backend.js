// The entry point of the echo backend in a battle.
import { serveParent } from '../base/peer.js';

/** @type {import('./server.js').EchoServer | import('./cluster.js').EchoCluster} */
let echo;

/** @param {string} message */
const onLoss = (message) => process.stderr.write(`${message}\n`, () => process.exit(1));

serveParent({
  /**
   * @param {import('./listener.js').Listener[]} listeners
   * @param {number} processes With one, this process serves, which spares the start of a second.
   * @returns {Promise<number[]>} The port of each listener.
   */
  async listen(listeners, processes) {
    echo =
      processes === 1
        ? new (await import('./server.js')).EchoServer()
        : new (await import('./cluster.js')).EchoCluster({ processes, grows: false, onLoss });
    return echo.listen(listeners);
  },
  /** @param {import('./rehearsal.js').Rehearsal} rehearsal */
  rehearse: (rehearsal) => echo.rehearse(rehearsal),
  /** @param {{ halts?: boolean }} [options] */
  served: (options) => echo.served(options),
});
