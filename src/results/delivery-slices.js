// Tells the deliveries that a drill's drops can have cut off from those that went missing while everybody was there.
import { addCounts, sumOf } from '../base/numbers.js';

/** @import { Deliveries, Slices } from './schema.js' */

/** The window is cut into this many, so memory does not grow with the run. */
const SLICE_COUNT = 32;

/**
 * @param {Slices} slices
 * @param {number | string} number
 */
function sliceIn({ byNumber }, number) {
  byNumber[number] ??= { received: 0, byMembers: 0, published: {} };
  return byNumber[number];
}

/**
 * @param {Slices | null} total Is changed.
 * @param {Slices} more
 */
export function addSlices(total, { sliceMs, absences, byNumber }) {
  const sum = total ?? { sliceMs, absences: [], byNumber: {} };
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
 * How many are missing of those that were published in slices that no absence touches.
 * @param {Slices} slices
 * @param {Deliveries['topics']} topics
 */
export const missingWithAllThere = ({ sliceMs, absences, byNumber }, topics) =>
  sumOf(Object.entries(byNumber), ([number, { received, byMembers, published }]) => {
    const startMs = Number(number) * sliceMs;
    if (absences.some(({ fromMs, toMs }) => fromMs < startMs + sliceMs && toMs >= startMs)) return 0;
    const owedCount = sumOf(Object.entries(published), ([key, count]) => topics[key].members * count) - byMembers;
    return Math.max(0, owedCount - received);
  });

/** Counts one worker's deliveries by when they were published. Stamps of the warm-up have no time, and no slice. */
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
    this.slices = { sliceMs: durationMs / SLICE_COUNT, absences: [], byNumber: {} };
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
    if (sentAtUs === 0) return;
    const slice = this.#sliceAt(sentAtUs);
    slice.published[key] = (slice.published[key] ?? 0) + 1;
    if (isByMember) slice.byMembers++;
  }

  /** @param {number} sentAtUs */
  countReceived(sentAtUs) {
    if (sentAtUs > 0) this.#sliceAt(sentAtUs).received++;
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
