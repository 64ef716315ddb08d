// The part of a plan that users with steps follow.
import { blame, messageOf, UsageError } from '../base/errors.js';
import { sumOf } from '../base/numbers.js';
import { readPayload, textOf } from './payload.js';
import { apportion } from './split.js';
import { fill, fillPattern, parseIfJson, placeholdersWithin } from './template.js';

/** @import { Settings } from './settings.js' */

/**
 * @typedef {object} Step
 * @property {string} key Which kind it is.
 * @property {string} name
 * @property {string} place Where it was typed.
 * @property {unknown} argument
 * @property {unknown} [expect]
 * @property {Record<string, string | number>} [capture]
 * @property {string} [joins]
 * @property {string} [publishes]
 */

/**
 * @typedef {object} UserEntry
 * @property {string} name
 * @property {string} place
 * @property {number} share
 * @property {number | null} intervalMs
 * @property {string} [joins]
 * @property {Step[]} setup
 * @property {Step[]} loop
 * @property {object} [typed] As the file has it.
 * @property {string | null} modulePath
 */

/** @typedef {UserEntry & { firstNumber: number, count: number }} Role The users with these numbers do the same. */

/**
 * @typedef {object} Script
 * @property {string} protocol A built-in's name, or the path of a module.
 * @property {string | null} connect JSON, with placeholders.
 * @property {string} match
 * @property {Role[]} roles
 * @property {boolean} hasDeliveries
 * @property {number | null} opensAfterMs Shards cannot tell when the others have joined, so all wait this long.
 * @property {string} trialId Tells this trial's stamps from those that a server has kept from another.
 * @property {number} clockAheadMs Of the host that runs it.
 */

export const OPENING_STEP = 'connect';
export const MOST_STEPS = 100;
const MOST_PATTERN_CHARS = 2000;
const BUILT_IN_PLACEHOLDERS = ['seq', 'uuid', 'stamp'];
/** What a stamp takes of a publisher's -B. */
const STAMP_BYTES = 48;

/** @param {unknown} pattern */
export function checkPattern(pattern) {
  if (pattern === null) throw new Error('it has no value');
  if (JSON.stringify(pattern).length > MOST_PATTERN_CHARS)
    throw new Error(`a pattern is limited to ${MOST_PATTERN_CHARS} characters`);
  try {
    if (typeof pattern === 'string') new RegExp(fillPattern(pattern, () => '0'));
  } catch (error) {
    // The engine's message quotes the pattern, which may hold a secret.
    throw new Error(`it is no regular expression: ${messageOf(error).split(': ').at(-1)}`);
  }
}

/** @param {Settings} settings */
const applicationProtocol = ({ protocol }) => (protocol === '8' || protocol === '13' ? undefined : protocol);

/** @param {UserEntry} user */
export const hasPasses = ({ loop, modulePath }) => loop.length > 0 || modulePath !== null;

/** @param {Role} role */
export const stepsOf = ({ setup, loop }) => [...setup, ...loop];

/**
 * The users that flags alone describe.
 * @param {Settings} settings
 * @param {number} amount
 * @returns {UserEntry[]}
 */
function usersOfFlags(settings, amount) {
  const { publishers, message, expect, reply, messages, buffer = 1024 } = settings;
  const read = (/** @type {string} */ typed) => textOf(readPayload(typed, false));
  /** @type {Step[]} */
  const setup = (settings['first-message'] ?? []).map((/** @type {string} */ typed) => ({
    key: 'request',
    name: 'first-message',
    place: '--first-message',
    argument: read(typed),
  }));
  const common = { place: '--amount', intervalMs: null, setup, modulePath: null };
  if (messages === 0 && !publishers) return [{ ...common, name: 'user', share: 1, loop: [] }];
  if (message === undefined && (!publishers || applicationProtocol(settings)))
    throw new UsageError('--protocol and --match need a --message to send, a test file, or -M 0');
  const argument = message === undefined ? `{{stamp}} ${'x'.repeat(Math.max(0, buffer - STAMP_BYTES))}` : read(message);
  const key = reply === 'none' || (publishers && expect === undefined) ? 'send' : 'request';
  const step = { key, name: 'message', place: '--message', argument, expect };
  if (placeholdersWithin(argument).includes('stamp') !== Boolean(publishers))
    throw new UsageError('--publishers and a {{stamp}} in --message go together');
  if (!publishers) return [{ ...common, name: 'user', share: 1, loop: [step] }];
  if (publishers > amount) throw new UsageError('--publishers are some of the -A connections, so it cannot be more');
  return [
    { ...common, name: 'publisher', share: publishers, joins: 'all', loop: [{ ...step, publishes: 'all' }] },
    { ...common, name: 'subscriber', share: amount - publishers, joins: 'all', loop: [] },
  ].filter(({ share }) => share > 0);
}

/** @param {Settings} settings */
function refuseIdle(settings) {
  const { users, reply, publishers, pipeline = 1 } = settings;
  const ofOneMessage = users ? ['message', 'first-message', 'expect', 'reply', 'publishers'] : [];
  const idle = [
    ...['generator', 'binary', ...ofOneMessage, ...(publishers ? [] : ['buffer'])].filter((name) => settings[name]),
    ...(pipeline > 1 ? ['pipeline'] : []),
    ...(reply && reply !== 'none' ? ['reply'] : []),
  ];
  const cause = users ? "a test file's users" : publishers ? '--publishers' : '--protocol';
  if (idle.length > 0) throw new UsageError(`--${idle[0]} would have no effect with ${cause}`);
  if (settings.match && (applicationProtocol(settings) ?? 'none') !== 'none')
    throw new UsageError('--match would have no effect: the protocol pairs its own replies');
}

/**
 * @param {Settings} settings
 * @param {number} amount
 * @returns {Role[]}
 */
function planRoles(settings, amount) {
  /** @type {UserEntry[]} */
  let users = settings.users ?? usersOfFlags(settings, amount);
  if (!users.some((user) => hasPasses(user) && user.intervalMs === null)) {
    const pace = ['rate', 'interval'].find((name) => settings[name]);
    if (pace && !users.some(hasPasses)) throw new UsageError(`--${pace} would have no effect: no user has a loop`);
    // With nobody else that it could be meant for, it takes the place of the users' own.
    if (pace) users = users.map((user) => ({ ...user, intervalMs: null }));
  }
  const shares = users.map(({ share }) => share);
  const counts = apportion(amount, shares);
  const absent = users[counts.indexOf(0)];
  if (absent) throw new UsageError(`${absent.place}: of ${amount} users, none would be a ${absent.name}; raise -A`);
  return users.map((user, i) => ({ ...user, count: counts[i], firstNumber: sumOf(counts.slice(0, i), Number) }));
}

/**
 * The placeholders that neither a capture nor wsbattle itself fills, each with a place where it is used.
 * @param {Pick<Script, 'roles' | 'connect'>} script
 */
export function outsidePlaceholders({ roles, connect }) {
  const places = new Map(placeholdersWithin(connect).map((name) => [name, '--connect']));
  for (const role of roles) {
    const known = new Set(BUILT_IN_PLACEHOLDERS);
    for (const name of placeholdersWithin(role.joins)) places.set(name, role.place);
    /** @type {(value: unknown, where: string) => void} */
    const note = (value, where) => {
      for (const name of placeholdersWithin(value)) if (!known.has(name)) places.set(name, where);
    };
    for (const step of stepsOf(role)) {
      note([step.argument, step.expect, step.publishes], step.place);
      for (const name in step.capture) known.add(name);
      note(step.joins, step.place);
    }
  }
  return places;
}

/**
 * @param {Settings} settings
 * @param {number} amount
 * @returns {Script | null} Null where the echo user will do.
 */
export function planScript(settings, amount) {
  const protocol = applicationProtocol(settings) ?? (settings.match ? 'none' : undefined);
  if (settings.connect !== undefined && (protocol ?? 'none') === 'none')
    throw new UsageError('--connect would have no effect without a --protocol that has an opening');
  if (!protocol && !settings.users && !settings.publishers) return null;
  refuseIdle(settings);
  const connect = settings.connect === undefined ? null : textOf(readPayload(settings.connect, false));
  if (connect !== null && typeof parseIfJson(fill(connect, () => '0')) !== 'object')
    throw new UsageError('--connect takes a JSON object');
  if (settings.expect !== undefined) blame('--expect', () => checkPattern(settings.expect));
  const roles = planRoles(settings, amount);
  const steps = roles.flatMap(stepsOf);
  if (steps.length > MOST_STEPS) throw new UsageError(`the users have more than the limit of ${MOST_STEPS} steps`);
  const hasDeliveries = [...roles, ...steps].some(({ joins }) => joins !== undefined);
  const unheard = steps.find(({ publishes }) => publishes !== undefined && !hasDeliveries);
  if (unheard) throw new UsageError(`${unheard.place}: it publishes, but no user joins a topic`);
  if (hasDeliveries && settings['max-open'] < amount)
    throw new UsageError('--max-open cannot go with deliveries, for which all users are there at once');
  return {
    protocol: protocol ?? 'none',
    connect,
    match: settings.match ?? 'id',
    roles,
    hasDeliveries,
    opensAfterMs: null,
    trialId: '',
    clockAheadMs: 0,
  };
}
