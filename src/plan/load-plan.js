import { blame, messageOf, UsageError } from '../base/errors.js';
import { writeJson } from '../base/exact-json.js';
import { readBytes } from '../base/files.js';
import { planCourse } from './course.js';
import { readData } from './data-file.js';
import { fitsInHeader, planHandshake } from './handshake-plan.js';
import { planHeartbeat } from './heartbeat-plan.js';
import { MAX_MESSAGE_BYTES } from './load-flags.js';
import { readPayload } from './payload.js';
import { outsidePlaceholders, planScript } from './script.js';
import { secretsInScript, secretsInSettings } from './secrets.js';
import { findRivals } from './settings.js';
import { fillPattern, isTemplate, placeholdersIn, placeholdersWithin } from './template.js';
import { fillUrl } from './url.js';

/** @import { Settings } from './settings.js' */
/** @import { Payload } from './payload.js' */

/**
 * @typedef {object} LoadPlan All that workers need, as plain data. Totals are per URL; null is "not set".
 * @property {string[]} urls
 * @property {number} amount
 * @property {boolean} sharesUsers Every URL gets the same ids and data rows, and not some of its own.
 * @property {number} clientCount Source addresses to spread over at the least, where the machine has spare ones.
 * @property {number | null} concurrent
 * @property {boolean} isConcurrentDefault It then sets no limit to workers or shards: each has at least one.
 * @property {number | null} connectionsPerSecond
 * @property {number | null} maxOpen
 * @property {number | null} holdMs
 * @property {number} timeoutMs
 * @property {number | null} workers
 * @property {number | null} messages Per connection; null where the duration decides.
 * @property {number} pipeline
 * @property {number | null} messagesPerSecond
 * @property {number | null} intervalMs
 * @property {number | null} durationMs
 * @property {number} warmupMs
 * @property {import('./stages.js').Stage[]} stages With any, the amount is their peak and the duration their sum.
 * @property {[leastMs: number, mostMs: number] | null} reconnectMs
 * @property {import('./events.js').PlannedEvent[]} events In the order of their times.
 * @property {number} payloadBytes
 * @property {boolean} binary
 * @property {Payload | null} message
 * @property {string | null} generatorPath
 * @property {Payload[]} firstMessages
 * @property {'echo' | 'any' | 'auto' | 'none' | 'steps'} reply
 * @property {string | null} expect
 * @property {import('./data-file.js').Data | null} data
 * @property {import('./handshake-plan.js').Handshake} handshake
 * @property {import('./script.js').Script | null} script Null for the echo user.
 * @property {import('./heartbeat-plan.js').HeartbeatPlan | null} heartbeat
 * @property {Record<string, string>} env The values of the {{env.NAME}} in use, by placeholder.
 * @property {string[]} secrets
 */

const DEFAULT_AMOUNT = 10_000;
const DEFAULT_CONCURRENT = 100;

/** @param {Settings} settings */
function checkCombination(settings) {
  const rivals = findRivals(settings);
  if (rivals) throw new UsageError(`--${rivals[0]} and --${rivals[1]} exclude each other: ${rivals[2]}`);
  if (settings.warmup && !settings.duration) {
    if (!settings['connect-rate'] || settings.rate || settings.interval)
      throw new UsageError('--warmup needs --duration, or --connect-rate as the only pace');
    if (settings.warmup * settings['connect-rate'] > 1000 * ((settings.amount ?? DEFAULT_AMOUNT) - 1))
      throw new UsageError('--warmup would take all the connections; raise -A');
  }
  if (settings.messages === 0 && (settings.rate || settings.interval)) {
    throw new UsageError('-M 0 sends nothing, so --rate and --interval have nothing to pace');
  }
  if (settings.expect === undefined) return;
  try {
    new RegExp(fillPattern(settings.expect, String));
  } catch (error) {
    // The engine's message quotes the pattern, which may hold a secret.
    throw new UsageError(`--expect is no regular expression: ${messageOf(error).split(': ').at(-1)}`);
  }
  if (settings.reply && settings.reply !== 'any') {
    throw new UsageError(`--expect and --reply ${settings.reply} exclude each other: both say what a reply is`);
  }
}

/**
 * @param {string} name
 * @returns {string | undefined} The variable that a placeholder stands for, if it is one.
 */
export const variableIn = (name) => /^env\.(\w+)$/.exec(name)?.[1];

/**
 * The texts outside steps that may have placeholders.
 * @param {Omit<LoadPlan, 'data' | 'env'>} plan
 */
function textsOf({ urls, message, firstMessages, expect, handshake }) {
  const messageTexts = [message, ...firstMessages].map((payload) => (payload && 'text' in payload ? payload.text : ''));
  return [...urls, ...headerTextsOf(handshake), ...messageTexts, expect ?? ''];
}

/**
 * Every placeholder that a plan needs filled from outside, with its place where it is in a step.
 * @param {Omit<LoadPlan, 'data' | 'env'>} plan
 * @returns {Map<string, string | undefined>}
 */
function placeholdersOf(plan) {
  const { script } = plan;
  const names = textsOf(plan).flatMap(placeholdersIn);
  /** @type {[string, undefined][]} */
  const unplaced = names.map((name) => [name, undefined]);
  return new Map([...unplaced, ...(script ? outsidePlaceholders(script) : [])]);
}

/** @param {LoadPlan['handshake']} handshake */
const headerTextsOf = ({ headers, subprotocols }) => [...headers.map(([, value]) => value), ...subprotocols];

/**
 * @param {Omit<LoadPlan, 'data' | 'env'>} plan
 * @returns {LoadPlan['env']}
 */
function planEnv(plan) {
  const inHeaders = headerTextsOf(plan.handshake).flatMap(placeholdersIn);
  const entries = [...placeholdersOf(plan)].flatMap(([name, place = `{{${name}}}`]) => {
    const variable = variableIn(name);
    if (variable === undefined) return [];
    const value = process.env[variable];
    if (value === undefined) throw new UsageError(`${place}: the environment has no ${variable}`);
    if (inHeaders.includes(name) && !fitsInHeader(value))
      throw new UsageError(`${variable} has a line break, and goes into a header`);
    return [[name, value]];
  });
  return Object.fromEntries(entries);
}

/**
 * @param {Settings} settings
 * @param {Omit<LoadPlan, 'data' | 'env'>} plan
 * @param {import('./split.js').Part | null} shard
 */
function planData(settings, plan, shard) {
  const { urls, amount, handshake, script } = plan;
  const { data: path, 'data-columns': names, 'data-reuse': reuses } = settings;
  if (path === undefined && (names || reuses))
    throw new UsageError(`--data-${names ? 'columns' : 'reuse'} would have no effect without --data`);
  const places = placeholdersOf(plan);
  const wanted = [...places.keys()].filter((name) => variableIn(name) === undefined);
  if (path === undefined) {
    const unknown = wanted.find((name) => name !== 'id');
    if (unknown && places.get(unknown))
      throw new UsageError(
        `${places.get(unknown)}: {{${unknown}}} needs an earlier capture, or --data with a column of that name`,
      );
    if (unknown) throw new UsageError(`{{${unknown}}} needs --data with a column of that name`);
    return null;
  }
  const data = readData(path, wanted, amount * urls.length, {
    names: names?.split(',').map((/** @type {string} */ name) => name.trim()),
    reuses,
    texts: [...textsOf(plan), writeJson(script)],
    optional: placeholdersWithin(script?.roles).filter((name) => name === 'seq' || name === 'uuid'),
    wantsAll: script?.roles.some(({ modulePath }) => modulePath !== null),
    isOwn: (row) => !shard || (row % amount) % shard.count === shard.index,
  });
  for (const name of new Set(headerTextsOf(handshake).flatMap(placeholdersIn))) {
    const column = data.columns.indexOf(name);
    const row = column === -1 ? -1 : data.rows.findIndex((cells) => !fitsInHeader(cells[column]));
    if (row !== -1)
      throw new UsageError(`${path}: "${name}" in row ${row + 1} has a line break, and goes into a header`);
  }
  for (const [urlIndex, url] of urls.entries()) {
    if (!isTemplate(url.split('/')[2])) continue;
    for (let row = urlIndex * amount; row < (urlIndex + 1) * amount; row++) {
      blame(`${path}: row ${row + 1}`, () =>
        fillUrl(url, (name) => data.rows[row % data.rows.length][data.columns.indexOf(name)] ?? '1'),
      );
    }
  }
  return data;
}

/**
 * @param {Settings} settings
 * @param {string[]} urls Already checked.
 * @param {import('./split.js').Part | null} [shard] Only its own rows of --data are read.
 * @returns {LoadPlan}
 */
export function planLoad(settings, urls, shard = null) {
  checkCombination(settings);
  const binary = Boolean(settings.binary);
  const ownPayload = settings.message !== undefined || settings.generator !== undefined;
  if (settings.generator) readBytes(settings.generator, MAX_MESSAGE_BYTES);
  const {
    amount = settings.amount ?? DEFAULT_AMOUNT,
    durationMs = settings.duration ?? null,
    ...course
  } = planCourse(settings);
  const isConcurrentDefault =
    settings.concurrent === undefined && !settings['connect-rate'] && !settings.stage && amount > DEFAULT_CONCURRENT;
  const script = planScript(settings, amount);
  if (script?.hasDeliveries && settings.stage)
    throw new UsageError('--stage cannot go with deliveries, for which all users are there at once');
  /** @type {Omit<LoadPlan, 'data' | 'env'>} */
  const plan = {
    urls,
    amount,
    sharesUsers: false,
    clientCount: 1,
    concurrent: isConcurrentDefault ? DEFAULT_CONCURRENT : settings.concurrent || null,
    isConcurrentDefault,
    connectionsPerSecond: settings['connect-rate'] ?? null,
    maxOpen: settings['max-open'] ?? null,
    holdMs: settings.hold ?? null,
    timeoutMs: settings.timeout ?? 30_000,
    workers: settings.workers ?? null,
    messages: settings.messages ?? (durationMs ? null : 1),
    pipeline: settings.pipeline ?? 1,
    messagesPerSecond: settings.rate ?? null,
    intervalMs: settings.interval ?? null,
    durationMs,
    ...course,
    warmupMs: settings.warmup ?? 0,
    payloadBytes: settings.buffer ?? 1024,
    binary,
    message: settings.message === undefined ? null : readPayload(settings.message, binary),
    generatorPath: settings.generator ?? null,
    firstMessages: (settings['first-message'] ?? []).map((/** @type {string} */ typed) => readPayload(typed, binary)),
    reply: settings.reply ?? (ownPayload || settings.expect !== undefined ? 'auto' : 'echo'),
    expect: settings.expect ?? null,
    handshake: planHandshake(settings),
    secrets: [...secretsInSettings(settings), ...(script ? secretsInScript(script) : [])],
    script,
    heartbeat: planHeartbeat(settings),
    // Its steps have taken these over.
    ...(script && { message: null, firstMessages: [], expect: null, reply: /** @type {const} */ ('steps') }),
  };
  const env = planEnv(plan);
  return Object.freeze({
    ...plan,
    env,
    secrets: [...plan.secrets, ...Object.values(env)],
    data: planData(settings, plan, shard),
  });
}
