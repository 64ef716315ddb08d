/** @import { Next } from '../../plan/step-kinds.js' */
/** @import { Pause } from '../kind.js' */
/** @typedef {{ onThought(thought: Thought, atMs: number): boolean }} Thinker Returns whether to go on. */

/**
 * A step that waits for a moment.
 * @implements {Pause}
 */
export class Thought {
  /** @type {Thinker | null} */
  #pass;
  /** @type {Next | null} */
  #next;

  /**
   * @param {Thinker} pass
   * @param {Next} next
   */
  constructor(pass, next) {
    this.#pass = pass;
    this.#next = next;
  }

  /** @param {number} atMs */
  end(atMs) {
    if (this.#pass?.onThought(this, atMs)) this.#next?.resume();
  }

  /** It stays queued until its time, and must not keep its user in memory. */
  callOff() {
    this.#pass = this.#next = null;
  }
}
