import { nowMs } from '../../base/clock.js';
import { asksForError, asText, matches, valueAt } from './patterns.js';
import { SlowPattern } from './search.js';

/** @import { Failure } from '../../base/errors.js' */
/** @import { Next, StepOptions } from '../../plan/step-kinds.js' */
/** @import { Waiter } from './inbox.js' */
/** @typedef {StepOptions & { needs?: string[][], readsReply?: boolean }} Options `needs` are paths that a reply must have. */

/**
 * @typedef {object} Asker
 * @property {(question: Question, atMs: number) => boolean} onAnswered Returns whether to go on.
 * @property {(question: Question, failure: Failure) => void} onFailed
 */

const SLOW_PATTERN = {
  code: 'pattern-timeout',
  detail: 'a regular expression took over 1 s on a message; anchor it with ^, or use a JSON pattern',
};

/**
 * A step that waits for a message.
 * @implements {Waiter}
 */
export class Question {
  /** @type {Waiter | null} */
  behind = null;
  /** @type {unknown} */
  pattern;
  /** When it was due to be sent, where it counts as a message. */
  plannedAtMs = Number.NaN;
  beganAtMs = nowMs();
  #isPatternSlow = false;
  #expect;
  #needs;
  #next;

  /**
   * @param {Asker} pass
   * @param {string} name
   * @param {Options} options
   * @param {Next} next
   */
  constructor(pass, name, { expect, needs, readsReply = true }, next) {
    this.pass = pass;
    this.#next = next;
    this.name = name;
    this.readsReply = readsReply;
    this.#expect = expect;
    this.#needs = needs;
  }

  /**
   * Where a pattern is too slow to tell, it takes the message, and fails with it.
   * @param {unknown} pattern
   * @param {unknown} message
   */
  #matches(pattern, message) {
    try {
      return matches(pattern, message);
    } catch (error) {
      if (!(error instanceof SlowPattern)) throw error;
      this.#isPatternSlow = true;
      return true;
    }
  }

  /** @type {Waiter['isFor']} */
  isFor(message) {
    return this.#matches(this.pattern, message);
  }

  /** @type {Waiter['take']} */
  take(message, isError, atMs) {
    const failure = this.#faultIn(message, isError);
    if (failure) this.fail({ ...failure, quote: asText(message) });
    else if (this.pass.onAnswered(this, atMs)) this.#next.resume(message);
  }

  /**
   * @param {unknown} message
   * @param {boolean} isError
   */
  #faultIn(message, isError) {
    const expect = this.#expect;
    if (isError && !asksForError(expect)) return { code: 'error-reply', detail: 'the reply was an error' };
    if (expect !== undefined && !this.#matches(expect, message))
      return { code: 'unexpected-reply', detail: 'the reply did not match expect' };
    if (this.#isPatternSlow) return SLOW_PATTERN;
    const lacking = this.#needs?.find((path) => (valueAt(message, path) ?? null) === null);
    return lacking && { code: 'capture-missing', detail: `the reply had no ${lacking.join('.')} to capture` };
  }

  /** @param {Failure} failure */
  fail(failure) {
    this.pass.onFailed(this, failure);
  }
}
