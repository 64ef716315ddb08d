/** @import { PackedLatency, Recording, Second } from './schema.js' */

/** The histograms that have a field of their own in a trial. */
export const LATENCIES = /** @type {const} */ (['handshake', 'rtt', 'plannedToReply', 'plannedToSent']);

/**
 * @typedef {Omit<Second, 'rtt'> & { rtt: PackedLatency | null }} PackedSecond
 * @typedef {Omit<Recording, typeof LATENCIES[number] | 'series' | 'window' | 'peakSpan'>} Counts
 */

/**
 * @typedef {object} PackedExtras
 * @property {Record<string, PackedLatency | null>} timings Histograms by name.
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
  connections: { attempted: 0, opened: 0, failed: 0, dropped: 0, abandoned: 0, untried: 0, warmup: 0, peak: 0 },
  messages: {
    sent: 0,
    answered: 0,
    lost: 0,
    unsolicited: 0,
    warmup: 0,
    stray: 0,
    unplaced: 0,
    guessed: 0,
    lookalikes: 0,
    unacknowledged: 0,
  },
  bytes: { sent: 0, received: 0 },
  errors: {},
  errorDetails: {},
  strayExample: null,
  negotiated: {},
  workers: [],
});

/** @returns {PackedRecording} */
export const emptyRecording = () => ({ ...noCounts(), timings: {}, series: [], window: null, open: null });
