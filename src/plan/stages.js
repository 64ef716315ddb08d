// The number of users over time, as a pure function of --stage.
import { sumOf } from '../base/numbers.js';
import { parseQuantity } from '../base/quantity.js';
import { numberInWhole, shareOf } from './split.js';

/** @import { Part } from './split.js' */

/**
 * @typedef {object} Stage
 * @property {number} startMs
 * @property {number} durationMs
 * @property {number} fromUsers
 * @property {number} users At its end.
 */

export const MOST_STAGES = 100;
const MOST_USERS = 1e7;

/** @param {string} typed */
export function parseStage(typed) {
  const [time, count, ...rest] = typed.split(':').map((word) => word.trim());
  if (!time || !count || rest.length > 0) throw new Error(`"${typed}" must read TIME:USERS, such as 30s:1000`);
  const users = parseQuantity(count, 'count');
  if (!Number.isInteger(users) || users > MOST_USERS)
    throw new Error(`"${count}" is no whole number of users up to ten million`);
  return { durationMs: parseQuantity(time, 'time'), users };
}

/**
 * @param {string[]} typed
 * @returns {Stage[]}
 */
export const planStages = (typed) =>
  typed.map(parseStage).map((stage, i, all) => ({
    ...stage,
    startMs: sumOf(all.slice(0, i), ({ durationMs }) => durationMs),
    fromUsers: all[i - 1]?.users ?? 0,
  }));

/**
 * When a stage moves the number of users between `seat` and the next number. Half a step in, the count is never more
 * than half a user off the straight line.
 * @param {Stage} stage
 * @param {number} seat
 */
const crossingMs = ({ startMs, durationMs, fromUsers, users }, seat) =>
  startMs + (durationMs * (seat + 0.5 - fromUsers)) / (users - fromUsers);

/**
 * @param {Stage} stage
 * @param {Part} part
 */
const arrivalsIn = ({ fromUsers, users }, part) => Math.max(0, shareOf(users, part) - shareOf(fromUsers, part));

/**
 * How many times one of a part's users arrives.
 * @param {Stage[]} stages
 * @param {Part} part
 */
export const arrivalCount = (stages, part) => sumOf(stages, (stage) => arrivalsIn(stage, part));

/**
 * A part's `index`th arrival. With N users, the first N seats are taken, so the last to come is the first to leave.
 * @param {Stage[]} stages
 * @param {Part} part
 * @param {number} index
 * @returns {{ own: number, fromMs: number, untilMs: number }} `own` is its seat among the part's.
 */
export function stayOf(stages, part, index) {
  let left = index;
  for (const [i, stage] of stages.entries()) {
    if (left < arrivalsIn(stage, part)) {
      const own = shareOf(stage.fromUsers, part) + left;
      const seat = numberInWhole(own, part);
      const last = stages.find(({ users }, later) => later > i && users <= seat);
      return {
        own,
        fromMs: crossingMs(stage, seat),
        untilMs: last ? crossingMs(last, seat) : Number.POSITIVE_INFINITY,
      };
    }
    left -= arrivalsIn(stage, part);
  }
  throw new RangeError(`the stages have no arrival ${index}`);
}

/**
 * Which of a part's users takes each of its seats. Roles own runs of numbers, and every stage needs its mix of them.
 * @param {{ firstNumber: number, count: number }[]} roles
 * @param {Part} part
 * @returns {number[]}
 */
export const seatingOf = (roles, part) =>
  roles
    .flatMap(({ firstNumber, count }) => {
      const first = shareOf(firstNumber, part);
      return Array.from({ length: shareOf(firstNumber + count, part) - first }, (_, i) => ({
        own: first + i,
        place: (numberInWhole(first + i, part) - firstNumber + 0.5) / count,
      }));
    })
    .sort((a, b) => a.place - b.place)
    .map(({ own }) => own);
