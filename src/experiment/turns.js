import { maxOf, shuffled } from '../base/numbers.js';

/**
 * @typedef {object} TurnTaking
 * @property {number[]} targets
 * @property {number} warmupMs
 * @property {number} scheduleMs With the warm-up.
 * @property {(target: number, fromMs: number, toMs: number | null) => Promise<number>} play Gives one target a part of
 *   the schedule, or with null the rest. Resolves to how long after its end the target was through with it.
 * @property {() => Promise<unknown>} onWindowBegin
 * @property {() => boolean} isStopped
 */

/** A shared machine's speed wanders within tenths of a second. Turns this short let every target see all of it. */
const SHORTEST_TURN_MS = 25;
/** The wait at the end of a turn is a rest that real load would not give, so it must stay a small part of one. */
const TURN_PER_WAIT = 10;

/**
 * Moves the load between targets in short turns, in a new order each time round.
 *
 * Turns grow for a target that is slow to finish them. One that falls behind by a tenth makes them grow without end,
 * so that its backlog builds up and shows, as it would under steady load.
 * @param {TurnTaking} taking
 * @returns {Promise<number>} How many turns each target had.
 */
export async function takeTurns({ targets, warmupMs, scheduleMs, play, onWindowBegin, isStopped }) {
  const lastWaitsMs = new Map(targets.map((target) => [target, [0, 0]]));
  let turnCount = 0;
  for (let fromMs = 0; fromMs < scheduleMs && !isStopped(); turnCount++) {
    if (fromMs === warmupMs) await onWindowBegin();
    // The lesser of two waits passes over a single hiccup.
    const lengthMs = Math.max(
      SHORTEST_TURN_MS,
      TURN_PER_WAIT * maxOf(lastWaitsMs.values(), (waits) => Math.min(...waits)),
    );
    const endMs = fromMs < warmupMs ? warmupMs : scheduleMs;
    const toMs = fromMs + 1.5 * lengthMs > endMs ? endMs : fromMs + lengthMs;
    for (const target of shuffled(targets)) {
      const waitMs = await play(target, fromMs, toMs === scheduleMs ? null : toMs);
      lastWaitsMs.set(target, [waitMs, lastWaitsMs.get(target)?.[0] ?? 0]);
    }
    fromMs = toMs;
  }
  return turnCount;
}
