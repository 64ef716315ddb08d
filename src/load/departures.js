/** @import { Member } from '../users/kind.js' */

/** The timers of the users that a stage is to take away. */
export class Departures {
  /** @type {Map<Member, unknown>} */
  #timers = new Map();
  #clock;
  #beforeLeaving;

  /**
   * @param {import('./ticker.js').Clock} clock
   * @param {(atMs: number) => void} beforeLeaving
   */
  constructor(clock, beforeLeaving) {
    this.#beforeLeaving = beforeLeaving;
    this.#clock = clock;
  }

  /**
   * @param {Member} user
   * @param {number} delayMs
   */
  add(user, delayMs) {
    const clock = this.#clock;
    const leave = () => {
      this.#beforeLeaving(clock.nowMs());
      user.leave(clock.nowMs());
    };
    this.#timers.set(user, clock.setTimeout(leave, Math.max(0, delayMs)));
  }

  /** @param {Member} user */
  cancel(user) {
    this.#clock.clearTimeout(this.#timers.get(user));
    this.#timers.delete(user);
  }
}
