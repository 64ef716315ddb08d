import { addCounts, maxOf, sumOf, thousandths } from '../base/numbers.js';

/**
 * @typedef {object} EventTally What followed one event, in one worker or in all. Times are on the trial's clock.
 * @property {Record<'dropped' | 'lost' | 'away' | 'back', number>} counts `away` and `back` are of its dropped users.
 * @property {number} lastBackMs
 * @property {Record<string, number>} tries To reconnect, by the tenth of a second.
 */

const TENTH_MS = 100;
/** An event is done in another process, perhaps by another machine's clock, so its drops can seem to come first. */
const EARLY_MS = 20;

/** @returns {EventTally} */
const noTally = () => ({ counts: { dropped: 0, lost: 0, away: 0, back: 0 }, lastBackMs: 0, tries: {} });

/**
 * @param {EventTally[]} totals Are changed.
 * @param {EventTally[]} tallies
 */
export function addEventTallies(totals, tallies) {
  for (const [i, { counts, lastBackMs, tries }] of tallies.entries()) {
    totals[i] ??= noTally();
    addCounts(totals[i].counts, counts);
    addCounts(totals[i].tries, tries);
    totals[i].lastBackMs = Math.max(totals[i].lastBackMs, lastBackMs);
  }
}

/**
 * @param {number} trialMs When the event was done.
 * @param {EventTally} [tally] Of all workers.
 */
export function settleEvent(trialMs, { counts: { dropped, lost, away, back }, lastBackMs, tries } = noTally()) {
  const inSecondFrom = (/** @type {string} */ first) => sumOf(Array(10).keys(), (i) => tries[Number(first) + i] ?? 0);
  const areAllBack = back === away && (away > 0 || dropped === 0);
  return {
    dropped,
    lost,
    recoveryMs: areAllBack ? thousandths(Math.max(0, lastBackMs - trialMs)) : null,
    peakReconnects: maxOf(Object.keys(tries), inSecondFrom),
  };
}

/** Puts one worker's drops and losses down to the latest event before them. */
export class EventCounter {
  /** @type {EventTally[]} */
  tallies = [];
  /** @type {number[]} */
  #timesMs = [];
  #readMs = () => 0;

  /**
   * @param {number[]} timesMs When the events are due.
   * @param {() => number} readMs The trial's clock.
   */
  expect(timesMs, readMs) {
    this.#timesMs = timesMs;
    this.#readMs = readMs;
    this.tallies = timesMs.map(noTally);
  }

  /** @returns {EventTally | undefined} */
  get latest() {
    const readingMs = this.#readMs();
    return this.tallies[this.#timesMs.findLastIndex((timeMs) => timeMs - EARLY_MS <= readingMs)];
  }

  /**
   * @param {'dropped' | 'lost' | 'away'} name
   * @param {number} count
   */
  count(name, count) {
    const { latest } = this;
    if (latest) latest.counts[name] += count;
  }

  /** @param {EventTally | undefined} cause The event that dropped the user. */
  countTry(cause) {
    if (cause) addCounts(cause.tries, { [Math.floor(this.#readMs() / TENTH_MS)]: 1 });
  }

  /** @param {EventTally | undefined} cause */
  countBack(cause) {
    if (!cause) return;
    cause.counts.back++;
    cause.lastBackMs = this.#readMs();
  }
}
