import { nowMs } from '../base/clock.js';
import { counted, formatTime } from '../base/quantity.js';
import { visible } from '../base/visible.js';
import { LiveFigures } from '../watch/live/figures.js';
import { clock, frameLines, logLine } from '../watch/live/lines.js';
import { Screen } from '../watch/live/screen.js';

/** @import { Result } from '../results/schema.js' */

const LONG_BATTLE_TRIALS = 12;
/** Just under a second, as progress comes four times in one. The terminal's drawing takes CPU from a battle too. */
const FRAME_MS = 900;
const LOG_LINE_MS = 10_000;

/** Tells on standard error how a run is going: a live view on a terminal, and plain lines in a log. */
export class ProgressDisplay {
  #screen = process.stderr.isTTY && process.env.TERM !== 'dumb' ? new Screen(process.stderr, () => this.#draw()) : null;
  #startedAtMs = nowMs();
  #shownAtMs = nowMs();
  #trialCount = 1;
  /** @type {number | null} Set where time, and not a count of trials, ends the run. */
  #timeLimitMs = null;
  #doneCount = 0;
  #doneAtMs = 0;
  #description = '';
  /** @type {LiveFigures | null} */
  #figures = null;
  /** @type {(columns: number) => string[]} */
  #scorecard = () => [];

  /** @param {string} text */
  note(text) {
    if (this.#screen) this.#screen.print(`${visible(text)}\n`);
    else process.stderr.write(`${visible(text)}\n`);
  }

  async stop() {
    await this.#screen?.close();
    this.#screen = null;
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
    this.#description = description;
    this.#figures = null;
    this.#shownAtMs = nowMs();
    if (this.#screen) this.#draw();
    else if (description) this.note(this.#heading());
  }

  #heading() {
    return `[${this.#position()}] ${this.#description}`;
  }

  #position() {
    if (this.#timeLimitMs !== null) return `${clock(nowMs() - this.#startedAtMs)} of ${clock(this.#timeLimitMs)}`;
    const doneCount = Math.min(this.#doneCount, this.#trialCount - 1);
    const endMs = this.#startedAtMs + ((this.#doneAtMs - this.#startedAtMs) / doneCount) * this.#trialCount;
    const left = doneCount > 0 ? `, ${clock(Math.max(0, endMs - nowMs()))} left` : '';
    return `${doneCount + 1}/${this.#trialCount}${left}`;
  }

  /**
   * No load runs now, so this is the time for statistics.
   * @param {Result} soFar
   * @returns {Promise<boolean>} Whether those trials were the last.
   */
  async endTrials(soFar) {
    this.#doneCount = soFar.trials.length;
    this.#doneAtMs = nowMs();
    if (this.#doneCount === this.#trialCount) return true;
    if (this.#screen) this.#scorecard = (await import('../watch/live/scorecard.js')).scorecardOf(soFar);
    return false;
  }

  /** @param {import('../experiment/observer.js').TrialProgress} progress */
  update(progress) {
    const isNewPhase = progress.phase !== this.#figures?.progress.phase;
    this.#figures ??= new LiveFigures(progress);
    this.#figures.update(progress);
    const waitedMs = nowMs() - this.#shownAtMs;
    if (this.#screen ? waitedMs < FRAME_MS && !isNewPhase : waitedMs < LOG_LINE_MS) return;
    this.#shownAtMs = this.#screen ? nowMs() : nowMs() - (waitedMs % LOG_LINE_MS);
    if (this.#screen) this.#draw();
    else this.note(logLine(this.#figures));
  }

  #draw() {
    if (!this.#screen) return;
    const { columns, rows } = this.#screen;
    const heading = this.#description ? [this.#heading()] : [];
    const figures = this.#figures ? frameLines(this.#figures, columns) : ['starting'];
    // The scorecard gets the rows that are left, and goes first, where lines that come and go do not move it.
    const scorecard = this.#scorecard(columns).slice(0, Math.max(0, rows - heading.length - figures.length - 1));
    this.#screen.draw([...scorecard, ...(scorecard.length > 0 ? [''] : []), ...heading, ...figures]);
  }
}
