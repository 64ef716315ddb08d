import { shuffled } from '../base/numbers.js';

/**
 * Users that go on once all sockets have been read. Writes that come together wake the server less often, which the
 * writer pays for.
 */
export class Deferred {
  /** @type {{ onIdle(atMs: number): void }[]} */
  #users = [];
  #clock;

  /** @param {import('./ticker.js').Clock} clock */
  constructor(clock) {
    this.#clock = clock;
  }

  /** @param {{ onIdle(atMs: number): void }} user */
  add(user) {
    if (this.#users.push(user) === 1) this.#clock.setImmediate(this.#resume);
  }

  /** A closed loop keeps the order that it starts in, which must not favour a target. */
  shuffle() {
    this.#users = shuffled(this.#users);
  }

  #resume = () => {
    const users = this.#users;
    this.#users = [];
    for (const user of users) user.onIdle(this.#clock.nowMs());
  };
}
