import FlatQueue from 'flatqueue';

/** @import { Pause } from '../users/kind.js' */
/** @import { Task } from './ticker.js' */

/**
 * The pauses of users who think. A timer for each would outlive V8's nursery, and fill the old heap.
 * @implements {Task}
 */
export class Pauses {
  burst = 8;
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

  /** @param {number} atMs */
  act(atMs) {
    this.#queue.pop()?.end(atMs);
  }
}
