// A regular expression cannot be interrupted, except inside a script with a timeout.
import { createContext, Script } from 'node:vm';
import { codeOf } from '../../base/errors.js';

const MOST_SEARCHED_CHARS = 65_536;
const LONGEST_SEARCH_MS = 1000;
/** A tenth of a second or so. The timeout starts a thread, which most searches can be spared. */
const MOST_UNWATCHED_STEPS = 1e8;
const SEARCH = new Script('text.search(pattern)');

export class SlowPattern extends Error {}

/** @type {Record<string, unknown> | undefined} */
let context;
/** The run has failed by then, and must not stand still again for each message. */
let hasTimedOut = false;

/**
 * Each repetition can multiply the work by the text's length, and a repeated group can do worse.
 * @param {RegExp} pattern
 * @param {number} length
 */
function mostSteps({ source }, length) {
  const bare = source.replace(/\\./g, '_');
  return /\)[*+{]/.test(bare) ? Number.POSITIVE_INFINITY : length ** bare.split(/[*+{]/).length;
}

/**
 * Whether a pattern is found in the start of a text. It throws a `SlowPattern` where that takes too long to tell.
 * @param {RegExp} pattern
 * @param {string} wholeText
 */
export function isFoundIn(pattern, wholeText) {
  const text = wholeText.slice(0, MOST_SEARCHED_CHARS);
  if (mostSteps(pattern, text.length) <= MOST_UNWATCHED_STEPS) return text.search(pattern) !== -1;
  if (hasTimedOut) throw new SlowPattern();
  context = Object.assign(context ?? createContext(), { text, pattern });
  try {
    return SEARCH.runInContext(context, { timeout: LONGEST_SEARCH_MS }) !== -1;
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    hasTimedOut = true;
    throw new SlowPattern();
  }
}
