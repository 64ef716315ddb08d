/**
 * @typedef {object} Task Something that acts on a schedule.
 * @property {() => number} dueAtMs Infinity while it has nothing to do; it then calls `wake` when that changes.
 * @property {(atMs: number) => void} act Does one thing.
 * @property {number} burst How many of them may be done before the sockets are read again. Tasks that are due
 *   together each get a part of theirs.
 */

/**
 * @typedef {object} Clock
 * @property {() => number} nowMs
 * @property {(act: () => void, delayMs: number) => any} setTimeout
 * @property {(timer: any) => void} clearTimeout
 * @property {(act: () => void) => unknown} setImmediate
 */

const LONGEST_SLEEP_MS = 60_000;

/** One timer for all of a worker's schedules. */
export class Ticker {
  /** @type {Task[]} */
  #tasks = [];
  /** @type {unknown} */
  #timer;
  #isAwake = false;
  #clock;

  /** @param {Clock} clock */
  constructor(clock) {
    this.#clock = clock;
  }

  /** @param {Task} task */
  add(task) {
    this.#tasks.push(task);
  }

  wake() {
    if (this.#isAwake) return;
    this.#isAwake = true;
    this.#clock.clearTimeout(this.#timer);
    this.#clock.setImmediate(this.#tick);
  }

  stop() {
    this.#tasks = [];
    this.#clock.clearTimeout(this.#timer);
  }

  #tick = () => {
    const tasks = this.#tasks;
    const clock = this.#clock;
    this.#isAwake = true;
    for (let spent = 0; spent < 1;) {
      const spentBefore = spent;
      let atMs = clock.nowMs();
      let nextAtMs = Number.POSITIVE_INFINITY;
      // Whoever goes first pays for waking the server up, so that must not always be the same target.
      const first = Math.floor(Math.random() * tasks.length);
      for (let i = 0; i < tasks.length; i++) {
        const task = tasks[(first + i) % tasks.length];
        const dueAtMs = task.dueAtMs();
        if (dueAtMs > atMs) nextAtMs = Math.min(nextAtMs, dueAtMs);
        else {
          if (spent > spentBefore) atMs = clock.nowMs();
          task.act(atMs);
          spent += 1 / task.burst;
        }
      }
      if (spent > spentBefore) continue;
      this.#isAwake = false;
      if (nextAtMs < Number.POSITIVE_INFINITY)
        this.#timer = clock.setTimeout(this.#tick, Math.min(nextAtMs - atMs, LONGEST_SLEEP_MS));
      return;
    }
    clock.setImmediate(this.#tick);
  };
}
