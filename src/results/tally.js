import { addCounts, sumOf } from '../base/numbers.js';
import { Distribution } from './distribution.js';

/** @import { PackedLatency, Recording, Second } from './schema.js' */

export const LATENCIES = /** @type {const} */ (['handshake', 'rtt', 'plannedToReply', 'plannedToSent']);

/**
 * @typedef {Omit<Second, 'rtt'> & { rtt: PackedLatency | null }} PackedSecond
 * @typedef {Omit<Recording, typeof LATENCIES[number] | 'series'>
 *   & Record<typeof LATENCIES[number], PackedLatency | null>
 *   & { series: PackedSecond[] }} PackedRecording A recording without the percentiles, which follow from the rest.
 */

/** What has been counted and timed: by one worker in one second, or summed over many. */
export class Tally {
  elapsedMs = 0;
  onlineMs = 0;
  window = { startMs: 0, elapsedMs: 0, drainMs: 0 };
  connections = { attempted: 0, opened: 0, failed: 0, dropped: 0, abandoned: 0, untried: 0, warmup: 0, peak: 0 };
  /** @type {Recording['spans']} */
  spans = {};
  peakSpan = { fromMs: 0, toMs: 0 };
  /** @type {string | null} */
  strayExample = null;
  messages = {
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
  };
  bytes = { sent: 0, received: 0 };
  /** @type {Record<string, number>} */
  errors = {};
  /** @type {Record<string, string>} */
  errorDetails = {};
  handshake = new Distribution();
  rtt = new Distribution();
  plannedToReply = new Distribution();
  plannedToSent = new Distribution();
  /** @type {Recording['negotiated']} */
  negotiated = {};
  /** @type {Recording['workers']} */
  workers = [];

  /** @param {string} code @param {number} count */
  countError(code, count) {
    addCounts(this.errors, { [code]: count });
  }

  /**
   * This tally as a recording that is one second of a series.
   * @param {number} second
   * @param {number} generatorCpuMs
   * @returns {PackedRecording}
   */
  pack(second, generatorCpuMs) {
    const { connections, messages } = this;
    const rtt = this.rtt.pack();
    const errors = sumOf(Object.values(this.errors), Number);
    const { sent, answered } = messages;
    return {
      ...this,
      handshake: this.handshake.pack(),
      rtt,
      plannedToReply: this.plannedToReply.pack(),
      plannedToSent: this.plannedToSent.pack(),
      series: [
        {
          second,
          open: connections.peak,
          leastOpen: 0,
          opened: connections.opened,
          sent,
          answered,
          errors,
          generatorCpuMs,
          rtt,
        },
      ],
    };
  }
}
