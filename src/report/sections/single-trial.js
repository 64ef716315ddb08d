import { isSetByRig } from '../../analysis/figures.js';
import { maxOf, sumOf } from '../../base/numbers.js';
import { counted, formatCount, formatQuantity, formatShare, formatTime } from '../../base/quantity.js';
import { Distribution } from '../../results/distribution.js';
import { metricNamed } from '../../results/metrics.js';
import { legendFor, markedIf, NO_SAMPLES } from '../wording.js';

/** @import { Latency, Trial } from '../../results/schema.js' */
/** @import { Block } from '../blocks.js' */

const PERCENTILES = [50, 66, 75, 80, 90, 95, 98, 99, 99.9, 100];
const MOST_SPELLS = 4;
const TIMINGS = /** @type {const} */ ([
  { name: 'handshake', label: 'Handshake' },
  { name: 'rtt', label: 'Latency' },
  { name: 'plannedToReply', label: 'Planned to reply' },
  { name: 'plannedToSent', label: 'Planned to sent' },
  { name: 'delivery', label: 'Delivery' },
  { name: 'outage', label: 'Outage' },
]);

/** @param {number} count */
const bytes = (count) => formatQuantity(count, 'bytes');

/**
 * Every connection that did not do its work, so that a run with such failures never shows a 0 here.
 * @param {Trial} trial
 */
function describeFailed({ connections, expected }) {
  const { untried, abandoned, stranded } = connections;
  const failed = connections.failed - expected.failed;
  const dropped = connections.dropped - expected.dropped;
  const kinds = { 'did not open': failed, 'never tried': untried, dropped, abandoned, 'never came back': stranded };
  const totalCount = sumOf(Object.values(kinds), Number);
  const total = formatCount(totalCount);
  if (totalCount === failed) return total;
  const parts = Object.entries(kinds).filter(([, count]) => count > 0);
  return `${total}: ${parts.map(([kind, count]) => `${formatCount(count)} ${kind}`).join(', ')}`;
}

/**
 * The stretches of the trial in which connections were dropped.
 * @param {Trial} trial
 */
function describeDropTimes({ series }) {
  /** @type {{ from: number, to: number, count: number }[]} */
  const spells = [];
  for (const { second, dropped } of series.filter((entry) => entry.dropped > 0)) {
    const last = spells.at(-1);
    if (last?.to === second) Object.assign(last, { to: second + 1, count: last.count + dropped });
    else spells.push({ from: second, to: second + 1, count: dropped });
  }
  if (spells.length === 0) return '';
  if (spells.length > 1 && spells.length <= MOST_SPELLS)
    return `: ${spells.map(({ from, to, count }) => `${formatCount(count)} from ${from} to ${to} s`).join(', ')}`;
  return `, between ${spells[0].from} and ${spells.at(-1)?.to} s into the run`;
}

/**
 * @param {Trial} trial
 * @returns {import('../blocks.js').Line[]}
 */
function facts(trial) {
  const { connections, messages, workers, proxy, negotiated } = trial;
  /**
   * @param {string} name
   * @param {string} [suffix]
   */
  const figure = (name, suffix = '') => {
    const metric = metricNamed(name);
    const value = metric.read(trial);
    return typeof value === 'number'
      ? markedIf(`, ${formatQuantity(value, metric.dimension)}${suffix}`, isSetByRig(trial, metric))
      : '';
  };
  const workerMs = maxOf(workers, (worker) => worker.elapsedMs);
  /** @type {[string, string | false | null][]} */
  const entries = [
    ['Online', connections.opened > 0 ? formatTime(trial.onlineMs) : 'never'],
    ['Time taken', formatTime(trial.elapsedMs)],
    [
      'Connected',
      `${formatCount(connections.opened)} of ${formatCount(connections.attempted)}${figure('connections.rate')}, peak ${formatCount(connections.peak)}`,
    ],
    ['Disconnected', formatCount(connections.dropped) + describeDropTimes(trial)],
    [
      'Reconnected',
      connections.reconnected + connections.stranded > 0 &&
        `${formatCount(connections.reconnected)}, with ${counted(trial.expected.failed, 'try', 'tries')} that failed`,
    ],
    ['Failed', describeFailed(trial)],
    [
      'Messages',
      `${formatCount(messages.sent)} sent, ${formatCount(messages.answered)} answered, ${formatCount(messages.lost)} lost, ${formatCount(messages.unsolicited)} unsolicited${figure('messages.rate')}`,
    ],
    ['Warm-up', messages.warmup > 0 && `${formatCount(messages.warmup)} of those sent are in no time or rate`],
    ['Transferred', `${bytes(trial.bytes.sent)} sent, ${bytes(trial.bytes.received)} received`],
    ['Negotiated', Object.values(negotiated).filter(Boolean).join(', ')],
    [
      'Generator',
      workerMs > 0 &&
        `${counted(workers.length, 'worker')} using ${formatShare(sumOf(workers, (worker) => worker.cpuMs) / workerMs)} of a core; busiest event loop ${formatShare(maxOf(workers, (worker) => worker.busyMs / worker.elapsedMs || 0))}`,
    ],
    [
      'Proxy CPU',
      proxy &&
        `${formatTime(proxy.cpuMs)} in ${counted(proxy.processes, 'process', 'processes')}${figure('proxy.cpu', ' of a core')}${figure('proxy.cpuPerMessage', ' a message')}`,
    ],
    [
      'Proxy memory',
      proxy && `${bytes(proxy.peakMemoryBytes)} at peak${figure('proxy.memoryPerConnection', ' a connection')}`,
    ],
  ];
  return entries.flatMap(([label, text]) => (text ? [{ label, text }] : []));
}

/** @param {Latency | null} latency */
function latencyColumn(latency) {
  if (!latency) return [NO_SAMPLES];
  const distribution = new Distribution().add(latency);
  const timesMs = [
    latency.minMs,
    latency.meanMs,
    latency.stddevMs,
    ...PERCENTILES.map((percent) => distribution.percentileMs(percent)),
  ];
  return [formatCount(latency.count), ...timesMs.map((timeMs) => timeMs.toFixed(3))];
}

/**
 * All that Thor tells of a run, and more.
 * @param {Trial} trial
 * @param {string} [title]
 * @returns {Block[]}
 */
export function singleTrialBlocks(trial, title) {
  const { plannedToSent, deliveries, outage } = trial;
  const isOfUse = {
    handshake: true,
    rtt: true,
    plannedToReply: plannedToSent,
    plannedToSent,
    delivery: deliveries,
    outage,
  };
  const timings = TIMINGS.filter(({ name }) => isOfUse[name]);
  const columns = timings.map(({ name }) => latencyColumn(trial[name]));
  const head = timings.map(({ name, label }) =>
    markedIf(label, trial[name] !== null && isSetByRig(trial, metricNamed(`${name}.p50`))),
  );
  const names = [
    'samples',
    'min',
    'mean',
    'stddev',
    ...PERCENTILES.map((percent) => ({ 50: 'p50 (median)', 100: 'p100 (max)' })[percent] ?? `p${percent}`),
  ];
  const rows = names
    .slice(
      0,
      maxOf(columns, ({ length }) => length),
    )
    .map((name, i) => [name, ...columns.map((column) => column[i] ?? '')]);
  return [
    { title, lines: facts(trial) },
    { head: ['Times in ms', ...head], rows, keyColumns: 1, legend: legendFor([head]) },
  ];
}
