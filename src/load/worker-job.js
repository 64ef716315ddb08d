import { MeasureError } from '../base/errors.js';
import { counted, formatCount } from '../base/quantity.js';
import { openFileLimit, REMEDIES, socketsPerProcess } from '../host/limits.js';
import { usableCpuCount } from '../host/placement.js';
import { expectedPeak, mostParts } from '../plan/schedule.js';
import { numberInWhole, shareOf, subdivide } from '../plan/split.js';
import { planRoutes } from './routes.js';

/** @import { LoadPlan } from '../plan/load-plan.js' */
/** @import { Part } from '../plan/split.js' */

/**
 * @typedef {object} WorkerJob
 * @property {LoadPlan} plan With this worker's data rows only.
 * @property {Part} part
 * @property {import('../transport/dialer.js').Route[]} routes
 * @property {number} socketsPerUrl
 */

export const MOST_ADDED_WORKERS = 64;
/** Where connections are not all held, but a slow server might keep many of them open. */
const MOST_PRECAUTIONARY_WORKERS = 16;

/**
 * Workers get equal numbers of connections, so those with a smaller share of a small cap would finish last.
 * @param {number} cap @param {number} wanted @param {number} least
 */
function evenlyDividing(cap, wanted, least) {
  let count = wanted;
  while (count > least && cap < 20 * count && cap % count !== 0) count--;
  return count;
}

/**
 * @param {LoadPlan} plan
 * @param {Part} part
 * @param {number} cpuCount
 * @param {number} socketsPerUrl What one worker can hold.
 */
function countWorkers(plan, part, cpuCount, socketsPerUrl) {
  const peak = expectedPeak(plan);
  const connections = shareOf(peak.connections, part);
  const needed = Math.ceil(connections / socketsPerUrl);
  const wanted = plan.workers ?? Math.max(cpuCount, Math.min(needed, MOST_PRECAUTIONARY_WORKERS));
  const possible = shareOf(mostParts(plan), part);
  if (!peak.certain)
    return plan.workers === null
      ? evenlyDividing(possible, Math.min(wanted, possible), needed)
      : Math.min(wanted, possible);
  const allowed = Math.min(Math.max(wanted, MOST_ADDED_WORKERS), possible);
  if (needed <= allowed) return Math.min(Math.max(wanted, needed), possible);
  throw new MeasureError(
    `${formatCount(connections * plan.urls.length)} connections at once need more open files than ${counted(allowed, 'worker')} can have ` +
      `under the limit of ${formatCount(openFileLimit())} each. ${allowed === possible ? 'Raise -C, or' : 'Raise'} the limit: ${REMEDIES.openFiles}`,
  );
}

/**
 * @param {LoadPlan} plan
 * @param {Part} part
 * @returns {LoadPlan}
 */
function withOwnRows(plan, part) {
  const { data, urls, amount, sharesUsers } = plan;
  if (!data) return plan;
  const rows = (sharesUsers ? [0] : [...urls.keys()]).flatMap((urlIndex) =>
    Array.from(
      { length: shareOf(amount, part) },
      (_, own) => data.rows[(urlIndex * amount + numberInWhole(own, part)) % data.rows.length],
    ),
  );
  return { ...plan, data: { columns: data.columns, rows } };
}

/**
 * Fits a part of a plan to this machine's limits, or says which limit is in the way.
 * @param {LoadPlan} plan
 * @param {Part} part
 * @param {number} [cpuCount]
 * @returns {Promise<WorkerJob[]>}
 */
export async function planJobs(plan, part, cpuCount = usableCpuCount()) {
  const socketsPerUrl = Math.max(1, Math.floor(socketsPerProcess() / plan.urls.length));
  const workerCount = countWorkers(plan, part, cpuCount, socketsPerUrl);
  const routes = await planRoutes(plan, part);
  return subdivide(part, workerCount).map((own) => ({
    plan: withOwnRows(plan, own),
    part: own,
    routes,
    socketsPerUrl,
  }));
}
