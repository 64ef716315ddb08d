// Tells the deliveries that a drill's drops can have cut off from those that went missing while everybody was there.
import { addCounts, sumOf } from '../base/numbers.js';

/** @import { Deliveries, Slices } from './schema.js' */

/** The window is cut into this many, so memory does not grow with the run. */
const SLICE_COUNT = 32;
/** The slice of the warm-up, whose stamps have no time. */
const WARM_UP = 0;

/**
 * @param {Slices} slices
 * @param {number | string} number
 */
function sliceIn({ byNumber }, number) {
  byNumber[number] ??= { received: 0, byMembers: 0, published: {} };
  return byNumber[number];
}

/**
 * @param {Slices} slices
 * @param {string} key
 * @param {Slices['away'][string]} counts
 */
function addAway({ away }, key, counts) {
  away[key] ??= { drops: 0, published: 0 };
  addCounts(away[key], counts);
}

/**
 * @param {Slices | null} total Is changed.
 * @param {Slices} more
 */
export function addSlices(total, { sliceMs, absences, byNumber, away }) {
  const sum = total ?? { sliceMs, absences: [], byNumber: {}, away: {} };
  for (const key in away) addAway(sum, key, away[key]);
  sum.absences.push(...absences);
  for (const [number, { published, ...counts }] of Object.entries(byNumber)) {
    const slice = sliceIn(sum, number);
    slice.received += counts.received;
    slice.byMembers += counts.byMembers;
    addCounts(slice.published, published);
  }
  return sum;
}

/**
 * How many missing deliveries the drops can explain: those of slices that an absence touches, up to what the dropped
 * users were owed in them, and what they had published.
 * @param {Slices} slices
 * @param {Deliveries['topics']} topics
 */
export function cutOffByDrops({ sliceMs, absences, byNumber, away }, topics) {
  const firstNumber = Math.min(
    ...Object.keys(byNumber)
      .map(Number)
      .filter((number) => number !== WARM_UP),
  );
  const touched = Object.entries(byNumber).flatMap(([key, slice]) => {
    const number = Number(key);
    const endMs = ((number === WARM_UP ? firstNumber : number) + 1) * sliceMs;
    return absences.some(({ fromMs, toMs }) => fromMs < endMs && toMs >= number * sliceMs) ? [slice] : [];
  });
  /** @type {(published: Record<string, number>, members: (key: string) => number) => number} */
  const owedOf = (published, members) => sumOf(Object.entries(published), ([key, count]) => members(key) * count);
  const missingCount = sumOf(touched, ({ received, byMembers, published }) =>
    Math.max(0, owedOf(published, (key) => topics[key].members) - byMembers - received),
  );
  const owedToDropped = sumOf(touched, ({ published }) => owedOf(published, (key) => away[key]?.drops ?? 0));
  const owedByDropped = sumOf(Object.entries(away), ([key, { published }]) => published * (topics[key]?.members ?? 0));
  return Math.min(missingCount, owedToDropped + owedByDropped);
}

/** Counts one worker's deliveries by when they were published. */
export class SliceCounter {
  #timeoutMs;
  #stampClockMs;

  /**
   * @param {number} durationMs
   * @param {number} timeoutMs
   * @param {() => number} stampClockMs
   */
  constructor(durationMs, timeoutMs, stampClockMs) {
    /** @type {Slices} */
    this.slices = { sliceMs: durationMs / SLICE_COUNT, absences: [], byNumber: {}, away: {} };
    this.#timeoutMs = timeoutMs;
    this.#stampClockMs = stampClockMs;
  }

  /** @param {number} sentAtUs */
  #sliceAt(sentAtUs) {
    return sliceIn(this.slices, Math.floor(sentAtUs / 1000 / this.slices.sliceMs));
  }

  /**
   * @param {number} sentAtUs
   * @param {string} key
   * @param {boolean} isByMember
   */
  countPublished(sentAtUs, key, isByMember) {
    const slice = this.#sliceAt(sentAtUs);
    slice.published[key] = (slice.published[key] ?? 0) + 1;
    if (isByMember) slice.byMembers++;
  }

  /** @param {number} sentAtUs */
  countReceived(sentAtUs) {
    this.#sliceAt(sentAtUs).received++;
  }

  /**
   * @param {string} key
   * @param {Slices['away'][string]} counts Of a user who has been dropped.
   */
  countAway(key, counts) {
    addAway(this.slices, key, counts);
  }

  /**
   * A user's absence ends. What was published up to a timeout before it may still have been on its way.
   * @param {number} awayMs
   * @param {boolean} isBack
   */
  noteAbsence(awayMs, isBack) {
    const { absences } = this.slices;
    const atMs = this.#stampClockMs();
    const absence = { fromMs: atMs - awayMs - this.#timeoutMs, toMs: isBack ? atMs : Number.MAX_SAFE_INTEGER };
    for (let last = absences.at(-1); last && last.toMs >= absence.fromMs; last = absences.at(-1)) {
      absence.fromMs = Math.min(absence.fromMs, last.fromMs);
      absence.toMs = Math.max(absence.toMs, last.toMs);
      absences.pop();
    }
    absences.push(absence);
  }
}
