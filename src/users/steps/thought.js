/** @import { Next } from '../../plan/step-kinds.js' */
/** @import { Pause } from '../kind.js' */
/** @typedef {{ onThought(atMs: number): boolean }} Thinker Returns whether to go on. */

/**
 * A step that waits for a moment.
 * @implements {Pause}
 */
export class Thought {
  /** @type {Thinker | null} */
  #pass;
  /** @type {Next | null} */
  #then;

  /**
   * @param {Thinker} pass
   * @param {Next} then
   */
  constructor(pass, then) {
    this.#pass = pass;
    this.#then = then;
  }

  /** @param {number} atMs */
  end(atMs) {
    if (this.#pass?.onThought(atMs)) this.#then?.resume();
  }

  /** It stays queued until its time, and must not keep its user in memory. */
  callOff() {
    this.#pass = this.#then = null;
  }
}
