import { timingOfStep } from './steps.js';

/** @import { PackedLatency, Recording, Second } from './schema.js' */

/** The histograms that have a field of their own in a trial. */
export const LATENCIES = /** @type {const} */ ([
  'handshake',
  'rtt',
  'plannedToReply',
  'plannedToSent',
  'delivery',
  'outage',
]);

/**
 * @typedef {Omit<Second, 'rtt'> & { rtt: PackedLatency | null }} PackedSecond
 * @typedef {Omit<Recording, typeof LATENCIES[number] | 'series' | 'window' | 'peakSpan' | 'steps' | 'stages' | 'deliveries'>} Counts
 */

/** @typedef {Pick<import('./schema.js').StageRecord, 'users' | 'open' | 'lateReplies' | 'startMs' | 'durationMs'> & { index: number }} StagePart */

/**
 * @typedef {object} PackedExtras
 * @property {Record<string, PackedLatency | null>} timings Histograms by name.
 * @property {Record<string, import('./schema.js').StepCounts>} steps
 * @property {import('./deliveries.js').Tally | null} tally Only in a part's last recording.
 * @property {StagePart | null} stage The one that all of it falls in.
 * @property {import('./events.js').EventTally[]} events Only in a part's last recording.
 * @property {PackedSecond[]} series
 * @property {Recording['window'] | null} window Only in a part's last recording, like the spans.
 * @property {import('./open-timeline.js').OpenSamples | null} open
 */

/** @typedef {Counts & PackedExtras} PackedRecording What a worker hands over, or a shard. Such parts add up. */

/** @returns {Counts} */
export const noCounts = () => ({
  elapsedMs: 0,
  onlineMs: 0,
  spans: {},
  connections: {
    attempted: 0,
    opened: 0,
    failed: 0,
    dropped: 0,
    abandoned: 0,
    untried: 0,
    warmup: 0,
    reconnected: 0,
    stranded: 0,
    peak: 0,
  },
  expected: { dropped: 0, lost: 0, failed: 0 },
  messages: {
    sent: 0,
    answered: 0,
    lost: 0,
    unsolicited: 0,
    warmup: 0,
    stray: 0,
    unplaced: 0,
    guessed: 0,
    sharedId: 0,
    lookalikes: 0,
    unacknowledged: 0,
    oneWay: 0,
    untimed: 0,
    unclaimed: 0,
  },
  bytes: { sent: 0, received: 0 },
  errors: {},
  errorDetails: {},
  strayExample: null,
  negotiated: {},
  workers: [],
});

/** @returns {PackedRecording} */
export const emptyRecording = () => ({
  ...noCounts(),
  timings: {},
  steps: {},
  tally: null,
  stage: null,
  events: [],
  series: [],
  window: null,
  open: null,
});

/**
 * All of a recording's histograms, by the name that their metrics begin with.
 * @param {Partial<Recording> & Pick<Recording, 'steps'>} recording
 * @returns {Record<string, import('./schema.js').Latency | null>}
 */
export const latenciesOf = (recording) =>
  Object.fromEntries([
    ...LATENCIES.map((name) => [name, recording[name] ?? null]),
    ...Object.entries(recording.steps).map(([name, { latency }]) => [timingOfStep(name), latency]),
  ]);
