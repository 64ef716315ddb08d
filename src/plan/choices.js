import { blame, UsageError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { REPEAT_FLAG, TIME_LIMIT_FLAG } from './load-flags.js';
import { parseSetting } from './settings.js';

/** @import { Flag } from './load-flags.js' */
/** @typedef {Record<string, any>} Keys A scenario's keys or long flag names, with values as they were typed. */

export const DEFAULT_TIME_LIMIT_MS = 60_000;
/** What `run` and `battle` both take besides the load. */
export const COMMON_KEYS = ['threshold', 'repeat', 'time-limit', 'find-capacity'];

/**
 * @param {string} name
 * @param {Flag} flag
 * @param {string | number | undefined} typed
 */
export const numberOption = (name, flag, typed) =>
  typed === undefined ? undefined : Number(blame(`--${name}`, () => parseSetting(flag, typed, '.')));

/**
 * @param {string} name
 * @param {unknown} typed
 */
export const switchOption = (name, typed) =>
  typed === undefined
    ? undefined
    : blame(`--${name}`, () => parseSetting({ kind: 'switch', help: '' }, String(typed), '.')) === true;

/** @param {unknown} typed */
export const parseRepeats = (typed) =>
  /^auto$/i.test(String(typed)) ? /** @type {const} */ ('auto') : Number(parseSetting(REPEAT_FLAG, String(typed), '.'));

/**
 * @param {unknown} typed
 * @returns {import('./capacity-search.js').Searched | false}
 */
export const parseSearched = (typed) =>
  typed === 'users' || typed === 'rate' ? typed : Boolean(switchOption('find-capacity', typed)) && 'rate';

/** @param {Keys} keys */
export const commonChoices = (keys) => ({
  repeats: keys.repeat === undefined ? undefined : blame('--repeat', () => parseRepeats(keys.repeat)),
  timeLimitMs: numberOption('time-limit', TIME_LIMIT_FLAG, keys['time-limit']),
  thresholds: /** @type {string[]} */ ([keys.threshold ?? []].flat().map(String)),
  findsCapacity: parseSearched(keys['find-capacity']),
});

/**
 * @param {number | 'auto'} repeats
 * @param {number | undefined} typedLimitMs
 */
export function checkTimeLimit(repeats, typedLimitMs) {
  if (repeats !== 'auto' && typedLimitMs !== undefined)
    throw new UsageError('--time-limit has no effect without --repeat auto');
}

/**
 * @param {Keys} keys
 * @param {string[]} known
 */
export function checkKeys(keys, known) {
  const unknown = Object.keys(keys).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new UsageError(`unknown key "${unknown}"${didYouMean(unknown, known)}`);
}
