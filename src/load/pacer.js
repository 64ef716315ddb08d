import { nowMs } from '../base/clock.js';
import { messageDueMs } from '../plan/schedule.js';
import { shareOf } from '../plan/split.js';

/** @import { Exchange } from './exchange.js' */

/** A reply that arrives during a burst waits for its end, so bursts stay short. */
const BURST = 32;

/** Open-loop sending: follows an absolute schedule, whatever the server does. */
export class Pacer {
  /** When a connection last became free after none was. Waiting for the server's handshake is not our lateness. */
  unblockedAtMs = 0.5;
  /** @type {Exchange[]} In the order of their turns, from `#next` on. */
  #queue = [];
  #next = 0;
  #slot = 0;
  #startMs = 0.5;
  #isStarved = false;
  #isAwake = false;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /** @param {import('./target-run.js').TargetRun} run */
  constructor(run) {
    this.run = run;
  }

  /**
   * Starts a schedule for connections that are open already.
   * @param {number} startMs
   */
  beginAt(startMs) {
    this.#startMs = startMs;
  }

  /** @param {Exchange} exchange @param {number} atMs */
  join(exchange, atMs) {
    const { plan, part, startsTogether } = this.run;
    if (this.#isStarved) this.unblockedAtMs = atMs;
    this.#isStarved = false;
    if (startsTogether) {
      const own = shareOf(exchange.connection.number, part);
      exchange.dueAtMs = this.#startMs + messageDueMs(plan, part, own);
      this.#queue.push(exchange);
    } else {
      exchange.dueAtMs = atMs;
      this.#send(exchange, atMs, atMs);
    }
    if (this.#isAwake) return;
    this.#isAwake = true;
    setImmediate(this.#tick);
  }

  /** @param {Exchange} exchange @param {number} atMs @param {number} dueAtMs */
  #send(exchange, atMs, dueAtMs) {
    exchange.outbox.send(1, atMs, dueAtMs);
    exchange.dueAtMs += this.run.plan.intervalMs ?? 0;
    if (exchange.hasMoreToSend) this.#queue.push(exchange);
    else exchange.connection.advance(atMs);
  }

  #tick = () => {
    const { plan, part, sendUntilMs, giveUpSendingAtMs } = this.run;
    if (this.#next > 1024 && 2 * this.#next > this.#queue.length) {
      this.#queue = this.#queue.slice(this.#next);
      this.#next = 0;
    }
    for (let sentCount = 0; sentCount < BURST; ) {
      const exchange = this.#queue[this.#next];
      if (exchange === undefined) {
        this.#isAwake = false;
        this.#isStarved = plan.messagesPerSecond !== null;
        return;
      }
      if (!exchange.connection.isSending || !exchange.hasMoreToSend) {
        this.#next++;
        continue;
      }
      // Under --rate the turn of a lost connection goes to the next, so that the total holds.
      const dueAtMs =
        plan.messagesPerSecond === null ? exchange.dueAtMs : this.#startMs + messageDueMs(plan, part, this.#slot);
      const atMs = nowMs();
      // The margin keeps rounding from letting in the message that is due just as the window ends.
      if (dueAtMs > sendUntilMs - 1e-6 || atMs > giveUpSendingAtMs) return this.#endSchedule(atMs);
      if (dueAtMs > atMs) {
        this.#timer = setTimeout(this.#tick, Math.min(dueAtMs - atMs, 60_000));
        return;
      }
      this.#next++;
      this.#slot++;
      sentCount++;
      this.#send(exchange, atMs, dueAtMs);
    }
    setImmediate(this.#tick);
  };

  /** @param {number} atMs */
  #endSchedule(atMs) {
    for (const exchange of this.#queue.slice(this.#next)) {
      exchange.stopSending();
      exchange.connection.advance(atMs);
    }
    this.cancel();
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#queue = [];
    this.#next = 0;
  }
}
