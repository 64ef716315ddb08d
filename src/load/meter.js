import { performance } from 'node:perf_hooks';
import { nowMs } from '../base/clock.js';
import { thousandths } from '../base/numbers.js';
import { SATURATED_SHARE } from '../results/metrics.js';

const SLICE_MS = 100;

/** CPU time of this process so far. */
export function ownCpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const read = () => ({ atMs: nowMs(), cpuMs: ownCpuMs(), busyMs: performance.eventLoopUtilization().active });

/** Watches whether this worker keeps up. */
export class Meter {
  #last = read();
  #windowFrom = this.#last;
  /** @type {ReturnType<typeof read> | null} */
  #windowTo = null;
  #saturatedMs = 0;
  #saturatedOpeningMs = 0;
  #longestStallMs = 0;
  #hasWindowBegun = false;
  #isWatching = true;
  #timer = setInterval(() => this.#slice(), SLICE_MS);

  #slice() {
    const now = read();
    if (!this.#isWatching) return now;
    const sliceMs = now.atMs - this.#last.atMs;
    if (now.busyMs - this.#last.busyMs > SATURATED_SHARE * sliceMs) this.#saturatedMs += sliceMs;
    this.#longestStallMs = Math.max(this.#longestStallMs, sliceMs - SLICE_MS);
    this.#last = now;
    return now;
  }

  endOpening() {
    this.#slice();
    this.#saturatedOpeningMs = this.#saturatedMs;
  }

  beginWindow() {
    if (this.#hasWindowBegun || this.#windowTo) return;
    this.#hasWindowBegun = true;
    this.#windowFrom = this.#slice();
    this.#saturatedMs = 0;
  }

  /** Nothing is timed any more, so being busy, as with closing every connection at once, spoils nothing. */
  stopWatching() {
    clearInterval(this.#timer);
    this.#slice();
    this.#isWatching = false;
  }

  endWindow() {
    this.stopWatching();
    this.#windowTo ??= read();
    return this.#windowTo;
  }

  /** @returns {import('../results/schema.js').WorkerUse} */
  finish() {
    const to = this.endWindow();
    const from = this.#windowFrom;
    return {
      elapsedMs: thousandths(to.atMs - from.atMs),
      cpuMs: thousandths(to.cpuMs - from.cpuMs),
      busyMs: thousandths(to.busyMs - from.busyMs),
      saturatedMs: Math.round(this.#saturatedMs),
      saturatedOpeningMs: Math.round(this.#saturatedOpeningMs),
      longestStallMs: Math.round(this.#longestStallMs),
    };
  }
}
