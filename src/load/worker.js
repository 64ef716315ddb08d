// The entry point of a worker process.
import { serveParent } from '../base/peer.js';
import { LOAD_STEPS } from './load-group.js';
import { rehearse } from './rehearsal.js';
import { loadUserCode, WorkerLoad } from './worker-load.js';

/** @type {any} */
let load;

serveParent({
  /**
   * @param {import('./worker-job.js').WorkerJob} job
   */
  async prepare(job) {
    const { generate, makeStepKind } = await loadUserCode(job.plan);
    await rehearse(job);
    load = new WorkerLoad(job, generate, makeStepKind);
  },
  ...Object.fromEntries(LOAD_STEPS.map((name) => [name, (/** @type {unknown} */ step) => load[name](step)])),
});
