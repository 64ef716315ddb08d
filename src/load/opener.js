import { connectionCount, connectionDueMs, mostOpen, opensOnSchedule } from '../plan/schedule.js';
import { shareOf } from '../plan/split.js';

/** @import { Task } from './ticker.js' */

/** Under a cap on handshakes, a silent server would cost one timeout for every few connections. */
const LEAST_SILENCE_MS = 15_000;

/**
 * Decides when each connection starts: by --connect-rate or --stage, under -C, --max-open and the open-file limit.
 * @implements {Task}
 */
export class Opener {
  /** Node connects a tick after it is asked to, so a long burst would add itself to every handshake time. */
  burst = 8;
  /** Started, and not yet ended. */
  liveCount = 0;
  /** A connection had to wait for a free descriptor. */
  hitFileLimit = false;
  #startedCount = 0;
  #handshakingCount = 0;
  #waitsForSlot = false;
  /** When an unbroken series of handshake timeouts began. */
  #silentSinceMs = Number.POSITIVE_INFINITY;
  #zeroAtMs = Number.POSITIVE_INFINITY;
  #untilMs = 0;
  #mostHandshakes;
  #plan;
  #part;
  #mostSockets;
  #listener;

  /**
   * @param {import('./worker-job.js').WorkerJob} job
   * @param {{ start(own: number, dueAtMs: number): void, wake(): void }} listener
   */
  constructor({ plan, part, socketsPerUrl }, listener) {
    this.#plan = plan;
    this.#part = part;
    this.#mostSockets = socketsPerUrl;
    this.#listener = listener;
    this.#mostHandshakes = Math.max(1, shareOf(plan.concurrent ?? plan.amount, part));
    this.amount = connectionCount(plan, part);
    this.mostOpen = shareOf(mostOpen(plan), part);
  }

  get hasStartedAll() {
    return this.#startedCount >= this.amount;
  }

  /** Whether every connection of the schedule so far has started. */
  get hasCaughtUp() {
    return this.hasStartedAll || connectionDueMs(this.#plan, this.#part, this.#startedCount) >= this.#untilMs;
  }

  /**
   * Plays the schedule, up to some time on it.
   * @param {number} zeroAtMs When the schedule began, had it never paused.
   * @param {number} untilMs
   */
  play(zeroAtMs, untilMs) {
    this.#zeroAtMs = zeroAtMs;
    this.#untilMs = untilMs;
    this.#listener.wake();
  }

  dueAtMs() {
    const isCapped = this.#handshakingCount >= this.#mostHandshakes || this.liveCount >= this.mostOpen;
    this.#waitsForSlot ||= isCapped;
    if (this.#waitsForSlot || this.hasCaughtUp) return Number.POSITIVE_INFINITY;
    return this.#zeroAtMs + connectionDueMs(this.#plan, this.#part, this.#startedCount);
  }

  act() {
    if (this.liveCount >= this.#mostSockets) {
      this.hitFileLimit = this.#waitsForSlot = true;
      return;
    }
    const own = this.#startedCount++;
    this.#handshakingCount++;
    this.liveCount++;
    this.#listener.start(own, this.#zeroAtMs + connectionDueMs(this.#plan, this.#part, own));
  }

  onOpened() {
    this.#silentSinceMs = Number.POSITIVE_INFINITY;
    this.#handshakingCount--;
    this.#onSlotFree();
  }

  /**
   * @param {boolean} hasTimedOut
   * @param {number} atMs
   * @returns {number} How many connections will now not be tried.
   */
  onNotOpened(hasTimedOut, atMs) {
    const { timeoutMs } = this.#plan;
    this.#handshakingCount--;
    this.#silentSinceMs = hasTimedOut ? Math.min(this.#silentSinceMs, atMs) : Number.POSITIVE_INFINITY;
    // A schedule bounds the run by itself, and may be meant to ride an outage out.
    const isHopeless = atMs - this.#silentSinceMs >= Math.max(0.9 * timeoutMs, LEAST_SILENCE_MS);
    return isHopeless && !opensOnSchedule(this.#plan) ? this.cancel() : 0;
  }

  onEnded() {
    this.liveCount--;
    this.#onSlotFree();
  }

  #onSlotFree() {
    if (!this.#waitsForSlot) return;
    this.#waitsForSlot = false;
    this.#listener.wake();
  }

  /** @returns {number} How many had not started. */
  cancel() {
    const leftCount = this.amount - this.#startedCount;
    this.amount = this.#startedCount;
    return leftCount;
  }
}
