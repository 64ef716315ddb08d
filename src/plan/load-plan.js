import { blame, UsageError } from '../base/errors.js';
import { readBytes, readText } from '../base/files.js';
import { readData } from './data-file.js';
import { fitsInHeader, planHandshake } from './handshake-plan.js';
import { MAX_MESSAGE_BYTES } from './load-flags.js';
import { findRivals } from './settings.js';
import { isTemplate, placeholdersIn } from './template.js';
import { fillUrl } from './url.js';

/** @import { Settings } from './settings.js' */
/** @typedef {{ text: string } | { base64: string }} Payload Text may hold placeholders. */

/**
 * @typedef {object} LoadPlan All that workers need, as plain data. Totals are per URL; null is "not set".
 * @property {string[]} urls
 * @property {number} amount
 * @property {number | null} concurrent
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
 * @property {'echo' | 'any' | 'none'} reply
 * @property {string | null} expect
 * @property {import('./data-file.js').Data | null} data
 * @property {ReturnType<typeof planHandshake>} handshake
 */

/**
 * @param {string} typed Text, or @FILE. A doubled @ stands for a literal one.
 * @param {boolean} binary
 * @returns {Payload}
 */
function readPayload(typed, binary) {
  if (!/^@[^@]/.test(typed)) return { text: typed.replace(/^@@/, '@') };
  if (binary) return { base64: readBytes(typed.slice(1), MAX_MESSAGE_BYTES).toString('base64') };
  return { text: blame('a text message (-b sends bytes)', () => readText(typed.slice(1), MAX_MESSAGE_BYTES)) };
}

/** @param {Settings} settings */
function checkCombination(settings) {
  const rivals = findRivals(settings);
  if (rivals) throw new UsageError(`--${rivals[0]} and --${rivals[1]} exclude each other: ${rivals[2]}`);
  if (settings.warmup && !settings.duration) throw new UsageError('--warmup needs --duration');
  if (settings.messages === 0 && (settings.rate || settings.interval)) {
    throw new UsageError('-M 0 sends nothing, so --rate and --interval have nothing to pace');
  }
  if (settings.expect === undefined) return;
  blame('--expect', () => new RegExp(settings.expect));
  if (settings.reply && settings.reply !== 'any') {
    throw new UsageError(`--expect and --reply ${settings.reply} exclude each other: both say what a reply is`);
  }
}

/**
 * @param {string | undefined} path
 * @param {Omit<LoadPlan, 'data'>} plan
 */
function planData(path, { urls, amount, message, firstMessages, handshake }) {
  const headerTexts = [...handshake.headers.map(([, value]) => value), ...handshake.subprotocols];
  const messageTexts = [message, ...firstMessages].map((payload) => (payload && 'text' in payload ? payload.text : ''));
  const wanted = [...new Set([...urls, ...headerTexts, ...messageTexts].flatMap(placeholdersIn))];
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
  /** @type {Omit<LoadPlan, 'data'>} */
  const plan = {
    urls,
    amount: settings.amount ?? 10_000,
    concurrent: settings.concurrent || null,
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
    reply: settings.reply ?? (ownPayload || settings.expect !== undefined ? 'any' : 'echo'),
    expect: settings.expect ?? null,
    handshake: planHandshake(settings),
  };
  return Object.freeze({ ...plan, data: planData(settings.data, plan) });
}
