import { maxOf, shuffled } from '../base/numbers.js';

/** @import { TurnEnd } from '../load/load-group.js' */

/**
 * @typedef {object} TurnTaking
 * @property {number[]} targets
 * @property {number} warmupMs
 * @property {number} scheduleMs With the warm-up.
 * @property {number} stepMs From one message or connection to the next.
 * @property {(target: number, fromMs: number, toMs: number | null) => Promise<TurnEnd>} play Gives one target a part
 *   of the schedule, or with null the rest.
 * @property {() => Promise<unknown>} onWindowBegin
 * @property {() => boolean} isStopped
 */

/** A shared machine's speed wanders within tenths of a second. Turns this short let every target see all of it. */
const SHORTEST_TURN_MS = 25;
/** A turn is this many steps of the schedule at the least, and this many times the rest that its end gives a target. */
const TURN_FACTOR = 10;
/** Answers that grow later by this share of a turn are queueing. */
const QUEUEING_SHARE = 0.02;
/** After this many such turns in a row, each is `STRETCH` times the last; after two more, the rest is one. */
const SUSPECT_TURNS = 4;
const STRETCH = 4;

/** How long one target needs its turns to be. */
class TurnLength {
  #leastWaitMs = Number.POSITIVE_INFINITY;
  #turnCount = 0;
  #queueingTurns = 0;
  #hasStalled = false;

  /**
   * @param {TurnEnd} end
   * @param {number} lengthMs
   */
  note({ waitMs, growthMs, isDrained }, lengthMs) {
    this.#turnCount++;
    // The least is the target's distance; a noisy machine only adds to it.
    this.#leastWaitMs = Math.min(this.#leastWaitMs, waitMs);
    this.#queueingTurns = growthMs > QUEUEING_SHARE * lengthMs ? this.#queueingTurns + 1 : 0;
    this.#hasStalled ||= !isDrained;
  }

  /** @param {number} shortestMs */
  nextMs(shortestMs) {
    const stretches = Math.max(0, this.#queueingTurns - SUSPECT_TURNS + 1);
    if (this.#hasStalled || stretches > 2) return Number.POSITIVE_INFINITY;
    const forDistanceMs = this.#turnCount < SUSPECT_TURNS ? 0 : TURN_FACTOR * this.#leastWaitMs;
    return Math.max(shortestMs * STRETCH ** stretches, forDistanceMs);
  }
}

/**
 * Moves the load between targets in short turns, in a new order each time round.
 *
 * Between its turns a target catches up, which would hide that it is overloaded. So turns grow while one falls behind
 * in each of them, until the rest comes in one piece and its backlog shows as it would under steady load.
 * @param {TurnTaking} taking
 * @returns {Promise<number>} How many turns each target had.
 */
export async function takeTurns({ targets, warmupMs, scheduleMs, stepMs, play, onWindowBegin, isStopped }) {
  const shortestMs = Math.max(SHORTEST_TURN_MS, TURN_FACTOR * stepMs);
  const newLengths = () => new Map(targets.map((target) => [target, new TurnLength()]));
  let lengths = newLengths();
  let turnCount = 0;
  for (let fromMs = 0; fromMs < scheduleMs && !isStopped(); turnCount++) {
    if (fromMs === warmupMs) {
      // A target that was slow while it was cold starts afresh.
      lengths = newLengths();
      await onWindowBegin();
    }
    const lengthMs = maxOf(lengths.values(), (length) => length.nextMs(shortestMs));
    const endMs = fromMs < warmupMs ? warmupMs : scheduleMs;
    const toMs = fromMs + 1.5 * lengthMs > endMs ? endMs : fromMs + lengthMs;
    for (const target of shuffled(targets))
      lengths.get(target)?.note(await play(target, fromMs, toMs === scheduleMs ? null : toMs), toMs - fromMs);
    fromMs = toMs;
  }
  return turnCount;
}
