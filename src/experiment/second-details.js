import { addCounts, sumOf } from '../base/numbers.js';
import { Distribution } from '../results/distribution.js';
import { addSteps, timingOfStep } from '../results/steps.js';

/** @import { PackedRecording } from '../results/recording.js' */
/** @import { Second, StepCounts } from '../results/schema.js' */
/** @typedef {ReturnType<SecondDetails['take']>} DetailedSecond */

/**
 * @param {PackedRecording[]} parts
 * @param {string} name
 * @returns {Second['rtt']}
 */
function latencyIn(parts, name) {
  const own = parts.map(({ timings }) => timings[name]).filter(Boolean);
  if (own.length === 0) return null;
  const all = own.reduce((sum, part) => sum.add(part), new Distribution());
  const packed = all.pack();
  return packed && { ...packed, p50Ms: all.percentileMs(50), p99Ms: all.percentileMs(99) };
}

/** Adds to each second of a target's series what a result keeps only for the whole trial: causes, steps and so on. */
export class SecondDetails {
  /** @type {Map<number, { reportedAt: string, parts: PackedRecording[] }>} */
  #pending = new Map();

  /** @param {PackedRecording} recording */
  add(recording) {
    // Only a recording of a single second can be placed.
    if (recording.series.length !== 1) return;
    const [{ second }] = recording.series;
    const entry = this.#pending.getOrInsertComputed(second, () => ({
      reportedAt: new Date().toISOString(),
      parts: [],
    }));
    entry.parts.push(recording);
  }

  /** @param {Second} second One that is over. */
  take(second) {
    const { reportedAt = new Date().toISOString(), parts = [] } = this.#pending.get(second.second) ?? {};
    this.#pending.delete(second.second);
    /** @type {Record<string, number>} */
    const causes = {};
    const bytes = { sent: 0, received: 0 };
    /** @type {Map<string, StepCounts>} */
    const steps = new Map();
    for (const part of parts) {
      addCounts(causes, part.errors);
      addCounts(bytes, part.bytes);
      addSteps(steps, part.steps);
    }
    return {
      reportedAt,
      ...second,
      failed: sumOf(parts, ({ connections }) => connections.failed),
      lost: sumOf(parts, ({ messages }) => messages.lost),
      bytes,
      causes,
      handshake: latencyIn(parts, 'handshake'),
      plannedToReply: latencyIn(parts, 'plannedToReply'),
      delivery: latencyIn(parts, 'delivery'),
      steps: Object.fromEntries(
        Array.from(steps, ([name, { count, failed }]) => [
          name,
          { count, failed, latency: latencyIn(parts, timingOfStep(name)) },
        ]),
      ),
    };
  }
}
