import { nowMs } from '../base/clock.js';
import { counted, formatCount } from '../base/quantity.js';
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

  /** @param {Result} result @param {number} trialCount @param {boolean} isSaved */
  showPlan({ plan }, trialCount, isSaved) {
    this.#trialCount = trialCount;
    this.#startedAtMs = nowMs();
    if (plan.command !== 'battle') return;
    this.note(
      `Plan: ${counted(trialCount, 'trial')} of ${plan.targets.join(', ')}; ${counted(plan.points.length, 'point')}, ${counted(plan.repeats, 'repeat')}.`,
    );
    if (!isSaved && trialCount > LONG_BATTLE_TRIALS)
      this.note('Nothing is saved without -o; -o result.json saves after every trial.');
  }

  /** @param {string} description */
  startTrial(description) {
    this.#previous = { answered: 0, elapsedMs: 0 };
    if (!description) return;
    const leftMs = ((nowMs() - this.#startedAtMs) / this.#doneCount) * (this.#trialCount - this.#doneCount);
    this.#heading = `[${this.#doneCount + 1}/${this.#trialCount}${this.#doneCount > 0 ? `, ${clock(leftMs)} left` : ''}] ${description}`;
    if (this.#isLive) this.#draw('starting');
    else this.note(this.#heading);
  }

  endTrial() {
    this.#doneCount++;
  }

  /** @param {import('../load/conduct.js').Progress} progress */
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
