import { resolve } from 'node:path';
import { blame } from '../base/errors.js';
import { formatQuantity, parseQuantity } from '../base/quantity.js';
import { builtInProtocols } from './built-ins.js';

/** @import { Flag } from './load-flags.js' */
/** @typedef {Record<string, any>} Settings Checked values by long flag name; times in ms, sizes in bytes. */

/**
 * Whether a file or a caller may give it as keys with values, or as a list.
 * @param {Flag} flag
 */
export const takesJson = ({ kind, repeatable }) => kind === 'payload' && !repeatable;

/** @param {object | null} value */
const isPlain = (value) => value?.constructor === Object;

/**
 * Checks one value, whether it was typed as a flag or in a scenario.
 * @param {Flag} flag
 * @param {string | number | boolean | object} typed Only a payload may be JSON.
 * @param {string} folder What relative paths start from.
 * @returns {string | number | boolean}
 */
export function parseSetting({ kind, min = 0, max = Number.MAX_SAFE_INTEGER, choices = [], check }, typed, folder) {
  const text = typeof typed === 'object' ? JSON.stringify(typed) : String(typed);
  switch (kind) {
    case 'text':
      check?.(text);
      return text;
    case 'file':
      return resolve(folder, text);
    case 'payload':
      return /^@[^@]/.test(text) ? `@${resolve(folder, text.slice(1))}` : text;
    case 'switch':
      if (/^(true|yes|on|false|no|off)$/i.test(text)) return /^(true|yes|on)$/i.test(text);
      throw new Error(`"${text}" is neither true nor false`);
    case 'protocol':
      if (/\.[cm]?js$/.test(text)) return resolve(folder, text);
      return parseSetting({ kind: 'choice', choices: ['8', '13', ...builtInProtocols()], help: '' }, text, folder);
    case 'choice':
      if (choices.includes(text.toLowerCase())) return text.toLowerCase();
      throw new Error(`"${text}" is not one of ${choices.join(', ')}`);
    default: {
      const value = parseQuantity(text, kind);
      if ((kind === 'count' || kind === 'bytes') && !Number.isInteger(value)) {
        throw new Error(`"${text}" is not a whole number`);
      }
      if (value < min) throw new Error(`"${text}" is below the minimum of ${formatQuantity(min, kind)}`);
      if (value > max) throw new Error(`"${text}" is above the limit of ${formatQuantity(max, kind)}`);
      return value;
    }
  }
}

/**
 * @param {Record<string, Flag>} flags
 * @param {Record<string, any>} keys Values as they were typed, by long flag name.
 * @returns {Settings}
 */
export function readFlags(flags, keys) {
  /** @type {Settings} */
  const settings = {};
  for (const [name, flag] of Object.entries(flags)) {
    const typed = keys[name];
    if (typed === undefined) continue;
    const parse = (/** @type {string} */ value) =>
      blame(`--${name}`, () => {
        if (typeof value === 'object' && !(takesJson(flag) && (Array.isArray(value) || isPlain(value))))
          throw new Error('it takes one text, number or switch');
        return parseSetting(flag, value, '.');
      });
    settings[name] = flag.repeatable ? [typed].flat().map(parse) : parse(typed);
  }
  return settings;
}

/** @type {[string, string, string][]} Settings that cannot stand together, and why. */
const RIVALS = [
  ['rate', 'interval', 'both set the pace'],
  ['pipeline', 'rate', 'paced load never waits for a reply'],
  ['pipeline', 'interval', 'paced load never waits for a reply'],
  ['messages', 'duration', 'both say when to stop'],
  ['message', 'generator', 'both make the payload'],
  ['message', 'buffer', 'the message has a size of its own'],
  ['max-open', 'hold', 'holding keeps every connection open'],
  ['max-open', 'duration', 'a timed window keeps every connection open'],
  ['stage', 'amount', 'both say how many users there are'],
  ['stage', 'max-open', 'both say how many users there are'],
  ['stage', 'duration', 'both say when to stop'],
  ['stage', 'messages', 'both say when to stop'],
  ['stage', 'connect-rate', 'both say when users arrive'],
  ['stage', 'concurrent', 'stages open connections on schedule, whatever the server does'],
  ['stage', 'warmup', 'a first stage is the warm-up, and has a row of its own'],
];

/** @param {Settings} settings */
export function findRivals(settings) {
  // Only listening, and one message in flight, go with everything.
  const idle = { messages: 0, pipeline: 1 };
  const isSet = (/** @type {string} */ name) => name in settings && settings[name] !== Reflect.get(idle, name);
  return RIVALS.find(([one, other]) => isSet(one) && isSet(other));
}

/**
 * Lays `changes` over `settings`, and drops each setting that a change takes the place of.
 * @param {Settings} settings
 * @param {Settings} changes
 */
export function override(settings, changes) {
  const kept = Object.entries(settings).filter(
    ([name, value]) => !Object.entries(changes).some(([changed, to]) => findRivals({ [name]: value, [changed]: to })),
  );
  const merged = { ...Object.fromEntries(kept), ...changes };
  if ('duration' in settings && !('duration' in merged) && !('warmup' in changes)) delete merged.warmup;
  return merged;
}
