import { blame, messageOf, UsageError } from '../base/errors.js';
import { readBytes } from '../base/files.js';
import { readData } from './data-file.js';
import { fitsInHeader, planHandshake } from './handshake-plan.js';
import { MAX_MESSAGE_BYTES } from './load-flags.js';
import { readPayload } from './payload.js';
import { secretsInSettings } from './secrets.js';
import { findRivals } from './settings.js';
import { fillPattern, isTemplate, placeholdersIn } from './template.js';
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
 * @property {number} payloadBytes
 * @property {boolean} binary
 * @property {Payload | null} message
 * @property {string | null} generatorPath
 * @property {Payload[]} firstMessages
 * @property {'echo' | 'any' | 'auto' | 'none'} reply
 * @property {string | null} expect
 * @property {import('./data-file.js').Data | null} data
 * @property {import('./handshake-plan.js').Handshake} handshake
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
 * @param {string | undefined} path
 * @param {Omit<LoadPlan, 'data'>} plan
 */
function planData(path, { urls, amount, message, firstMessages, expect, handshake }) {
  const headerTexts = [...handshake.headers.map(([, value]) => value), ...handshake.subprotocols];
  const messageTexts = [message, ...firstMessages].map((payload) => (payload && 'text' in payload ? payload.text : ''));
  const wanted = [...new Set([...urls, ...headerTexts, ...messageTexts, expect ?? ''].flatMap(placeholdersIn))];
  if (path === undefined) {
    const unknown = wanted.find((name) => name !== 'id');
    if (unknown) throw new UsageError(`{{${unknown}}} needs --data with a column of that name`);
    return null;
  }
  const data = readData(path, wanted, amount * urls.length);
  for (const name of new Set(headerTexts.flatMap(placeholdersIn))) {
    const column = data.columns.indexOf(name);
    const row = column === -1 ? -1 : data.rows.findIndex((cells) => !fitsInHeader(cells[column]));
    if (row !== -1)
      throw new UsageError(`${path}: "${name}" in row ${row + 1} has a line break, and goes into a header`);
  }
  for (const [urlIndex, url] of urls.entries()) {
    if (!isTemplate(url.split('/')[2])) continue;
    for (let row = urlIndex * amount; row < (urlIndex + 1) * amount; row++) {
      blame(`${path}: row ${row + 1}`, () => fillUrl(url, (name) => data.rows[row][data.columns.indexOf(name)] ?? '1'));
    }
  }
  return data;
}

/**
 * @param {Settings} settings
 * @param {string[]} urls Already checked.
 * @returns {LoadPlan}
 */
export function planLoad(settings, urls) {
  checkCombination(settings);
  const binary = Boolean(settings.binary);
  const ownPayload = settings.message !== undefined || settings.generator !== undefined;
  if (settings.generator) readBytes(settings.generator, MAX_MESSAGE_BYTES);
  const amount = settings.amount ?? DEFAULT_AMOUNT;
  const isConcurrentDefault =
    settings.concurrent === undefined && !settings['connect-rate'] && amount > DEFAULT_CONCURRENT;
  /** @type {Omit<LoadPlan, 'data'>} */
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
    messages: settings.messages ?? (settings.duration ? null : 1),
    pipeline: settings.pipeline ?? 1,
    messagesPerSecond: settings.rate ?? null,
    intervalMs: settings.interval ?? null,
    durationMs: settings.duration ?? null,
    warmupMs: settings.warmup ?? 0,
    payloadBytes: settings.buffer ?? 1024,
    binary,
    message: settings.message === undefined ? null : readPayload(settings.message, binary),
    generatorPath: settings.generator ?? null,
    firstMessages: (settings['first-message'] ?? []).map((/** @type {string} */ typed) => readPayload(typed, binary)),
    reply: settings.reply ?? (ownPayload || settings.expect !== undefined ? 'auto' : 'echo'),
    expect: settings.expect ?? null,
    handshake: planHandshake(settings),
    secrets: secretsInSettings(settings),
  };
  return Object.freeze({ ...plan, data: planData(settings.data, plan) });
}
