import { unescape as decodePercents } from 'node:querystring';
import { parseJson, writeJson } from '../base/exact-json.js';
import { redact } from '../base/redact.js';
import { parseEvent } from './events.js';
import { LOAD_FLAGS } from './load-flags.js';
import { readPayload, textOf } from './payload.js';
import { stepsOf } from './script.js';
import { fill } from './template.js';
import { secretsInUrl } from './url.js';

/** @import { Values } from './template.js' */
/** @typedef {{ secrets: string[], urls: string[], data: import('./data-file.js').Data | null }} Sources */

const GRAPHQL_LITERAL = /""".*?"""|"(?:[^"\\]|\\.)*"|\b\d+/gs;
const MOST_QUOTED_CHARS = 200;
/** A secret that the cut at the end of a quote runs through is still blanked whole. */
const MOST_READ_CHARS = 1000;

/**
 * A JSON message's keys are no secret, and a reply would be hard to read without them.
 * @param {string} text
 */
export const withoutKeys = (text) => text.replace(/([{,]\s*)"[a-zA-Z_]{1,32}"\s*:/g, '$1');

/**
 * The values of the settings that the flag table marks as secret. They may hold placeholders.
 * @param {import('./settings.js').Settings} settings
 * @returns {string[]}
 */
export const secretsInSettings = (settings) =>
  Object.entries(LOAD_FLAGS).flatMap(([name, { isSecret, kind }]) =>
    // Of the files, the cells of --data are with the plan, and keys never leave it.
    [isSecret && kind !== 'file' ? (settings[name] ?? []) : []].flat().map((typed) => {
      if (kind === 'payload') return withoutKeys(textOf(readPayload(typed, Boolean(settings.binary))));
      if (name === 'at') return parseEvent(typed).command;
      return name === 'header' ? typed.slice(typed.indexOf(':') + 1) : typed;
    }),
  );

/**
 * What a test file sends may be a credential, as a --message may.
 * @param {import('./script.js').Script} script
 * @returns {string[]}
 */
export function secretsInScript({ roles, protocol }) {
  /** @type {(key: string, value: unknown) => unknown} The names in a GraphQL query are the keys of its reply. */
  const literals = (key, value) =>
    protocol === 'graphql-ws' && key === 'query' ? (String(value).match(GRAPHQL_LITERAL) ?? '') : value;
  return roles
    .flatMap(stepsOf)
    .map(({ argument }) => withoutKeys(typeof argument === 'string' ? argument : JSON.stringify(argument, literals)))
    .map((text) => fill(text, () => ' '));
}

/**
 * @param {Sources} plan
 * @param {Values} values
 */
function* secretsOf({ secrets, urls }, values) {
  for (const secret of secrets) yield fill(secret, values);
  for (const url of urls) {
    const { credentials, others } = secretsInUrl(url);
    yield fill(`${credentials} ${others}`, values);
    yield Buffer.from(decodePercents(fill(credentials, values))).toString('base64');
  }
}

/**
 * What a message has under the keys that steps capture from. A step that failed has kept nothing of it, and it may
 * be another user's.
 * @param {string} text Its JSON may follow a prefix, such as Socket.IO's.
 * @param {import('./script.js').Script | null} script
 */
export function capturableIn(text, script) {
  const paths = (script?.roles ?? []).flatMap(stepsOf).flatMap(({ capture = {} }) => Object.values(capture));
  const keys = new Set(paths.map((path) => String(path).split('.').at(-1)));
  /** @type {(value: unknown) => string[]} */
  const within = (value) =>
    Object.entries(value instanceof Object ? value : {}).flatMap(([key, inner]) => {
      // An object at a list's position is as likely to be the error that the quote is there to show.
      const isCapturable = keys.has(key) && !(Array.isArray(value) && inner instanceof Object);
      return isCapturable ? [withoutKeys(writeJson(inner))] : within(inner);
    });
  try {
    return keys.size > 0 ? within(parseJson(text.slice(text.search(/[[{]/)))) : [];
  } catch {
    return [];
  }
}

/**
 * What a server said to one connection, fit to be shown.
 * @param {string} text
 * @param {Sources & { script: import('./script.js').Script | null }} plan
 * @param {Values} values
 * @param {Buffer | null} generated The last payload that the user's module made for it.
 */
export function quoteSafely(text, plan, values, generated) {
  const cells = plan.data?.columns.map((column) => values(column)) ?? [];
  const captures = capturableIn(text, plan.script);
  const secrets = [...secretsOf(plan, values), ...cells, ...captures, withoutKeys(String(generated ?? ''))];
  return redact(text.slice(0, MOST_READ_CHARS), secrets).slice(0, MOST_QUOTED_CHARS);
}

/**
 * Text that may quote any connection, such as a program's log.
 * @param {string} text
 * @param {Sources} plan
 * @param {string[]} [more]
 */
export const redactFor = (text, plan, more = []) =>
  redact(text, [...secretsOf(plan, () => ' '), ...(plan.data?.wholeText ?? plan.data?.rows.flat() ?? []), ...more]);
