import { nowMs } from '../base/clock.js';
import { counted, formatCount, formatTime } from '../base/quantity.js';
import { visible } from '../base/visible.js';

/** @import { Result } from '../results/schema.js' */

const ERASE_LINE = '\r\x1b[K';
const LONG_BATTLE_TRIALS = 12;

/** @param {number} timeMs */
const clock = (timeMs) => `${Math.floor(timeMs / 60_000)}:${String(Math.floor(timeMs / 1000) % 60).padStart(2, '0')}`;

/** Tells on standard error how a run is going: a live line on a terminal, and a line for each trial in a log. */
export class ProgressDisplay {
  #isLive = Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  #startedAtMs = nowMs();
  #trialCount = 1;
  /** @type {number | null} Set where time, and not a count of trials, ends the run. */
  #timeLimitMs = null;
  #doneCount = 0;
  #heading = '';
  #previous = { answered: 0, elapsedMs: 0 };

  /** @param {string} text */
  note(text) {
    this.clear();
    process.stderr.write(`${visible(text)}\n`);
  }

  clear() {
    if (this.#isLive) process.stderr.write(ERASE_LINE);
  }

  /**
   * @param {Result} result
   * @param {{ trialCount: number } | { timeLimitMs: number }} extent
   * @param {boolean} isSaved
   */
  showPlan({ plan }, extent, isSaved) {
    this.#trialCount = 'trialCount' in extent ? extent.trialCount : Number.POSITIVE_INFINITY;
    this.#timeLimitMs = 'timeLimitMs' in extent ? extent.timeLimitMs : null;
    this.#startedAtMs = nowMs();
    if (plan.command !== 'battle') return;
    const what = `${plan.targets.join(', ')}; ${counted(plan.points.length, 'point')}`;
    if (this.#timeLimitMs !== null)
      return this.note(`Plan: ${what}, and rounds until all is decided, for ${formatTime(this.#timeLimitMs)} at most.`);
    this.note(`Plan: ${counted(this.#trialCount, 'trial')} of ${what}, ${counted(plan.repeats, 'round')}.`);
    if (!isSaved && this.#trialCount > LONG_BATTLE_TRIALS)
      this.note('Nothing is saved without -o; -o result.json saves after every trial.');
  }

  /** @param {string} description */
  startTrial(description) {
    this.#previous = { answered: 0, elapsedMs: 0 };
    if (!description) return;
    this.#heading = `[${this.#position()}] ${description}`;
    if (this.#isLive) this.#draw('starting');
    else this.note(this.#heading);
  }

  #position() {
    const spentMs = nowMs() - this.#startedAtMs;
    if (this.#timeLimitMs !== null) return `${clock(spentMs)} of ${clock(this.#timeLimitMs)}`;
    const doneCount = Math.min(this.#doneCount, this.#trialCount - 1);
    const left = doneCount > 0 ? `, ${clock((spentMs / doneCount) * (this.#trialCount - doneCount))} left` : '';
    return `${doneCount + 1}/${this.#trialCount}${left}`;
  }

  /**
   * @param {number} doneCount
   * @returns {boolean} Whether those were the last.
   */
  endTrials(doneCount) {
    this.#doneCount = doneCount;
    return doneCount === this.#trialCount;
  }

  /** @param {import('../experiment/drive.js').Progress} progress */
  update({ phase, elapsedMs, counts: { open, opened, failed, answered } }) {
    if (!this.#isLive) return;
    if (phase === 'waiting') return this.#draw(`starts in ${clock(-elapsedMs)}`);
    const rate = (1000 * (answered - this.#previous.answered)) / (elapsedMs - this.#previous.elapsedMs);
    this.#previous = { answered, elapsedMs };
    const parts = [
      opened > 0 && `${formatCount(opened)} opened`,
      open > 0 && `${formatCount(open)} open`,
      failed > 0 && `${formatCount(failed)} failed`,
      answered > 0 && `${formatCount(answered)} replies (${formatCount(Math.max(0, rate))}/s)`,
    ];
    this.#draw([`${clock(elapsedMs)} ${phase}`, ...parts.filter(Boolean)].join(', '));
  }

  /** @param {string} status */
  #draw(status) {
    const line = visible([this.#heading, status].filter(Boolean).join(': '));
    process.stderr.write(ERASE_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  }
}
