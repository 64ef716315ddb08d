import { sumOf } from '../../base/numbers.js';
import { asText } from './patterns.js';

/** @import { Failure } from '../../base/errors.js' */

/**
 * @typedef {object} Waiter A step that waits for a message.
 * @property {object} pass
 * @property {string} name
 * @property {number} beganAtMs
 * @property {(message: unknown) => boolean} isFor Whether it waits for this pushed one.
 * @property {boolean} readsReply
 * @property {Waiter | null} behind The next request with the same id.
 * @property {(message: unknown, isError: boolean, atMs: number) => void} take
 * @property {(failure: Failure) => void} fail
 */

/**
 * @typedef {object} Push
 * @property {unknown} message
 * @property {number} atMs
 * @property {number} chars
 * @property {boolean} isUnclaimed It could have been the reply to a request.
 */

/** Pushed messages that are kept for a `wait` that has yet to begin. */
const MOST_KEPT_PUSHES = 32;
/** Of those before the latest. */
const MOST_KEPT_CHARS = 2 ** 20;
const NO_PUSH = { code: 'wait-timeout', detail: 'no message that matches came within --timeout' };

/** Pairs one connection's pushed messages with the steps that wait for them, whichever comes first. */
export class Inbox {
  /** @type {Waiter[] | null} */
  #waits = null;
  /** @type {Push[] | null} */
  #pushes;
  /** How many of those came after the last that a wait took. */
  #untakenCount = 0;
  /** @type {Waiter[] | null} */
  #givenUp = null;
  #user;
  #counter;

  /**
   * @param {import('../kind.js').Actor} user
   * @param {import('../../results/counter.js').Counter} counter
   * @param {boolean} keepsPushes Whether a step may wait for one.
   */
  constructor(user, counter, keepsPushes) {
    this.#user = user;
    this.#counter = counter;
    this.#pushes = keepsPushes ? [] : null;
  }

  /**
   * @param {Waiter} waiter
   * @param {number} sinceMs Messages that came from then on, and that no other step took, count too.
   */
  wait(waiter, sinceMs) {
    const pushes = this.#pushes ?? [];
    const index = pushes.findIndex(({ message, atMs }) => atMs >= sinceMs && waiter.isFor(message));
    if (index === -1) {
      this.#waits ??= [];
      this.#waits.push(waiter);
      return;
    }
    const [{ message, atMs, isUnclaimed }] = pushes.splice(index, 1);
    this.#untakenCount = Math.min(this.#untakenCount, pushes.length - index);
    if (isUnclaimed) this.#counter.countUnclaimed(-1);
    waiter.take(message, false, Math.max(atMs, waiter.beganAtMs));
  }

  /**
   * Where a message that fits a wait came before it was asked for, another such could pass for the answer.
   * @param {Waiter} waiter
   * @param {number} askedAtMs
   */
  noteSpares(waiter, askedAtMs) {
    if (this.#untakenCount === 0) return;
    const untaken = this.#pushes?.slice(-this.#untakenCount);
    const spare = untaken?.find(({ message, atMs }) => atMs < askedAtMs && waiter.isFor(message));
    if (spare) this.#doubt(waiter, spare.message);
  }

  /**
   * @param {Waiter} waiter
   * @param {unknown} message
   */
  #doubt({ name }, message) {
    this.#counter.countDoubtfulWait(name, () => this.#user.quote(asText(message)));
  }

  /** @param {Waiter[]} waiters An answer may still come, and a later wait could take that for its own. */
  noteGivenUp(waiters) {
    this.#givenUp = waiters;
  }

  /** @param {object} pass */
  waitsOf(pass) {
    return this.#waits?.filter((wait) => wait.pass === pass) ?? [];
  }

  /** @param {Waiter} waiter */
  cancelWait(waiter) {
    this.#waits = this.#waits?.filter((other) => other !== waiter) ?? null;
  }

  /** @param {unknown} message */
  isAwaited(message) {
    return this.#waits?.some((wait) => wait.isFor(message)) ?? false;
  }

  /**
   * Hands a message to the first wait that it fits, or keeps it for a later one.
   * @param {unknown} message
   * @param {number} atMs
   * @param {number} chars
   * @param {boolean} isUnclaimed
   * @returns {boolean} Whether it was kept.
   */
  add(message, atMs, chars, isUnclaimed) {
    const index = this.#waits?.findIndex((wait) => wait.isFor(message)) ?? -1;
    this.#untakenCount = index === -1 ? Math.min(this.#untakenCount + 1, MOST_KEPT_PUSHES) : 0;
    const waiter = index === -1 ? undefined : this.#waits?.splice(index, 1)[0];
    if (this.#givenUp?.some((wait) => wait.isFor(message))) {
      this.#givenUp = null;
      if (waiter) this.#doubt(waiter, message);
    }
    if (waiter) {
      waiter.take(message, false, atMs);
      return false;
    }
    if (isUnclaimed) this.#counter.countUnclaimed(1, () => this.#user.quote(asText(message)));
    const pushes = this.#pushes;
    if (!pushes) return false;
    let keptChars = chars > 0 ? sumOf(pushes, (push) => push.chars) : 0;
    while (pushes.length >= MOST_KEPT_PUSHES || keptChars > MOST_KEPT_CHARS) keptChars -= pushes.shift()?.chars ?? 0;
    pushes.push({ message, atMs, chars, isUnclaimed });
    return true;
  }

  /**
   * Fails the waits that began before then.
   * @param {number} beforeMs
   */
  expire(beforeMs) {
    while (this.#waits?.length && this.#waits[0].beganAtMs < beforeMs)
      this.#waits.shift()?.fail({ ...NO_PUSH, quote: asText(this.#pushes?.at(-1)?.message) });
  }

  /** @returns {Waiter[]} The waits that were left. */
  end() {
    const waits = this.#waits ?? [];
    this.#waits = this.#pushes = null;
    return waits;
  }
}
