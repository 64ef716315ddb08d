import { asText } from './patterns.js';

/** @import { Next, StepOptions, UserApi } from '../../plan/step-kinds.js' */
/** @import { Pass } from './pass.js' */

const NO_OPTIONS = {};
const OPTION_NAMES = new Set(['name', 'expect']);
const UNSENT_STAMP = 'the next message after a stamp must carry it, with no think and no other stamp between them';
const AFTER_RETURN = 'it took a step after its function had returned; for a keep-alive, use --heartbeat';

/**
 * A step as a promise, which never settles if its pass ends there.
 * @param {(next: Next) => void} begin
 * @returns {Promise<any>}
 */
export function outcomeOf(begin) {
  const { promise, resolve } = Promise.withResolvers();
  // Outside the promise, so that Promise.allSettled cannot swallow a mistake in the call.
  begin({ resume: resolve });
  return promise;
}

/**
 * Text is a regular expression, as in a test file.
 * @param {unknown} pattern
 */
const patternOf = (pattern) => (typeof pattern === 'string' ? new RegExp(pattern) : pattern);

/**
 * A misspelt `expect` would let every reply pass.
 * @param {StepOptions} options
 */
function checked(options) {
  for (const key in options) if (!OPTION_NAMES.has(key)) throw new Error('the options of a step are name and expect');
  return typeof options.expect === 'string' ? { ...options, expect: patternOf(options.expect) } : options;
}

/**
 * A pass, as a user's module sees it.
 * @implements {UserApi}
 */
export class ModuleUser {
  /** @type {string | null} */
  #unsentStamp = null;
  #pass;

  /** @param {Pass} pass */
  constructor(pass) {
    this.#pass = pass;
    this.data = pass.data;
  }

  /** @param {(next: Next) => void} begin */
  #take(begin) {
    // This may be a timer's callback, where an exception would end the worker.
    if (this.#pass.hasReturned) this.#pass.fault(new Error(AFTER_RETURN));
    return outcomeOf(begin);
  }

  /**
   * A stamp holds the time, and is published by the next message.
   * @param {unknown} [payload]
   */
  #checkCarries(payload) {
    const stamp = this.#unsentStamp;
    if (stamp === null) return;
    if (!(Buffer.isBuffer(payload) ? payload : asText(payload)).includes(stamp)) throw new Error(UNSENT_STAMP);
    this.#unsentStamp = null;
  }

  /** @type {UserApi['request']} */
  request(payload, options = NO_OPTIONS) {
    this.#checkCarries(payload);
    return this.#take((next) => this.#pass.request(payload, checked(options), next));
  }

  /** @type {UserApi['send']} */
  send(payload, options = NO_OPTIONS) {
    this.#checkCarries(payload);
    return this.#take((next) => this.#pass.send(payload, checked(options), next));
  }

  /** @type {UserApi['wait']} */
  wait(pattern, options = NO_OPTIONS) {
    return this.#take((next) => this.#pass.wait(patternOf(pattern), checked(options), next));
  }

  /** @type {UserApi['think']} */
  think(leastMs, mostMs = leastMs) {
    this.#checkCarries();
    return this.#take((next) => this.#pass.think(leastMs, mostMs, next));
  }

  /** @type {UserApi['join']} */
  join(topic) {
    this.#pass.join(topic);
  }

  /** @type {UserApi['stamp']} */
  stamp(topic) {
    this.#checkCarries();
    this.#unsentStamp = this.#pass.stamp(topic);
    return this.#unsentStamp;
  }
}
