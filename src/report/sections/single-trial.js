import { maxOf, sumOf } from '../../base/numbers.js';
import { counted, formatCount, formatQuantity, formatShare, formatTime } from '../../base/quantity.js';
import { Distribution } from '../../results/distribution.js';
import { metricNamed } from '../../results/metrics.js';
import { NO_SAMPLES } from '../blocks.js';

/** @import { Latency, Trial } from '../../results/schema.js' */
/** @import { Block } from '../blocks.js' */

const PERCENTILES = [50, 66, 75, 80, 90, 95, 98, 99, 99.9, 100];

/** @param {number} count */
const bytes = (count) => formatQuantity(count, 'bytes');

/**
 * @param {Trial} trial
 * @param {boolean} isHeld Otherwise the workers' peaks need not have come together.
 * @returns {import('../blocks.js').Line[]}
 */
function facts(trial, isHeld) {
  const { connections, messages, workers, proxy, negotiated } = trial;
  /** @param {string} name @param {string} [suffix] */
  const figure = (name, suffix = '') => {
    const metric = metricNamed(name);
    const value = metric.read(trial);
    return typeof value === 'number' ? `, ${formatQuantity(value, metric.dimension)}${suffix}` : '';
  };
  const workerMs = maxOf(workers, (worker) => worker.elapsedMs);
  /** @type {[string, string | false | null][]} */
  const entries = [
    ['Online', connections.opened > 0 ? formatTime(trial.onlineMs) : 'never'],
    ['Time taken', formatTime(trial.elapsedMs)],
    [
      'Connected',
      `${formatCount(connections.opened)} of ${formatCount(connections.attempted)}${figure('connections.rate')}, peak ${workers.length > 1 && !isHeld ? 'up to ' : ''}${formatCount(connections.peak)}`,
    ],
    ['Disconnected', formatCount(connections.dropped)],
    ['Failed', formatCount(connections.failed)],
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
 * @param {import('../../results/schema.js').Point['workload']} workload
 * @param {string} [title]
 * @returns {Block[]}
 */
export function singleTrialBlocks(trial, workload, title) {
  /** @type {[string, Latency | null][]} */
  const timings = [
    ['Handshake', trial.handshake],
    ['Latency', trial.rtt],
  ];
  if (trial.plannedToSent)
    timings.push(['Planned to reply', trial.plannedToReply], ['Planned to sent', trial.plannedToSent]);
  const columns = timings.map(([, latency]) => latencyColumn(latency));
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
    { title, lines: facts(trial, 'hold' in workload || 'duration' in workload) },
    { head: ['Times in ms', ...timings.map(([name]) => name)], rows, keyColumns: 1 },
  ];
}
