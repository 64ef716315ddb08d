import { UsageError } from '../base/errors.js';

/**
 * @typedef {object} Statement An nginx directive, or a line of HAProxy's.
 * @property {string[]} words As the proxy would read them, with no quotes or escapes.
 * @property {string} at Its file and line.
 * @property {Statement[]} [block] What is inside an nginx block or an HAProxy section.
 */

/**
 * @typedef {object} Route One way through a config to an application.
 * @property {string} listener Names the port that it is reached on in production.
 * @property {string} socket The listener's address, as it is written.
 * @property {string} group The upstream or backend that it leads to, in words that hold no address.
 * @property {{ address: string, at: string }[]} upstreams Where it leads in production.
 * @property {boolean} isTls
 * @property {'1.2' | '1.3'} tlsVersion The latest that the listener is sure to speak.
 * @property {string[]} hosts Those that it can be asked for by.
 * @property {string | null} path Null where only a pattern says.
 * @property {boolean} isWebSocket
 * @property {string | null} obstacle Why no load can take it, with file and line.
 */

/** @typedef {{ plain: string | null, tls: string | null }} Listeners Those that the trial's address stands in for. */
/** @typedef {{ at: string, directive: string, change: string }} Change It quotes no value, which may be a secret. */

/**
 * @param {{ at: string }} place
 * @param {string} reason
 */
export const refusal = ({ at }, reason) => new UsageError(`${at}: ${reason}`);

/**
 * @param {Statement} statement
 * @param {string} [name]
 */
export const notKnownSafe = (statement, name = statement.words[0]) =>
  refusal(
    statement,
    `${/^[\w.-]{1,40}$/.test(name) ? `"${name}"` : 'this'} is mistyped, or is not known to keep traffic and files inside the trial, so the config is not run`,
  );

/**
 * @param {Statement[] | undefined} statements
 * @param {...string} names
 */
export const named = (statements, ...names) => (statements ?? []).filter(({ words }) => names.includes(words[0]));

/**
 * @param {Statement[]} statements
 * @returns {Statement[]}
 */
export const everyStatement = (statements) => statements.flatMap((one) => [one, ...everyStatement(one.block ?? [])]);

/**
 * Tests for whole names, given with spaces between. A `*` stands for any letters.
 * @param {string} names
 */
export function oneOf(names) {
  const choices = names.trim().replaceAll('.', '\\.').replaceAll('*', '[\\w.-]*').split(/\s+/);
  const pattern = new RegExp(`^(?:${choices.join('|')})$`);
  return (/** @type {string} */ name) => pattern.test(name);
}

/**
 * Looks a name up in a table whose keys are lists for `oneOf`.
 * @template T
 * @param {Record<string, T>} table
 */
export function lookUpIn(table) {
  const rows = Object.entries(table).map(([names, value]) => ({ has: oneOf(names), value }));
  return (/** @type {string} */ name) => rows.find(({ has }) => has(name))?.value;
}

/** @param {string} text */
export const isHostName = (text) => /^[a-z\d][a-z\d.-]*$/i.test(text);
