import { didYouMean } from '../base/nearest.js';
import { failedSteps, faultsOfStep } from './steps.js';

/** @import { Latency, Trial } from './schema.js' */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} label
 * @property {keyof typeof import('../base/quantity.js').DIMENSIONS} dimension Times are in ms, sizes in bytes.
 * @property {'lower' | 'higher' | null} better Null for a metric that describes and does not rank.
 * @property {(trial: Trial) => number | null | undefined} read
 * @property {(trial: Trial) => boolean} [isNil] It has no value since there was none of it, which keeps any limit.
 * @property {boolean} [ofProxy] The control has no value.
 * @property {(trial: Trial) => number} [step] The smallest change that the measurement can show.
 */

/** A process that is busy for more than this share of the time is a bottleneck. */
export const SATURATED_SHARE = 0.9;
/** A capacity search ends once the rate that held is this close to the one that did not. */
export const CAPACITY_PRECISION = 1.05;

/** @param {number | undefined} part @param {number | undefined} whole */
const ratio = (part, whole) => (part === undefined || !whole ? null : part / whole);

/** @param {number | undefined} count @param {number} elapsedMs */
const perSecond = (count, elapsedMs) => (count ? ratio(count * 1000, elapsedMs) : null);

/**
 * A count over its own span, or its part within the --duration over that. Both are true, and the greater is nearer
 * the mark: a slow server's replies miss the window, and a single late one stretches the span.
 * @param {Trial} trial
 * @param {keyof Trial['spans']} name
 */
function rateOf({ spans, window }, name) {
  const span = spans[name];
  if (!span) return null;
  return (
    Math.max(perSecond(span.count, span.toMs - span.fromMs) ?? 0, perSecond(span.inWindow, window.elapsedMs) ?? 0) ||
    null
  );
}

/**
 * Round trips in the window. wrk times no handshakes, and without keepalive counts requests that it cannot time.
 * @param {Trial} trial
 */
const roundTrips = ({ rtt, handshake, messages }) =>
  rtt?.count ?? (handshake ? 0 : messages.answered - messages.warmup);

/** The same, or messages sent in it where none expects a reply. @param {Trial} trial */
function measuredMessages(trial) {
  const { answered, oneWay, warmup } = trial.messages;
  return oneWay > 0 ? answered + oneWay - warmup : roundTrips(trial);
}

/** Bytes received, less the warm-up's share. @param {Trial} trial */
const measuredBytes = ({ bytes, messages }) => bytes.received * (1 - (ratio(messages.warmup, messages.sent) ?? 0));

/** Connections opened while CPU was measured: none, where a window follows the opening. @param {Trial} trial */
const measuredConnections = (trial) =>
  trial.window.startMs > 0 ? 0 : trial.connections.opened - trial.connections.warmup;

/**
 * The largest share of anything that failed. What a drill expects is no failure.
 * @param {Trial} trial
 */
export function failureShare({ connections, messages, steps, deliveries, expected }) {
  const { failed, dropped, abandoned, untried, stranded, attempted, reconnected } = connections;
  const failedCount = failed + dropped + abandoned + untried + stranded - expected.failed - expected.dropped;
  // A stage in which nobody arrives still has its users.
  const userCount = Math.max(attempted + untried - expected.failed - reconnected, connections.peak);
  const ofConnections = ratio(failedCount, userCount);
  const others = [
    ratio(messages.lost - expected.lost, messages.sent),
    expected.dropped === 0 && ratio(deliveries?.missing ?? undefined, deliveries?.expected ?? undefined),
    ...Object.values(steps).map((step) => ratio(faultsOfStep(step, expected), step.count)),
  ];
  return ofConnections === null ? null : Math.max(ofConnections, ...others.map(Number));
}

/**
 * Null unless every event has the figure.
 * @param {Trial['events']} events
 * @param {'recoveryMs' | 'peakReconnects' | 'oldProcesses' | 'oldMemoryBytes'} name
 */
function worstOfEvents(events, name) {
  const values = events.flatMap((event) => event[name] ?? []);
  return values.length > 0 && values.length === events.length ? Math.max(...values) : null;
}

/**
 * A restart or a killed backend replaces no workers.
 * @param {{ action: string }} event
 */
export const mayLeaveWorkers = ({ action }) => action === 'reload' || action === 'run';

/** @type {(name: 'oldProcesses' | 'oldMemoryBytes') => (trial: Trial) => number | null} */
const worstLeftover = (name) => (trial) => {
  const events = trial.events.filter(mayLeaveWorkers);
  return events.length === 0 && trial.events.length > 0 && trial.proxy ? 0 : worstOfEvents(events, name);
};

/** @param {Trial} trial */
const hadNoDrops = ({ connections }) => connections.opened > 0 && connections.dropped === 0;

/** @type {[string, string, keyof Latency][]} */
const STATISTICS = [
  ['min', 'min', 'minMs'],
  ['mean', 'mean', 'meanMs'],
  ['p50', 'median', 'p50Ms'],
  ['p90', 'p90', 'p90Ms'],
  ['p95', 'p95', 'p95Ms'],
  ['p99', 'p99', 'p99Ms'],
  ['p99.9', 'p99.9', 'p999Ms'],
  ['max', 'max', 'maxMs'],
];

/** @type {[string, string, (trial: Trial) => Latency | null | undefined][]} */
const TIMINGS = [
  ['handshake', 'Handshaken', (trial) => trial.handshake],
  ['rtt', 'Latency', (trial) => trial.rtt],
  ['plannedToReply', 'Planned to reply', (trial) => trial.plannedToReply],
  ['plannedToSent', 'Planned to sent', (trial) => trial.plannedToSent],
  ['delivery', 'Delivery', (trial) => trial.delivery],
  ['upstream.connect', 'Upstream connect', (trial) => trial.requestLog?.timings.connect],
  ['upstream.header', 'Upstream header', (trial) => trial.requestLog?.timings.header],
  ['upstream.response', 'Upstream response', (trial) => trial.requestLog?.timings.response],
  ['request', 'Request time', (trial) => trial.requestLog?.timings.request],
];

/**
 * @param {string} name @param {string} label @param {Metric['dimension']} dimension
 * @param {Metric['better']} better @param {Metric['read']} read
 * @returns {Metric}
 */
const metric = (name, label, dimension, better, read) => ({ name, label, dimension, better, read });

/**
 * The proxy's CPU time for each of something.
 * @param {string} name @param {string} label @param {Metric['dimension']} dimension
 * @param {(trial: Trial) => number | undefined} units
 * @returns {Metric}
 */
const cpuPer = (name, label, dimension, units) => ({
  ...metric(name, label, dimension, 'lower', (trial) => ratio(trial.proxy?.cpuMs, units(trial))),
  ofProxy: true,
  step: (trial) => ratio(trial.proxy?.cpuStepMs, units(trial)) ?? 0,
});

/** @type {(name: string, label: string, dimension: Metric['dimension'], read: Metric['read']) => Metric} */
const capacityIn = (name, label, dimension, read) => ({
  ...metric(name, label, dimension, 'higher', read),
  step: (trial) => ((read(trial) ?? 0) * (CAPACITY_PRECISION - 1)) / 2,
});

/** @param {Metric} metric */
export const isCapacity = ({ name }) => name.startsWith('capacity');

/** @type {Metric[]} */
const OF_PROXY = [
  metric('proxy.peakMemory', 'Peak memory', 'bytes', 'lower', (trial) => trial.proxy?.peakMemoryBytes),
  metric('proxy.memoryPerConnection', 'Memory per connection', 'bytes', 'lower', ({ proxy, connections, findings }) =>
    proxy && !findings.some(({ code }) => code === 'memory-not-fresh')
      ? ratio(proxy.peakMemoryBytes - proxy.idleMemoryBytes, connections.peak)
      : null,
  ),
  metric('proxy.oldProcesses', 'Old workers', 'count', 'lower', worstLeftover('oldProcesses')),
  metric('proxy.oldMemory', "Old workers' memory", 'bytes', 'lower', worstLeftover('oldMemoryBytes')),
  metric('proxy.messagesPerCpuSecond', 'Per CPU-second', 'count', 'higher', (trial) =>
    perSecond(measuredMessages(trial), trial.proxy?.cpuMs ?? 0),
  ),
  metric('proxy.bytesPerCpuSecond', 'Bytes per CPU-second', 'bytes', 'higher', (trial) =>
    perSecond(measuredBytes(trial), trial.proxy?.cpuMs ?? 0),
  ),
];

/** @param {typeof TIMINGS[number]} timing */
const metricsOfTiming = ([name, label, timing]) =>
  STATISTICS.map(([statistic, word, key]) =>
    metric(
      `${name}.${statistic}`,
      `${label} (${word})`,
      'time',
      'lower',
      (trial) => /** @type {number | undefined} */ (timing(trial)?.[key]),
    ),
  );

/**
 * @param {string} name
 * @returns {Metric[]}
 */
function metricsOfStep(name) {
  const stepIn = (/** @type {Trial} */ { steps }) => (Object.hasOwn(steps, name) ? steps[name] : undefined);
  return [
    metric(`step.${name}.count`, `Step ${name} (count)`, 'count', null, (trial) => stepIn(trial)?.count),
    metric(`step.${name}.failed`, `Step ${name} (failed)`, 'count', 'lower', (trial) => stepIn(trial)?.failed),
    ...metricsOfTiming([`step.${name}`, `Step ${name}`, (trial) => stepIn(trial)?.latency]),
  ];
}

/** @type {Metric[]} */
export const METRICS = [
  ...TIMINGS.flatMap(metricsOfTiming),
  ...metricsOfTiming(['outage', 'Outage', (trial) => trial.outage]).map((own) => ({ ...own, isNil: hadNoDrops })),
  metric('steps.failed', 'Failed steps', 'count', 'lower', (trial) =>
    Object.keys(trial.steps).length > 0 ? failedSteps(trial) : null,
  ),
  metric('deliveries.expected', 'Deliveries expected', 'count', null, (trial) => trial.deliveries?.expected),
  metric('deliveries.received', 'Deliveries received', 'count', null, (trial) => trial.deliveries?.received),
  metric('deliveries.missing', 'Deliveries missing', 'count', 'lower', (trial) => trial.deliveries?.missing),
  metric('deliveries.duplicated', 'Deliveries duplicated', 'count', 'lower', (trial) => trial.deliveries?.duplicated),
  metric('deliveries.unexpected', 'Deliveries unexpected', 'count', 'lower', (trial) => trial.deliveries?.unexpected),
  metric('elapsed', 'Total', 'time', 'lower', (trial) => trial.elapsedMs),
  metric('connections.opened', 'Connections', 'count', null, (trial) => trial.connections.opened),
  metric('connections.peak', 'Peak connections', 'count', null, (trial) => trial.connections.peak),
  metric('connections.failed', 'Failed', 'count', 'lower', (trial) => trial.connections.failed),
  metric('connections.dropped', 'Dropped', 'count', 'lower', (trial) => trial.connections.dropped),
  metric('connections.reconnected', 'Reconnected', 'count', null, (trial) => trial.connections.reconnected),
  metric('connections.stranded', 'Never back', 'count', 'lower', (trial) => trial.connections.stranded),
  metric('events.recovery', 'Recovery', 'time', 'lower', (trial) => worstOfEvents(trial.events, 'recoveryMs')),
  metric('events.peakReconnects', 'Peak reconnects', 'rate', 'lower', (trial) =>
    worstOfEvents(trial.events, 'peakReconnects'),
  ),
  metric('connections.abandoned', 'Abandoned', 'count', 'lower', (trial) => trial.connections.abandoned),
  metric('connections.untried', 'Never tried', 'count', 'lower', (trial) => trial.connections.untried),
  metric('connections.rate', 'Connection rate', 'rate', 'higher', (trial) => rateOf(trial, 'connections')),
  metric('messages.sent', 'Sent', 'count', null, (trial) => trial.messages.sent),
  metric('messages.answered', 'Answered', 'count', null, (trial) => trial.messages.answered),
  metric('messages.unsolicited', 'Unsolicited', 'count', null, (trial) => trial.messages.unsolicited),
  metric('messages.lost', 'Lost', 'count', 'lower', (trial) => trial.messages.lost),
  metric('messages.rate', 'Message rate', 'rate', 'higher', (trial) => rateOf(trial, 'messages')),
  metric('requests.rate', 'Requests', 'rate', 'higher', (trial) =>
    roundTrips(trial) > 0 ? rateOf(trial, 'messages') : null,
  ),
  metric('bandwidth', 'Throughput', 'bandwidth', 'higher', (trial) => 8 * (rateOf(trial, 'bytes') ?? 0) || null),
  metric('errors.rate', 'Error rate', 'percent', 'lower', (trial) => ratio(failureShare(trial) ?? undefined, 0.01)),
  capacityIn('capacity', 'Capacity', 'rate', (trial) => trial.capacity?.rate),
  capacityIn('capacity.users', 'Capacity in users', 'count', (trial) => trial.capacity?.users),
  cpuPer('proxy.cpu', 'CPU', 'percent', (trial) => (trial.proxy ? trial.proxy.elapsedMs / 100 : 0)),
  cpuPer('proxy.cpuPerMessage', 'CPU per message', 'time', measuredMessages),
  cpuPer('proxy.cpuPerDelivery', 'CPU per delivery', 'time', (trial) => trial.delivery?.count),
  cpuPer('proxy.cpuPerRequest', 'CPU per request', 'time', roundTrips),
  cpuPer('proxy.cpuPerConnection', 'CPU per connection', 'time', measuredConnections),
  ...OF_PROXY.map((entry) => ({ ...entry, ofProxy: true })),
  metric('upstream.connectionsPerRequest', 'Upstream conns per request', 'number', 'lower', ({ served }) =>
    ratio(served?.connections, served?.messages),
  ),
  metric('log.requests', 'Logged requests', 'count', null, (trial) => trial.requestLog?.requests),
  metric('log.bytes', 'Logged bytes', 'bytes', null, (trial) => trial.requestLog?.bytes),
];

const BY_NAME = new Map(METRICS.map((entry) => [entry.name, entry]));

/** @param {string} name */
export function metricNamed(name) {
  const [, step] = /^step\.([^.]+)\./.exec(name) ?? [];
  // Metrics are compared by identity, so a step's are made once.
  if (step && !BY_NAME.has(`step.${step}.count`))
    for (const entry of metricsOfStep(step)) BY_NAME.set(entry.name, entry);
  const found = BY_NAME.get(name);
  if (!found) throw new Error(`there is no metric "${name}"${didYouMean(name, [...BY_NAME.keys()])}`);
  return found;
}

/** @param {Trial[]} trials */
export const stepNamesIn = (trials) => [...new Set(trials.flatMap(({ steps }) => Object.keys(steps)))];

/**
 * The metrics that some of these trials have, their steps' included.
 * @param {Trial[]} trials
 */
export const metricsIn = (trials) =>
  [...METRICS, ...stepNamesIn(trials).flatMap(metricsOfStep)].filter(({ read }) =>
    trials.some((trial) => typeof read(trial) === 'number'),
  );

/** Whether a slow generator or backend changes a figure. @param {Metric} metric */
export const dependsOnPace = ({ ofProxy, dimension }) => !ofProxy && ['time', 'rate', 'bandwidth'].includes(dimension);
