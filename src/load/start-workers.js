import { fileURLToPath } from 'node:url';
import { nowMs, sleepUntil } from '../base/clock.js';
import { MeasureError } from '../base/errors.js';
import { Child, callsTo } from '../host/child.js';
import { LoadGroup } from './load-group.js';
import { planJobs } from './worker-job.js';

const WORKER_PATH = fileURLToPath(new URL('./worker.js', import.meta.url));
/** A worker makes little garbage; a small nursery costs it no speed, and saves memory and long pauses. */
const WORKER_FLAGS = ['--max-semi-space-size=4'];
/**
 * Users that wait leave garbage in the old heap, which V8 would let grow to four times what is in use. Its helper
 * threads would take the worker's CPU for 20 ms at a time, where the worker alone collects in short steps.
 */
const STEPS_FLAGS = ['--heap-growing-percent=20', '--single-threaded-gc'];
const LEAST_PATIENCE_MS = 10_000;

/**
 * Starts worker processes for a part of a plan, ready to open their connections.
 * @param {import('../plan/load-plan.js').LoadPlan} plan
 * @param {import('../plan/split.js').Part} part
 * @param {import('../base/teardown.js').Teardown} teardown
 * @param {number[]} [cpus]
 */
export async function startWorkers(plan, part, teardown, cpus) {
  const jobs = await planJobs(plan, part, cpus?.length);
  // Many workers on few CPUs take their time to start.
  const patienceMs = LEAST_PATIENCE_MS + 500 * Math.max(0, jobs.length - 8);
  const command = [process.execPath, ...WORKER_FLAGS, ...(plan.script ? STEPS_FLAGS : []), WORKER_PATH];
  const children = jobs.map(() => new Child(command, { cpus, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] }));
  teardown.add(() => Promise.all(children.map((child) => child.kill())));
  const workers = children.map((child) => callsTo(child, { name: 'A worker process', patienceMs }));
  const prepared = Promise.all(workers.map((worker, i) => worker.prepare(jobs[i]))).then(() => true);
  await sleepUntil(
    nowMs() + patienceMs + plan.timeoutMs,
    prepared.catch(() => {}),
  );
  if (!(await Promise.race([prepared, false])))
    throw new MeasureError(
      `the workers did not finish starting${plan.generatorPath || plan.script ? '; a module of yours may hang as it loads' : ''}`,
    );
  return new LoadGroup(workers);
}
