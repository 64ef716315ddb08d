import { nowMs } from '../base/clock.js';
import { thousandths } from '../base/numbers.js';
import { ownCpuMs } from './meter.js';

/** @import { PackedRecording } from '../results/recording.js' */
/** @import { Task } from './ticker.js' */

const TIMER_SLACK_MS = 2;

/**
 * Cuts a target's counts into recordings: at each second of its trial and each end of a stage. The last has its rates.
 * @implements {Task}
 */
export class Reporter {
  burst = 1;
  /** @type {PackedRecording[]} */
  #recordings = [];
  #second = 0;
  #stageIndex = 0;
  #last = { atMs: nowMs(), readingMs: 0, cpuMs: ownCpuMs() };
  /** @type {number | null} */
  #windowStartMs = null;
  #windowCutMs = Number.POSITIVE_INFINITY;
  /** @type {number | null} */
  #endMs = null;
  #heldCount = 0;
  #counter;
  #clock;
  #plan;

  /**
   * @param {import('../results/counter.js').Counter} counter
   * @param {import('../results/trial-clock.js').TrialClock} clock
   * @param {import('../plan/load-plan.js').LoadPlan} plan
   */
  constructor(counter, clock, plan) {
    this.#counter = counter;
    this.#clock = clock;
    this.#plan = plan;
  }

  dueAtMs() {
    return this.#endMs === null ? this.#clock.momentOf(this.#nextCutMs) : Number.POSITIVE_INFINITY;
  }

  get #nextCutMs() {
    return Math.min((this.#second + 1) * 1000, this.#stageEndMs);
  }

  get #stageEndMs() {
    const stage = this.#plan.stages[this.#stageIndex];
    if (!stage || this.#windowStartMs === null) return Number.POSITIVE_INFINITY;
    return this.#windowStartMs + stage.startMs + stage.durationMs;
  }

  /**
   * The stage that a recording up to now falls in. The wait for the last replies belongs to the last.
   * @param {boolean} isOver
   * @param {number} answeredCount
   */
  #takeStage(isOver, answeredCount) {
    const { stages } = this.#plan;
    if (stages.length === 0) return null;
    const index = Math.min(this.#stageIndex, stages.length - 1);
    const { users, startMs, durationMs } = stages[index];
    const lateReplies = this.#stageIndex > index ? answeredCount : 0;
    if (isOver) this.#stageIndex++;
    return { index, users, startMs, durationMs, lateReplies, open: isOver ? this.#counter.connections.openCount : 0 };
  }

  /**
   * Ends a stage that is over, while its users are still there. A timer may go off a little early.
   * @param {number} atMs
   */
  catchUp(atMs) {
    while (this.dueAtMs() <= atMs + TIMER_SLACK_MS) this.act(atMs);
  }

  /** @param {number} atMs */
  act(atMs) {
    this.#recordings.push(this.#take(atMs, Math.max(this.#nextCutMs, this.#clock.read(atMs))));
  }

  /**
   * @param {number} atMs
   * @param {number} readingMs
   */
  #take(atMs, readingMs) {
    const now = { atMs, readingMs, cpuMs: ownCpuMs() };
    const last = this.#last;
    // The rest of the time went on other targets' turns.
    const ownShare = Math.min(1, (readingMs - last.readingMs) / (atMs - last.atMs) || 0);
    const recording = this.#counter.take(this.#second, readingMs, Math.max(0, ownShare * (now.cpuMs - last.cpuMs)));
    this.#last = now;
    this.#second = Math.max(this.#second, Math.floor(readingMs / 1000));
    return { ...recording, stage: this.#takeStage(readingMs >= this.#stageEndMs, recording.messages.answered) };
  }

  /** @param {number} readingMs */
  noteWindowStart(readingMs) {
    this.#windowStartMs = readingMs;
  }

  /** @param {number} atMs */
  noteWindowCut(atMs) {
    this.#windowCutMs = Math.min(this.#windowCutMs, this.#clock.read(atMs));
  }

  noteHeld() {
    this.#heldCount = this.#counter.connections.openCount;
  }

  /** @param {number} atMs */
  noteEnd(atMs) {
    this.#endMs ??= this.#clock.read(atMs);
  }

  /** @param {import('../results/schema.js').WorkerUse | undefined} use */
  finish(use) {
    const { durationMs } = this.#plan;
    const endMs = this.#endMs ?? this.#clock.read(nowMs());
    const recording = this.#take(nowMs(), endMs);
    const startMs = this.#windowStartMs ?? 0;
    const { lastMessageMs } = this.#counter;
    const isTimed = durationMs !== null && this.#windowStartMs !== null;
    const windowEndMs = Math.max(
      startMs,
      isTimed ? Math.min(startMs + durationMs, this.#windowCutMs, endMs) : lastMessageMs,
    );
    this.#recordings.push({
      ...recording,
      open: recording.open && { ...recording.open, heldCount: this.#heldCount },
      tally: this.#plan.script?.hasDeliveries ? this.#counter.deliveries.lastTally : null,
      events: this.#counter.events.tallies,
      workers: use ? [use] : [],
      spans: this.#counter.finishSpans(),
      window: {
        startMs: thousandths(startMs),
        elapsedMs: thousandths(windowEndMs - startMs),
        drainMs: thousandths(Math.max(0, lastMessageMs - windowEndMs)),
      },
    });
  }

  takeRecordings() {
    return this.#recordings.splice(0);
  }
}
