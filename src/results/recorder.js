import { addCounts, maxOf, thousandths } from '../base/numbers.js';
import { Distribution } from './distribution.js';
import { LATENCIES, Tally } from './tally.js';

/** @import { Recording, Second } from './schema.js' */
/** @import { PackedRecording, PackedSecond } from './tally.js' */

const SECONDS_KEPT_OPEN = 3;

/**
 * @param {PackedSecond[]} parts
 * @returns {Second}
 */
function mergeSecond(parts) {
  const counts = { open: 0, leastOpen: 0, opened: 0, sent: 0, answered: 0, errors: 0, generatorCpuMs: 0 };
  const rtt = new Distribution();
  for (const { second: _, rtt: packed, ...more } of parts) {
    addCounts(counts, more);
    rtt.add(packed);
  }
  const packed = rtt.pack();
  return {
    second: parts[0].second,
    ...counts,
    generatorCpuMs: thousandths(counts.generatorCpuMs),
    rtt: packed && { ...packed, p50Ms: rtt.percentileMs(50), p99Ms: rtt.percentileMs(99) },
  };
}

/** Adds up recordings, of workers' seconds or of whole shards, in any order and grouping. */
export class Recorder {
  total = new Tally();
  /** @type {Map<number, Second>} */
  #merged = new Map();
  /** @type {Map<number, PackedSecond[]>} */
  #unmerged = new Map();

  /** @param {PackedRecording} recording */
  add(recording) {
    const { total } = this;
    total.elapsedMs = Math.max(total.elapsedMs, recording.elapsedMs);
    total.onlineMs = Math.max(total.onlineMs, recording.onlineMs);
    total.window.startMs = Math.max(total.window.startMs, recording.window.startMs);
    total.window.elapsedMs = Math.max(total.window.elapsedMs, recording.window.elapsedMs);
    total.window.drainMs = Math.max(total.window.drainMs, recording.window.drainMs);
    const peak = Math.max(total.connections.peak, recording.connections.peak);
    addCounts(total.connections, recording.connections);
    total.connections.peak = peak;
    addCounts(total.messages, recording.messages);
    addCounts(total.bytes, recording.bytes);
    addCounts(total.errors, recording.errors);
    total.errorDetails = { ...recording.errorDetails, ...total.errorDetails };
    total.negotiated = { ...recording.negotiated, ...total.negotiated };
    total.workers.push(...recording.workers);
    for (const name of LATENCIES) total[name].add(recording[name]);
    for (const part of recording.series) {
      const parts = this.#unmerged.get(part.second);
      if (parts) parts.push(part);
      else this.#unmerged.set(part.second, [part]);
    }
    return this;
  }

  /**
   * Merges the seconds that are over, so that a long run keeps one entry for each, however many workers it has.
   * @param {number} currentSecond
   */
  compact(currentSecond) {
    for (const [second, parts] of this.#unmerged) {
      if (second > currentSecond - SECONDS_KEPT_OPEN) continue;
      const earlier = this.#merged.get(second);
      this.#merged.set(second, mergeSecond(earlier ? [earlier, ...parts] : parts));
      this.#unmerged.delete(second);
    }
  }

  /** @returns {Recording} */
  finish() {
    this.compact(Number.POSITIVE_INFINITY);
    const { total } = this;
    const series = [...this.#merged.values()].sort((a, b) => a.second - b.second);
    return {
      ...total,
      connections: {
        ...total.connections,
        peak: Math.max(
          total.connections.peak,
          maxOf(series, ({ open }) => open),
        ),
      },
      handshake: total.handshake.latency(),
      rtt: total.rtt.latency(),
      plannedToReply: total.plannedToReply.latency(),
      plannedToSent: total.plannedToSent.latency(),
      series,
    };
  }
}
