/** @import { Next, StepOptions, UserApi } from '../../plan/step-kinds.js' */
/** @import { Pass } from './pass.js' */

const NO_OPTIONS = {};
const OPTION_NAMES = new Set(['name', 'expect']);

/**
 * A step as a promise, which never settles if its pass ends there.
 * @param {(next: Next) => void} begin
 * @returns {Promise<any>}
 */
export function outcomeOf(begin) {
  /** @type {Next} */
  const next = { resume: String };
  const outcome = new Promise((resolve) => {
    next.resume = resolve;
  });
  // Outside the promise, so that Promise.allSettled cannot swallow a mistake in the call.
  begin(next);
  return outcome;
}

/**
 * A misspelt `expect` would let every reply pass.
 * @param {StepOptions} options
 */
function checked(options) {
  for (const key in options) if (!OPTION_NAMES.has(key)) throw new Error('the options of a step are name and expect');
  return options;
}

/**
 * A pass, as a user's module sees it.
 * @implements {UserApi}
 */
export class ModuleUser {
  #pass;

  /** @param {Pass} pass */
  constructor(pass) {
    this.#pass = pass;
    this.data = pass.data;
  }

  /** @type {UserApi['request']} */
  request(payload, options = NO_OPTIONS) {
    return outcomeOf((next) => this.#pass.request(payload, checked(options), next));
  }

  /** @type {UserApi['send']} */
  send(payload, options = NO_OPTIONS) {
    return outcomeOf((next) => this.#pass.send(payload, checked(options), next));
  }

  /** @type {UserApi['wait']} */
  wait(pattern, options = NO_OPTIONS) {
    return outcomeOf((next) => this.#pass.wait(pattern, checked(options), next));
  }

  /** @type {UserApi['think']} */
  think(leastMs, mostMs = leastMs) {
    return outcomeOf((next) => this.#pass.think(leastMs, mostMs, next));
  }

  /** @type {UserApi['join']} */
  join(topic) {
    this.#pass.join(topic);
  }

  /** @type {UserApi['stamp']} */
  stamp(topic) {
    return this.#pass.stamp(topic);
  }
}
