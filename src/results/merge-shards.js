import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/errors.js';
import { maxOf, sumOf } from '../base/numbers.js';
import { formatTime } from '../base/quantity.js';
import { findingsOfTally } from './deliveries.js';
import { Recorder } from './recorder.js';
import { emptyRecording, latenciesOf } from './recording.js';
import { makeTrial, withoutStepTimes, withoutTimes } from './trial.js';

/** @import { Finding, Result, Trial } from './schema.js' */

const LATE_WINDOW_SHARE = 0.1;
const LEAST_LATE_MS = 1000;

/** What all shards of one run have in common. @param {Result} result */
const identity = ({ plan: { targets, points, shard } }) => ({
  targets,
  workload: points.map(({ workload }) => workload),
  'number of shards': shard?.count,
  'start time': shard?.startAt,
});

/**
 * @param {Result[]} results
 * @returns {Result[]} By shard index.
 */
function orderShards(results) {
  const [first] = results;
  const wholeIndex = results.findIndex(({ plan }) => !plan.shard);
  if (wholeIndex !== -1)
    throw new UsageError(`result ${wholeIndex + 1} of ${results.length} is no shard: it was not run with --shard`);
  for (const result of results) {
    const [differing] =
      Object.entries(identity(result)).find(
        ([key, value]) => !isDeepStrictEqual(value, Reflect.get(identity(first), key)),
      ) ?? [];
    if (differing)
      throw new UsageError(`shard ${result.plan.shard?.index} is from another run: it differs in ${differing}`);
  }
  const byIndex = Map.groupBy(results, ({ plan }) => plan.shard?.index);
  const indexes = Array.from({ length: first.plan.shard?.count ?? 0 }, (_, index) => index);
  const repeated = indexes.filter((index) => (byIndex.get(index)?.length ?? 0) > 1);
  if (repeated.length > 0) throw new UsageError(`shard ${repeated.join(', ')} is given more than once`);
  const missing = indexes.filter((index) => byIndex.get(index)?.[0].trials.length !== first.plan.targets.length);
  if (missing.length > 0) throw new UsageError(`shard ${missing.join(', ')} of ${indexes.length} is missing`);
  return indexes.flatMap((index) => byIndex.get(index) ?? []);
}

/**
 * Refuses shards that did not load the target together, and points out those that did so only in part.
 * @param {Trial[]} trials By shard index.
 * @returns {Finding[]}
 */
function checkOverlap(trials) {
  const windows = trials.map(({ startedAt, window, elapsedMs }) => ({
    fromMs: Date.parse(startedAt) + window.startMs,
    toMs: Date.parse(startedAt) + elapsedMs,
  }));
  const firstFromMs = Math.min(...windows.map(({ fromMs }) => fromMs));
  const lastFromMs = maxOf(windows, ({ fromMs }) => fromMs);
  const late = windows.findIndex(({ fromMs }) => fromMs === lastFromMs);
  const early = windows.findIndex(({ toMs }) => toMs < lastFromMs);
  if (early !== -1) {
    throw new UsageError(
      `the shards' windows do not overlap: shard ${early} had ended when shard ${late} began. Use a later --start-at, and check the clocks`,
    );
  }
  const lateMs = lastFromMs - firstFromMs;
  if (lateMs < Math.max(LEAST_LATE_MS, LATE_WINDOW_SHARE * maxOf(trials, ({ window }) => window.elapsedMs))) return [];
  const message = `Shard ${late} began its window ${formatTime(lateMs)} after the first, so the full load lasted less than planned, and rates are spread over the time of all shards.`;
  return [{ code: 'shard-late', message }];
}

/**
 * A shard's trial as a part of the whole, on the clock of the shard that began first.
 * @param {Trial} trial
 * @param {number} shiftMs
 * @returns {import('./recording.js').PackedRecording}
 */
function partOf(trial, shiftMs) {
  const spans = Object.entries(trial.spans).map(([name, span]) => [
    name,
    { ...span, fromMs: span.fromMs + shiftMs, toMs: span.toMs + shiftMs },
  ]);
  return {
    ...trial,
    elapsedMs: trial.elapsedMs + shiftMs,
    onlineMs: trial.onlineMs + shiftMs,
    window: { ...trial.window, startMs: trial.window.startMs + shiftMs },
    spans: Object.fromEntries(spans),
    timings: latenciesOf(trial),
    tally: trial.deliveries,
    stage: null,
    events: [],
    series: trial.series.map((entry) => ({ ...entry, second: entry.second + Math.round(shiftMs / 1000) })),
    open: null,
  };
}

/**
 * The most connections that the shards are known to have had open at one moment.
 * @param {Trial[]} trials
 * @param {number[]} shiftsMs
 */
function commonPeak(trials, shiftsMs) {
  const leastOpen = trials.map(({ series }) => new Map(series.map((entry) => [entry.second, entry.leastOpen])));
  /** @param {number} atMs */
  const openAt = (atMs) =>
    sumOf(trials.entries(), ([i, { peakSpan, connections }]) =>
      atMs >= peakSpan.fromMs + shiftsMs[i] && atMs <= peakSpan.toMs + shiftsMs[i]
        ? connections.peak
        : (leastOpen[i].get(Math.floor((atMs - shiftsMs[i]) / 1000)) ?? 0),
    );
  const [best] = trials
    .map(({ peakSpan }, i) => peakSpan.fromMs + shiftsMs[i])
    .map((atMs) => ({ peak: openAt(atMs), peakSpan: { fromMs: atMs, toMs: atMs } }))
    .sort((a, b) => b.peak - a.peak);
  return best;
}

/** @param {Trial[]} trials By shard index. */
function mergeTrials(trials) {
  const originMs = Math.min(...trials.map(({ startedAt }) => Date.parse(startedAt)));
  const shiftsMs = trials.map(({ startedAt }) => Date.parse(startedAt) - originMs);
  const recorder = new Recorder();
  for (const [i, trial] of trials.entries()) {
    recorder.add(partOf(trial, shiftsMs[i]));
    for (const [index, { users, open, lateReplies, startMs, durationMs, ...counted }] of trial.stages.entries())
      recorder.addToStage(
        { ...emptyRecording(), ...counted, timings: latenciesOf(counted) },
        { index, users, open, lateReplies, startMs, durationMs },
      );
  }
  const recording = recorder.finish();
  const { peak, peakSpan } = commonPeak(trials, shiftsMs);
  const findings = trials.flatMap((trial, index) =>
    trial.findings.map(({ code, message }) => ({ code, message: `Shard ${index}: ${message}` })),
  );
  const { target, point, repeat } = trials[0];
  // What one shard had to withhold would be made of the others alone.
  const lacksTimes = trials.some(({ rtt, messages }) => !rtt && messages.answered > messages.warmup);
  const doubtfulSteps = trials.flatMap(({ steps }) =>
    Object.keys(steps).filter((name) => steps[name].doubtful > 0 && !steps[name].latency),
  );
  const lacksRates = trials.some(
    ({ spans, messages }) => messages.unacknowledged > 0 && Object.keys(spans).length === 0,
  );
  const merged = makeTrial({
    target,
    point,
    repeat,
    startedAt: new Date(originMs).toISOString(),
    ...recording,
    connections: { ...recording.connections, peak },
    peakSpan,
    deliveries: recording.deliveries && {
      ...recording.deliveries,
      slices: null,
      clockErrorMs: trials.length > 1 ? null : 0,
    },
    ...(lacksRates && { spans: {} }),
    events: trials[0].events,
    proxy: trials.find(({ proxy }) => proxy)?.proxy ?? null,
    findings: [
      ...checkOverlap(trials),
      ...findings,
      ...(trials.length > 1 ? findingsOfTally(recording.deliveries) : []),
    ],
  });
  return lacksTimes ? withoutTimes(merged) : withoutStepTimes(merged, doubtfulSteps);
}

/**
 * @param {Result[]} results
 * @returns {Result}
 */
export function mergeShards(results) {
  const shards = orderShards(results);
  const [first] = shards;
  return {
    ...first,
    complete: shards.every(({ complete }) => complete),
    plan: { ...first.plan, shard: null, thresholds: [...new Set(shards.flatMap(({ plan }) => plan.thresholds))] },
    environment: shards.flatMap(({ environment }, index) =>
      environment.map((machine) => ({ ...machine, role: `shard ${index}` })),
    ),
    findings: shards.flatMap(({ findings }) => findings),
    trials: first.trials.map((_, i) => mergeTrials(shards.map(({ trials }) => trials[i]))),
  };
}
