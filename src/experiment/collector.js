import { addCounts } from '../base/numbers.js';
import { Recorder } from '../results/recorder.js';
import { SecondDetails } from './second-details.js';

/** @import { Report } from '../load/load-group.js' */
/** @import { Finding, Recording } from '../results/schema.js' */

/**
 * A lost worker takes its last second with it, and leaves messages that were sent and never settled.
 * @param {Recording} recording
 * @returns {Recording}
 */
function withUnsettledLost(recording) {
  const { messages, errors } = recording;
  const count = messages.sent - messages.answered - messages.lost - messages.oneWay;
  if (count === 0) return recording;
  return {
    ...recording,
    messages: { ...messages, lost: messages.lost + count },
    errors: { ...errors, 'generator-lost': count },
  };
}

/** Adds up a load's reports, for each of its targets. */
export class Collector {
  #recorders;
  #details;
  /** @type {Report['findings']} */
  #findings = [];
  #onSecond;

  /**
   * @param {number} targetCount
   * @param {(target: number, second: import('./second-details.js').DetailedSecond) => void} [onSecond]
   */
  constructor(targetCount, onSecond) {
    this.#recorders = Array.from({ length: targetCount }, () => new Recorder());
    this.#details = this.#recorders.map(() => new SecondDetails());
    this.#onSecond = onSecond;
  }

  /**
   * @param {Report} report
   * @returns {Record<'open' | 'opened' | 'failed' | 'sent' | 'answered', number>} The counts so far, of all targets.
   */
  add({ recordings, findings, unreported }) {
    for (const { target, recording } of recordings) {
      this.#recorders[target].add(recording);
      if (this.#onSecond) this.#details[target].add(recording);
    }
    this.#findings.push(...findings);
    this.#closeSeconds(false);
    const counts = { open: 0, opened: 0, failed: 0, sent: 0, answered: 0 };
    for (const more of [unreported, ...this.#recorders.map((recorder) => recorder.peek())]) addCounts(counts, more);
    return counts;
  }

  /** @param {boolean} isOver */
  #closeSeconds(isOver) {
    for (const [target, recorder] of this.#recorders.entries())
      for (const second of recorder.closeSeconds(isOver)) this.#onSecond?.(target, this.#details[target].take(second));
  }

  /**
   * @param {boolean} awaitsReplies
   * @returns {{ recording: Recording, findings: Finding[], eventTallies: Recorder['eventTallies'] }[]}
   */
  finish(awaitsReplies) {
    this.#closeSeconds(true);
    return this.#recorders.map((recorder, index) => {
      const own = this.#findings.filter(({ target = index }) => target === index);
      const findings = own
        .filter(({ code }, i) => own.findIndex((other) => other.code === code) === i)
        .map(({ code, message }) => ({ code, message }));
      const hasLostWorker = findings.some(({ code }) => code === 'generator-lost');
      const recording = recorder.finish();
      return {
        recording: hasLostWorker && awaitsReplies ? withUnsettledLost(recording) : recording,
        findings,
        eventTallies: recorder.eventTallies,
      };
    });
  }
}
