import { hash } from 'node:crypto';
import { makeResult } from './result.js';

/**
 * Format 1 divided by the window alone. Its counts came about in the window and the wait for the last replies.
 * @param {any} trial
 */
function spansOfFormat1({ window, connections, messages, bytes, rtt, onlineMs, elapsedMs }) {
  const toMs = window.startMs + window.elapsedMs + window.drainMs;
  const unanswered = messages.lost + messages.answered === 0 ? messages.sent - messages.warmup : 0;
  const measuredShare = 1 - messages.warmup / (messages.sent || 1);
  const bytesFromMs = messages.warmup > 0 ? window.startMs : 0;
  return {
    connections: { count: connections.opened, inWindow: 0, fromMs: 0, toMs: onlineMs },
    messages: { count: rtt?.count ?? unanswered, inWindow: 0, fromMs: window.startMs, toMs },
    bytes: { count: bytes.received * measuredShare, inWindow: 0, fromMs: bytesFromMs, toMs: elapsedMs },
  };
}

/** @param {any} trial */
function trialFromFormat1(trial) {
  /** @param {object | null} usage */
  const inTicks = (usage) => usage && { ...usage, cpuStepMs: 10, isMemoryAlone: false };
  return {
    ...trial,
    turns: 0,
    spans: spansOfFormat1(trial),
    peakSpan: { fromMs: trial.onlineMs, toMs: trial.onlineMs },
    connections: { ...trial.connections, untried: 0, warmup: 0, reconnected: 0, stranded: 0 },
    expected: { dropped: 0, lost: 0, failed: 0 },
    messages: {
      ...trial.messages,
      guessed: 0,
      sharedId: 0,
      lookalikes: 0,
      unacknowledged: 0,
      oneWay: Math.max(0, trial.messages.sent - trial.messages.answered - trial.messages.lost),
      untimed: 0,
      unclaimed: 0,
    },
    delivery: null,
    deliveries: null,
    outage: null,
    steps: {},
    stages: [],
    events: [],
    strayExample: null,
    series: trial.series.map((/** @type {object} */ second) => ({
      ...second,
      leastOpen: 0,
      dropped: 0,
      reconnected: 0,
    })),
    capacity: trial.capacity && { ...trial.capacity, users: null },
    proxy: inTicks(trial.proxy),
    backend: inTicks(trial.backend),
    served: trial.served && { ...trial.served, dropped: null, byBackend: [] },
  };
}

/** @param {any} data */
function fromFormat1(data) {
  const points = data.plan.points.map((/** @type {object} */ point) => ({ ...point, fitted: false }));
  const blank = makeResult({ ...data.plan, points, paired: false });
  return {
    ...blank,
    ...data,
    format: blank.format,
    plan: blank.plan,
    configs: data.configs.map((/** @type {any} */ config) => ({ ...config, sha256: hash('sha256', config.text) })),
    trials: data.trials.map(trialFromFormat1),
  };
}

/**
 * A stored result in today's format. Its verdicts and outcome are yet to be drawn from its trials.
 * @param {any} data
 */
export function migrate(data) {
  try {
    return data?.format === 1 ? fromFormat1(data) : data;
  } catch {
    throw new Error('this is not a whole wsbattle result: parts of format 1 are missing');
  }
}
