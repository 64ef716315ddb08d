import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../base/clock.js';
import { sumOf } from '../base/numbers.js';

/** @typedef {ReadonlySet<{ checkTimeouts(atMs: number): void }>} Users */

/** Replies wait while users are checked, so it is done in slices. */
const SLICE_USERS = 500;

/** Checks every user's timeouts once a period, spread over that period. */
export class Sweeper {
  #stopping = new AbortController();

  /**
   * @param {Users[]} groups They change as users come and go.
   * @param {number} periodMs
   */
  constructor(groups, periodMs) {
    this.#run(groups, periodMs).catch((error) => {
      if (this.#stopping.signal.aborted) return;
      // As a rejection, it would be blamed on a user's module.
      queueMicrotask(() => {
        throw error;
      });
    });
  }

  stop() {
    this.#stopping.abort();
  }

  /**
   * @param {Users[]} groups
   * @param {number} periodMs
   */
  async #run(groups, periodMs) {
    for (let startMs = nowMs() + periodMs; ; startMs = Math.max(startMs + periodMs, nowMs())) {
      await this.#sleepUntil(startMs);
      const userCount = sumOf(groups, ({ size }) => size);
      let checkedCount = 0;
      for (const users of groups) {
        // Newcomers are added at the end, and could keep it from ever starting over.
        let leftCount = users.size;
        for (const user of users) {
          if (leftCount-- === 0) break;
          user.checkTimeouts(nowMs());
          if (++checkedCount % SLICE_USERS > 0) continue;
          const dueAtMs = startMs + periodMs * Math.min(1, checkedCount / userCount);
          if (dueAtMs > nowMs()) await this.#sleepUntil(dueAtMs);
        }
      }
    }
  }

  /**
   * It then lets the sockets be read, so that a pause of our own does not time out a reply that is here already.
   * @param {number} atMs
   */
  async #sleepUntil(atMs) {
    const { signal } = this.#stopping;
    await sleep(Math.max(0, atMs - nowMs()), undefined, { signal });
    await nextTurn(undefined, { signal });
  }
}
