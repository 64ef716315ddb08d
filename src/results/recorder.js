import { addCounts, clamp, maxOf, sumOf, thousandths } from '../base/numbers.js';
import { addTally, settleTally } from './deliveries.js';
import { Distribution } from './distribution.js';
import { addEventTallies } from './events.js';
import { OpenTimeline } from './open-timeline.js';
import { LATENCIES, noCounts } from './recording.js';
import { addSteps, timingOfStep } from './steps.js';
import { Timings } from './timings.js';

/** @import { Recording, Second, Span } from './schema.js' */
/** @import { PackedRecording, PackedSecond } from './recording.js' */

/** Once a worker has reported a second, the others are taken to have reported those this far before it. */
const SECONDS_KEPT_OPEN = 2;
const RATES = /** @type {const} */ (['connections', 'messages', 'bytes']);

/**
 * @param {PackedSecond[]} parts
 * @param {{ open: number, leastOpen: number }} together What the parts had open at the same instants.
 * @returns {Second}
 */
function mergeSecond(parts, together) {
  const counts = {
    leastOpen: together.leastOpen,
    opened: 0,
    dropped: 0,
    reconnected: 0,
    sent: 0,
    answered: 0,
    errors: 0,
    generatorCpuMs: 0,
  };
  const rtt = new Distribution();
  for (const { second: _second, open: _open, rtt: packed, ...more } of parts) {
    addCounts(counts, more);
    rtt.add(packed);
  }
  const packed = rtt.pack();
  const mostOfOnePart = maxOf(parts, ({ open }) => open);
  return {
    second: parts[0].second,
    open: Math.max(together.open, mostOfOnePart, counts.leastOpen),
    ...counts,
    generatorCpuMs: thousandths(counts.generatorCpuMs),
    rtt: packed && { ...packed, p50Ms: rtt.percentileMs(50), p99Ms: rtt.percentileMs(99) },
  };
}

/**
 * The counts of all parts, over the time from the first one's start to the last one's end.
 * @param {Span[]} spans
 * @returns {Span}
 */
const joinSpans = (spans) => ({
  count: sumOf(spans, ({ count }) => count),
  inWindow: sumOf(spans, ({ inWindow }) => inWindow),
  fromMs: Math.min(...spans.map(({ fromMs }) => fromMs)),
  toMs: maxOf(spans, ({ toMs }) => toMs),
});

/**
 * @param {Recording['window'][]} windows
 * @returns {Recording['window']}
 */
function joinWindows(windows) {
  if (windows.length === 0) return { startMs: 0, elapsedMs: 0, drainMs: 0 };
  const startMs = Math.min(...windows.map((window) => window.startMs));
  const endMs = maxOf(windows, (window) => window.startMs + window.elapsedMs);
  const lastMs = maxOf(windows, (window) => window.startMs + window.elapsedMs + window.drainMs);
  return { startMs, elapsedMs: thousandths(endMs - startMs), drainMs: thousandths(lastMs - endMs) };
}

/** Adds up recordings, of workers' seconds or of whole shards, in any order and grouping. */
export class Recorder {
  #total = noCounts();
  #timings = new Timings();
  /** @type {Map<string, import('./schema.js').StepCounts>} */
  #steps = new Map();
  /** @type {import('./deliveries.js').Tally | null} */
  #tally = null;
  /** @type {{ part: import('./recording.js').StagePart, recorder: Recorder }[]} */
  #stages = [];
  /** @type {import('./events.js').EventTally[]} */
  eventTallies = [];
  #open = new OpenTimeline();
  /** @type {Recording['window'][]} */
  #windows = [];
  /** @type {Recording['spans'][]} */
  #spans = [];
  /** @type {Map<number, Second>} */
  #merged = new Map();
  /** @type {Map<number, PackedSecond[]>} */
  #unmerged = new Map();

  /** @param {PackedRecording} recording */
  add(recording) {
    const total = this.#total;
    const peak = Math.max(total.connections.peak, recording.connections.peak);
    for (const name of /** @type {const} */ (['connections', 'messages', 'expected', 'bytes', 'errors']))
      addCounts(total[name], recording[name]);
    total.connections.peak = peak;
    total.elapsedMs = Math.max(total.elapsedMs, recording.elapsedMs);
    total.onlineMs = Math.max(total.onlineMs, recording.onlineMs);
    total.errorDetails = { ...recording.errorDetails, ...total.errorDetails };
    total.strayExample = recording.strayExample ?? total.strayExample;
    total.negotiated = { ...recording.negotiated, ...total.negotiated };
    total.workers.push(...recording.workers);
    this.#timings.add(recording.timings);
    addSteps(this.#steps, recording.steps);
    if (recording.tally) this.#tally = addTally(this.#tally, recording.tally);
    if (recording.stage) this.addToStage(recording, recording.stage);
    addEventTallies(this.eventTallies, recording.events);
    if (recording.open) this.#open.add(recording.open);
    if (recording.window) {
      this.#windows.push(recording.window);
      this.#spans.push(recording.spans);
    }
    for (const part of recording.series)
      this.#unmerged.set(part.second, [...(this.#unmerged.get(part.second) ?? []), part]);
    return this;
  }

  /**
   * Adds to one stage, and not to the whole.
   * @param {PackedRecording} recording
   * @param {import('./recording.js').StagePart} part
   */
  addToStage(recording, part) {
    this.#stages[part.index] ??= { part: { ...part, open: 0, lateReplies: 0 }, recorder: new Recorder() };
    const stage = this.#stages[part.index];
    stage.part.open += part.open;
    stage.part.lateReplies += part.lateReplies;
    stage.recorder.add({ ...recording, stage: null, tally: null, events: [], series: [], open: null });
  }

  /**
   * @param {number} windowMs A run that was stopped had only a part of its last stage.
   * @returns {Recording['stages']}
   */
  #finishStages(windowMs) {
    return this.#stages.map(({ part: { index: _index, ...part }, recorder }) => {
      const { connections, messages, expected, errors, handshake, rtt, plannedToReply, steps } = recorder.finish();
      const peak = Math.max(connections.peak, part.open);
      const counts = { connections: { ...connections, peak }, messages, expected, errors };
      const durationMs = thousandths(clamp(windowMs - part.startMs, 0, part.durationMs));
      return { ...part, durationMs, ...counts, handshake, rtt, plannedToReply, steps };
    });
  }

  /** The counts so far. */
  peek() {
    const { connections, messages } = this.#total;
    return { opened: connections.opened, failed: connections.failed, sent: messages.sent, answered: messages.answered };
  }

  /**
   * Merges the seconds that are over, so that a long run keeps one entry for each, however many workers it has.
   * @param {boolean} [isOver] No more is to come.
   * @returns {Second[]} Those that are merged for the first time.
   */
  closeSeconds(isOver = false) {
    const seconds = [...this.#unmerged.keys()].sort((a, b) => a - b);
    const lastOver = seconds[seconds.length - 1] - (isOver ? 0 : SECONDS_KEPT_OPEN);
    return seconds
      .filter((second) => second <= lastOver)
      .flatMap((second) => {
        const earlier = this.#merged.get(second);
        const parts = [...(earlier ? [earlier] : []), ...(this.#unmerged.get(second) ?? [])];
        const merged = mergeSecond(parts, this.#open.closeSecond(second));
        this.#merged.set(second, merged);
        this.#unmerged.delete(second);
        return earlier ? [] : [merged];
      });
  }

  /** @returns {Recording} */
  finish() {
    this.closeSeconds(true);
    const total = this.#total;
    const { peak, peakSpan } = this.#open.finish(total.connections.peak, total.onlineMs);
    const window = joinWindows(this.#windows);
    const latencies = this.#timings.latencies();
    const steps = [...this.#steps].map(([name, counts]) => [
      name,
      { ...counts, latency: latencies[timingOfStep(name)] ?? null },
    ]);
    const spans = RATES.map((name) => /** @type {const} */ ([name, this.#spans.flatMap((own) => own[name] ?? [])]))
      .filter(([, parts]) => parts.length > 0)
      .map(([name, parts]) => [name, joinSpans(parts)]);
    return {
      ...total,
      window,
      spans: Object.fromEntries(spans),
      peakSpan,
      connections: { ...total.connections, peak },
      .../** @type {Pick<Recording, typeof LATENCIES[number]>} */ (
        Object.fromEntries(LATENCIES.map((name) => [name, latencies[name] ?? null]))
      ),
      deliveries: this.#tally && settleTally(this.#tally),
      steps: Object.fromEntries(steps),
      stages: this.#finishStages(window.elapsedMs),
      series: [...this.#merged.values()].sort((a, b) => a.second - b.second),
    };
  }
}
