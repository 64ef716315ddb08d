import { UsageError } from '../base/errors.js';
import { planLoad } from './load-plan.js';
import { mostParts } from './schedule.js';
import { forCapacitySearch } from './settings.js';
import { checkUrl, publicUrl } from './url.js';
import { defaultMetrics, describeWorkload } from './workload.js';

const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)? ?(Z|[+-]\d\d:?\d\d)$/i;

/** @param {string} typed */
function parseShard(typed) {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(typed)?.slice(1).map(Number) ?? [];
  if (!(index < count)) throw new UsageError(`--shard "${typed}" must read I/N, with I from 0 to N-1`);
  return { index, count };
}

/** @param {string} typed */
function parseStartTime(typed) {
  const atEpochMs = ZONED_TIME.test(typed) ? Date.parse(typed.replace(',', '.')) : Number.NaN;
  if (Number.isNaN(atEpochMs))
    throw new UsageError(`--start-at "${typed}" must be a time with its zone, such as 2030-01-31T12:00:00Z`);
  return atEpochMs;
}

/**
 * @param {import('./load-plan.js').LoadPlan} load
 * @param {number} shardCount
 */
function checkShardCount(load, shardCount) {
  if (mostParts(load) < shardCount)
    throw new UsageError(`-A, -C and --max-open are totals, so each must be at least the ${shardCount} shards`);
}

/**
 * @param {string[]} typedUrls
 * @param {import('./settings.js').Settings} settings
 * @param {{ shard?: string, startAt?: string, pid?: number, repeats?: number, thresholds: string[], findsCapacity: boolean }} choices
 */
export function planRun(
  typedUrls,
  settings,
  { shard: typedShard, startAt, pid, repeats = 1, thresholds, findsCapacity },
) {
  const urls = typedUrls.map(checkUrl);
  const load = planLoad(findsCapacity ? forCapacitySearch(settings) : settings, urls);
  const shard = typedShard === undefined ? null : parseShard(typedShard);
  if (shard) checkShardCount(load, shard.count);
  if ((shard || startAt) && (repeats > 1 || findsCapacity))
    throw new UsageError('--shard and --start-at are for one trial: not with --repeat or --find-capacity');
  if (findsCapacity && urls.length > 1) throw new UsageError('--find-capacity takes one URL');
  if (pid && urls.length > 1)
    throw new UsageError("--pid takes one URL, since a process's CPU cannot be divided among several");
  const names = urls.map(publicUrl);
  const metrics = findsCapacity ? ['capacity'] : defaultMetrics(load, false);
  return Object.freeze({
    load,
    targets: names.map((name, i) => (names.indexOf(name) === i ? name : `${name} #${i + 1}`)),
    point: { label: '', sweep: '', values: {}, workload: describeWorkload(load), metrics, fitted: false },
    shard,
    startAtEpochMs: startAt === undefined ? null : parseStartTime(startAt),
    pid: pid ?? null,
    repeats,
    thresholds,
    findsCapacity,
  });
}

/** @typedef {ReturnType<typeof planRun>} RunPlan */
