import { thousandths } from '../base/numbers.js';

/**
 * @typedef {object} Turn A stretch of load, on this process's clock.
 * @property {number} startMs
 * @property {number} startReadingMs The trial's own time at that moment.
 * @property {number} measureFromMs The end of the warm-up.
 * @property {number | null} windowEndMs Set under --duration.
 * @property {number | null} [plannedEndMs] Set where it is one of several.
 */

/**
 * Counts what happens together with the time in which it happens, so that the two make a rate.
 *
 * That time starts when the first answer could be expected: a steady delay lowers no rate. It ends a step of the
 * schedule after the last event, and is never shorter than the schedule: three messages at two a second take 1.5 s,
 * even if their replies come all at once.
 */
export class RateMeter {
  #count = 0;
  #inWindowCount = 0;
  #fromReadingMs = Number.NaN;
  #activeMs = 0;
  #plannedMs = 0;
  #stepMs;
  /** @type {Turn | null} */
  #turn = null;
  #measureFromMs = Number.POSITIVE_INFINITY;
  #windowEndMs = Number.NEGATIVE_INFINITY;
  /** How late the turn's first event was. */
  #lagMs = Number.NaN;
  #lastAtMs = Number.NaN;
  #lastDueMs = Number.NEGATIVE_INFINITY;
  #drainedAtMs = Number.NEGATIVE_INFINITY;

  /** @param {number} stepMs From one event to the next on the schedule; 0 where there is none. */
  constructor(stepMs) {
    this.#stepMs = stepMs;
  }

  /** @param {Turn} turn */
  beginTurn(turn) {
    this.#endTurn();
    this.#turn = turn;
    this.#measureFromMs = Math.max(turn.startMs, turn.measureFromMs);
    this.#windowEndMs = turn.windowEndMs ?? Number.NEGATIVE_INFINITY;
    this.#lagMs = this.#lastAtMs = Number.NaN;
    this.#lastDueMs = this.#drainedAtMs = Number.NEGATIVE_INFINITY;
  }

  /**
   * @param {number} count
   * @param {number} dueAtMs The same as `atMs`, where there is no schedule.
   * @param {number} atMs
   */
  note(count, dueAtMs, atMs) {
    if (Number.isNaN(this.#lagMs)) this.#lagMs = atMs - dueAtMs;
    if (atMs < this.#measureFromMs) return;
    this.#count += count;
    if (atMs <= this.#windowEndMs) this.#inWindowCount += count;
    this.#lastAtMs = atMs;
    this.#lastDueMs = Math.max(this.#lastDueMs, dueAtMs);
  }

  /**
   * What was counted as it left here was still in the buffers, and took the server this much longer to read.
   * @param {number} backlogMs
   * @param {number} readAtMs
   */
  noteBacklog(backlogMs, readAtMs) {
    if (Number.isNaN(this.#lastAtMs)) return;
    this.#drainedAtMs = Math.max(this.#drainedAtMs, Math.min(readAtMs, this.#lastAtMs + backlogMs));
  }

  #endTurn() {
    if (this.#turn === null) return;
    const { startMs, startReadingMs, windowEndMs, plannedEndMs } = this.#turn;
    this.#turn = null;
    const endMs = windowEndMs ?? plannedEndMs ?? this.#lastDueMs + this.#stepMs;
    const hasEvents = !Number.isNaN(this.#lastAtMs);
    if (!hasEvents && endMs <= this.#measureFromMs) return;
    const expectedMs = Math.min(this.#lastAtMs, Math.max(this.#measureFromMs, startMs + this.#lagMs));
    const fromMs = hasEvents ? expectedMs : this.#measureFromMs;
    if (Number.isNaN(this.#fromReadingMs)) this.#fromReadingMs = startReadingMs + fromMs - startMs;
    this.#plannedMs += Math.max(0, endMs - this.#measureFromMs);
    if (hasEvents) this.#activeMs += Math.max(this.#lastAtMs, this.#drainedAtMs) - fromMs;
  }

  /** @returns {import('./schema.js').Span | undefined} */
  finish() {
    this.#endTurn();
    if (this.#count === 0) return undefined;
    return {
      count: this.#count,
      // With a backlog, how many the server had read by the window's end is not known.
      inWindow: this.#drainedAtMs > Number.NEGATIVE_INFINITY ? 0 : this.#inWindowCount,
      fromMs: thousandths(this.#fromReadingMs),
      toMs: thousandths(this.#fromReadingMs + Math.max(this.#activeMs + this.#stepMs, this.#plannedMs)),
    };
  }
}
