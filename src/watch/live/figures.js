import { addCounts, sumOf } from '../../base/numbers.js';
import { Distribution } from '../../results/distribution.js';

/** @import { TrialProgress } from '../../experiment/observer.js' */
/** @import { PackedRecording } from '../../results/recording.js' */
/** @typedef {{ p50Ms: number, p99Ms: number } | null} Percentiles Null for a second with no samples. */
/** @typedef {{ target: string, timing: string, seconds: Percentiles[] }} Course */

/** The first of these that has had samples is shown. */
const TIMINGS = ['delivery', 'rtt', 'handshake'];
const MOST_SECONDS = 240;
/** Workers report a second at nearly the same moment, so only the newest ones can still grow. */
const GROWING_SECONDS = 2;
const RATE_SPAN_MS = 1000;

/** One latency of one target, second by second. */
class Timeline {
  /** @type {Map<number, Percentiles>} */
  #percentiles = new Map();
  /** @type {Map<number, Distribution>} */
  #growing = new Map();
  #latest = -1;

  get hasSamples() {
    return this.#percentiles.size > 0;
  }

  /**
   * @param {number} second
   * @param {PackedRecording['timings'][string] | undefined} latency
   */
  add(second, latency) {
    this.#latest = Math.max(this.#latest, second);
    if (!latency || second <= this.#latest - GROWING_SECONDS) return;
    const samples = (this.#growing.get(second) ?? new Distribution()).add(latency);
    this.#growing.set(second, samples);
    this.#percentiles.set(second, { p50Ms: samples.percentileMs(50), p99Ms: samples.percentileMs(99) });
    for (const old of this.#growing.keys()) if (old <= second - GROWING_SECONDS) this.#growing.delete(old);
    for (const old of this.#percentiles.keys()) if (old <= second - MOST_SECONDS) this.#percentiles.delete(old);
  }

  /** Oldest first. */
  get seconds() {
    const length = Math.min(this.#latest + 1, MOST_SECONDS);
    return Array.from({ length }, (_, i) => this.#percentiles.get(this.#latest + 1 - length + i) ?? null);
  }
}

/** What there is to show of the trials that are running. */
export class LiveFigures {
  /** @type {Record<string, number>} */
  causes = {};
  /** @type {Map<string, Timeline[]>} By target, in the order of `TIMINGS`. */
  #timelines = new Map();
  /** @type {Pick<TrialProgress, 'elapsedMs' | 'counts'>[]} Back to the start of the span that rates are over. */
  #recent = [];
  #phaseBeganAtMs = 0;

  /** @param {TrialProgress} progress */
  constructor(progress) {
    this.progress = progress;
  }

  /** @param {TrialProgress} progress */
  update(progress) {
    const { phase, elapsedMs, counts, recordings, targets } = progress;
    // It began at some time since the last look.
    if (phase !== this.progress.phase) this.#phaseBeganAtMs = Math.max(0, this.progress.elapsedMs);
    this.progress = progress;
    this.#recent.push({ elapsedMs, counts });
    while (elapsedMs - this.#recent[1]?.elapsedMs >= RATE_SPAN_MS) this.#recent.shift();
    for (const { target, recording } of recordings) {
      addCounts(this.causes, recording.errors);
      const timelines = this.#timelines.getOrInsertComputed(targets[target], () => TIMINGS.map(() => new Timeline()));
      for (const { second } of recording.series.slice(-1))
        for (const [i, timing] of TIMINGS.entries()) timelines[i].add(second, recording.timings[timing]);
    }
  }

  /**
   * For all targets together, over the last second.
   * @param {'opened' | 'sent' | 'answered'} name
   */
  perSecond(name) {
    const [from] = this.#recent;
    const { elapsedMs, counts } = this.progress;
    const spanMs = elapsedMs - from.elapsedMs;
    return spanMs > 0 ? Math.max(0, (1000 * (counts[name] - from.counts[name])) / spanMs) : null;
  }

  get errorCount() {
    // Failed connections are known at once, and their causes only at the end of their second.
    return Math.max(sumOf(Object.values(this.causes), Number), this.progress.counts.failed);
  }

  /** @returns {Course[]} */
  get courses() {
    return this.progress.targets.flatMap((target) => {
      const timelines = this.#timelines.get(target) ?? [];
      const index = timelines.findIndex(({ hasSamples }) => hasSamples);
      return index === -1 ? [] : [{ target, timing: TIMINGS[index], seconds: timelines[index].seconds }];
    });
  }

  /** Of these trials: by the clock where that ends them, else by the pace so far. Null where it cannot be told. */
  get leftMs() {
    const { phase, elapsedMs, point } = this.progress;
    const { durationMs, warmupMs, holdMs } = point.load;
    const inPhaseMs = elapsedMs - this.#phaseBeganAtMs;
    if (phase === 'holding') return Math.max(0, (holdMs ?? 0) - inPhaseMs);
    if (point.order === 'turns' || (phase !== 'sending' && phase !== 'warming up')) return null;
    const sendingMs = durationMs === null ? this.#restOfCountMs() : durationMs - inPhaseMs;
    if (sendingMs === null) return null;
    return Math.max(0, sendingMs + (phase === 'warming up' && durationMs !== null ? warmupMs : 0)) + (holdMs ?? 0);
  }

  #restOfCountMs() {
    const { counts, point, targets } = this.progress;
    const { amount, messages, script } = point.load;
    // How many messages a pass has is up to its steps.
    if (script && messages !== 0) return null;
    const connectionCount = amount * targets.length - counts.failed;
    const restCount = messages ? connectionCount * messages - counts.sent : connectionCount - counts.opened;
    const perSecond = this.perSecond(messages ? 'sent' : 'opened');
    return perSecond && restCount > 0 ? (1000 * restCount) / perSecond : null;
  }
}
