import FlatQueue from 'flatqueue';

/** @import { Pause } from '../users/kind.js' */
/** @import { Task } from './ticker.js' */

/** About as many requests as a core can make. */
const MOST_PER_MS = 50;

/**
 * The pauses of users who think. A timer for each would outlive V8's nursery, and fill the old heap.
 * @implements {Task}
 */
export class Pauses {
  /** Many may end at one moment, and the replies to the first must not wait for the last. */
  burst = 32;
  #actedAtMs = Number.NEGATIVE_INFINITY;
  /** @type {FlatQueue<Pause>} */
  #queue = new FlatQueue();
  #wake;

  /** @param {() => void} wake */
  constructor(wake) {
    this.#wake = wake;
  }

  /**
   * @param {Pause} pause
   * @param {number} untilMs
   */
  add(pause, untilMs) {
    if (untilMs < this.dueAtMs()) this.#wake();
    this.#queue.push(pause, untilMs);
  }

  dueAtMs() {
    return this.#queue.peekValue() ?? Number.POSITIVE_INFINITY;
  }

  /**
   * Makes up for the time that other work has kept it waiting, or busy users would starve those who think.
   * @param {number} atMs
   */
  act(atMs) {
    const waitedMs = atMs - Math.max(this.#actedAtMs, this.dueAtMs());
    this.#actedAtMs = atMs;
    for (let i = 0; i <= MOST_PER_MS * waitedMs && this.dueAtMs() <= atMs; i++) this.#queue.pop()?.end(atMs);
  }
}
