// The entry point of a worker process.
import { serveParent } from '../base/peer.js';
import { loadGenerator } from './generator.js';
import { WorkerLoad } from './worker-load.js';

/** @type {WorkerLoad} */
let load;

serveParent({
  /** @param {import('./worker-job.js').WorkerJob} job */
  async prepare(job) {
    const { generatorPath, binary, payloadBytes } = job.plan;
    load = new WorkerLoad(
      job,
      generatorPath === null ? null : await loadGenerator(generatorPath, binary, payloadBytes),
    );
  },
  open: (/** @type {number} */ atEpochMs) => load.open(atEpochMs),
  send: (/** @type {number} */ atEpochMs) => load.send(atEpochMs),
  close: (/** @type {number} */ atEpochMs) => load.close(atEpochMs),
  stop: () => load.stop(),
  poll: () => load.poll(),
});
