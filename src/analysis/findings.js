import { maxOf, sumOf } from '../base/numbers.js';
import { counted, formatCount, formatShare, formatTime } from '../base/quantity.js';
import { isMeasured } from './severity.js';
import { TARGET_CHECKS } from './target-findings.js';

/** @import { Finding, Point, Trial, WorkerUse } from '../results/schema.js' */
/** @typedef {(trial: Trial, workload: Point['workload']) => string | false | null | undefined} Check Returns the message. */

/** Any start-up keeps a process busy for a moment; it takes longer than that to be a bottleneck. */
const LEAST_SATURATED_MS = 400;
const LEAST_SATURATED_SHARE = 0.2;
const BUSY_SHARE = 0.9;
/** Lower, since processes that wait for each other cannot fill every gap. */
const SHARED_BUSY_SHARE = 0.85;
const MISSED_SCHEDULE_MS = 100;
const STALL_MS = 700;

/** @param {WorkerUse[]} workers */
function generatorRemedy(workers) {
  const isStarved = sumOf(workers, ({ cpuMs }) => cpuMs) < 0.75 * sumOf(workers, ({ busyMs }) => busyMs);
  return isStarved
    ? 'It had to share its CPUs: give it a machine of its own (--on, --shard), or lower the load.'
    : 'Add workers (-W) if CPUs are free, add machines (--on, --shard), or lower the load.';
}

/** @type {Check} */
function generatorSaturated({ workers, window, onlineMs }, workload) {
  const saturatedMs = maxOf(workers, (worker) => worker.saturatedMs);
  const activeMs = Math.max(window.elapsedMs, 'duration' in workload ? 0 : onlineMs);
  const busiest = workers.find((worker) => worker.saturatedMs === saturatedMs);
  if (!busiest || saturatedMs < Math.max(LEAST_SATURATED_MS, LEAST_SATURATED_SHARE * activeMs)) return null;
  return (
    `The generator was a bottleneck: a worker was over 90% busy for ${formatTime(saturatedMs)} of ${formatTime(busiest.elapsedMs)}, ` +
    `using ${formatShare(busiest.cpuMs / busiest.elapsedMs)} of a core. Rates are lower bounds, and times include its own queue. ${generatorRemedy(workers)}`
  );
}

/** @type {Check} */
function backendSaturated({ backend, cpus }) {
  if (!backend || backend.elapsedMs < LEAST_SATURATED_MS) return null;
  const share =
    Math.max(backend.busiestProcessCpuMs, cpus?.backend ? backend.cpuMs / cpus.backend.length : 0) / backend.elapsedMs;
  return (
    share > BUSY_SHARE &&
    `The backend was a bottleneck, at ${formatShare(share)} of a core. Give it a machine of its own (--on backend=HOST), or lower the load.`
  );
}

/**
 * Roles that share CPUs can use them up while none of them looks busy.
 * @type {Check}
 */
function cpusSaturated({ cpus, workers, backend, proxy, findings }) {
  const elapsedMs = maxOf(workers, (worker) => worker.elapsedMs);
  const shared = cpus?.generator;
  if (!shared || elapsedMs < LEAST_SATURATED_MS || findings.some(({ code }) => code.endsWith('-saturated')))
    return null;
  const others = Object.entries({ backend, proxy }).filter(([role, usage]) => usage && cpus[role]?.includes(shared[0]));
  const share =
    (sumOf(workers, ({ cpuMs }) => cpuMs) + sumOf(others, ([, usage]) => usage?.cpuMs ?? 0)) /
    (elapsedMs * shared.length);
  return (
    others.length > 0 &&
    share > SHARED_BUSY_SHARE &&
    `The generator and the ${others.map(([role]) => role).join(' and ')} used ${formatShare(share)} of the CPUs that they share, so the machine set the pace. Give each a machine of its own (--on), or lower the load.`
  );
}

/** @type {Check} */
function countMismatch(trial, workload) {
  const { served, connections, messages } = trial;
  // A running proxy may forward elsewhere, and after failures the two ends do differ.
  if (
    !served ||
    served.messages + served.connections === 0 ||
    !isMeasured(trial) ||
    Object.keys(trial.errors).length > 0
  )
    return null;
  // wrk leaves out the requests that are in flight as it stops.
  const agrees =
    workload.workload === 'http'
      ? served.messages >= messages.sent && served.messages <= messages.sent + Number(workload.amount)
      : served.connections === connections.opened &&
        served.messages === messages.sent + connections.opened * Number(workload['first-messages'] ?? 0);
  return (
    !agrees &&
    `The generator counted ${counted(connections.opened, 'connection')} and ${counted(messages.sent, 'message')}, but the backend ` +
      `${formatCount(served.connections)} and ${formatCount(served.messages)}. Something else answers, or uses the backend.`
  );
}

/** @type {Record<string, Check>} */
const CHECKS = {
  'local-limit': ({ errors }) => {
    const codes = Object.keys(errors).filter((code) => code.startsWith('local-'));
    return (
      codes.length > 0 &&
      `This machine hit a limit of its own (${codes.join(', ')}). Run wsbattle doctor to see how to raise it.`
    );
  },
  'schedule-missed': ({ plannedToSent, workers }, workload) =>
    plannedToSent &&
    plannedToSent.p99Ms > MISSED_SCHEDULE_MS &&
    `The generator missed its schedule: 1% of messages left more than ${formatTime(plannedToSent.p99Ms)} late, so the target did not get the load that was asked for. ${'generator' in workload ? 'The --generator module may be too slow. ' : ''}${generatorRemedy(workers)}`,
  'generator-stalled': ({ workers }) => {
    const stallMs = maxOf(workers, (worker) => worker.longestStallMs);
    return (
      stallMs > STALL_MS &&
      `A worker stood still for ${formatTime(stallMs)}, which would be blamed on the target. Free the machine, and run again.`
    );
  },
  'generator-saturated': generatorSaturated,
  'generator-saturated-opening': ({ workers }) => {
    const saturatedMs = maxOf(workers, (worker) => worker.saturatedOpeningMs);
    return (
      saturatedMs > LEAST_SATURATED_MS &&
      `A worker was over 90% busy for ${formatTime(saturatedMs)} while connections opened, so handshake times include its own queue. Ease that with --connect-rate.`
    );
  },
  'backend-saturated': backendSaturated,
  'cpus-saturated': cpusSaturated,
  'count-mismatch': countMismatch,
  ...TARGET_CHECKS,
  'rss-only': ({ proxy }) =>
    proxy?.memoryKind === 'rss' &&
    'Memory is RSS, which counts shared pages once per process. PSS takes Linux, and permission to inspect the process.',
  'shared-cpus': ({ proxy, cpus }, workload) =>
    proxy &&
    'proxy-workers' in workload &&
    (!cpus || [cpus.generator, cpus.backend].some((list) => list?.includes(cpus.proxy[0]))) &&
    'The proxy had no CPUs of its own. That takes Linux, taskset, and more CPUs than proxy workers.',
};

/**
 * Adds to a trial the findings that follow from its own figures.
 * @param {Trial} trial
 * @param {Point['workload']} workload With the rate that this very trial was to have.
 */
export function diagnose(trial, workload) {
  for (const [code, check] of Object.entries(CHECKS)) {
    const message = check(trial, workload);
    if (message) trial.findings.push({ code, message });
  }
}
