import { messageDueMs, startsTogether } from '../plan/schedule.js';
import { shareOf } from '../plan/split.js';

/** @import { Member } from '../users/kind.js' */
/** @import { Task } from './ticker.js' */
/** @typedef {{ user: Pick<Member, 'number' | 'hasMoreToSend' | 'sendPlanned' | 'stopSending'>, dueMs: number }} Place */

/** Keeps rounding from letting in the message that is due just as a stretch ends. */
const MARGIN_MS = 1e-6;

/**
 * Open-loop sending: follows an absolute schedule, whatever the server does.
 * @implements {Task}
 */
export class Pacer {
  /** A reply that arrives during a burst waits for its end, so bursts stay short. */
  burst = 32;
  /** @type {Place[]} In the order in which they send, from `#next` on. */
  #queue = [];
  #next = 0;
  #sentCount = 0;
  #zeroAtMs = Number.POSITIVE_INFINITY;
  #untilMs = 0;
  #isLast = false;
  #plan;
  #part;
  #firstNumber;
  #listener;
  /** @type {(place: Place) => number} */
  #dueMsOf;

  /**
   * @param {Pick<import('./worker-job.js').WorkerJob, 'plan' | 'part'> & { firstNumber?: number }} job
   * @param {{ wake(): void, onUnstarved(atMs: number): void, isOvertime(atMs: number): boolean }} listener
   */
  constructor({ plan, part, firstNumber = 0 }, listener) {
    this.#plan = plan;
    this.#part = part;
    this.#firstNumber = firstNumber;
    this.#listener = listener;
    // Under --rate the place of a lost connection goes to the next, so that the total holds.
    this.#dueMsOf =
      plan.messagesPerSecond === null ? ({ dueMs }) => dueMs : () => messageDueMs(plan, part, this.#sentCount);
  }

  /**
   * Whether a user is one of those that it paces.
   * @param {number} number
   */
  paces(number) {
    return number >= this.#firstNumber && number < this.#firstNumber + this.#plan.amount;
  }

  /** Whether every message of the schedule so far has been sent. */
  get hasCaughtUp() {
    return this.dueAtMs() === Number.POSITIVE_INFINITY;
  }

  /**
   * Plays the schedule, up to some time on it.
   * @param {number} zeroAtMs When the schedule began, had it never paused.
   * @param {number} untilMs
   * @param {boolean} isLast The users then stop sending.
   */
  play(zeroAtMs, untilMs, isLast) {
    this.#zeroAtMs = zeroAtMs;
    this.#untilMs = untilMs - MARGIN_MS;
    this.#isLast = isLast;
    this.#listener.wake();
  }

  /**
   * @param {Place['user']} user
   * @param {number} atMs
   * @param {boolean} [isBack] It had been dropped.
   */
  join(user, atMs, isBack = false) {
    const plan = this.#plan;
    const scheduleMs = atMs - this.#zeroAtMs;
    const comesAndGoes = isBack || plan.stages.length > 0;
    if (comesAndGoes && scheduleMs > this.#untilMs) return user.stopSending(atMs);
    if (plan.messagesPerSecond !== null && this.#nextPlace() === undefined) {
      // What was due while nobody was there would all go to this one user.
      while (comesAndGoes && messageDueMs(plan, this.#part, this.#sentCount) < scheduleMs) this.#sentCount++;
      if (this.#sentCount > 0) this.#listener.onUnstarved(atMs);
    }
    if (plan.messagesPerSecond !== null || (startsTogether(plan) && !isBack))
      this.#queue.push({
        user,
        dueMs: messageDueMs(plan, this.#part, shareOf(user.number - this.#firstNumber, this.#part)),
      });
    else this.#send({ user, dueMs: scheduleMs }, atMs, atMs);
    this.#listener.wake();
  }

  /** @returns {Place | undefined} */
  #nextPlace() {
    if (this.#next > 1024 && 2 * this.#next > this.#queue.length) {
      this.#queue = this.#queue.slice(this.#next);
      this.#next = 0;
    }
    for (; this.#next < this.#queue.length; this.#next++) {
      const place = this.#queue[this.#next];
      const { user } = place;
      if (user.hasMoreToSend) return place;
    }
    return undefined;
  }

  dueAtMs() {
    const place = this.#nextPlace();
    if (place === undefined) return Number.POSITIVE_INFINITY;
    const dueMs = this.#dueMsOf(place);
    if (dueMs <= this.#untilMs) return this.#zeroAtMs + dueMs;
    return this.#isLast ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  }

  /** @param {number} atMs */
  act(atMs) {
    const place = this.#queue[this.#next];
    const dueMs = this.#dueMsOf(place);
    if (dueMs > this.#untilMs || this.#listener.isOvertime(atMs)) {
      for (const { user } of this.#queue.splice(0).slice(this.#next)) user.stopSending(atMs);
      this.#next = 0;
      return;
    }
    this.#next++;
    this.#send(place, atMs, this.#zeroAtMs + dueMs);
  }

  /**
   * @param {Place} place
   * @param {number} atMs
   * @param {number} plannedAtMs
   */
  #send(place, atMs, plannedAtMs) {
    const { user } = place;
    this.#sentCount++;
    user.sendPlanned(atMs, plannedAtMs);
    place.dueMs += this.#plan.intervalMs ?? 0;
    if (user.hasMoreToSend) this.#queue.push(place);
    else user.stopSending(atMs);
  }
}
