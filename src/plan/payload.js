import { blame } from '../base/errors.js';
import { readBytes, readText } from '../base/files.js';
import { MAX_MESSAGE_BYTES } from './load-flags.js';
import { fill, fillJson, holdsJson } from './template.js';

/** @typedef {{ text: string, isJson: boolean } | { base64: string }} Payload Text may hold placeholders. */

/** @param {string} text */
const textPayload = (text) => ({ text, isJson: holdsJson(text) });

/**
 * @param {string} typed Text, or @FILE. A doubled @ stands for a literal one.
 * @param {boolean} binary
 * @returns {Payload}
 */
export function readPayload(typed, binary) {
  if (!/^@[^@]/.test(typed)) return textPayload(typed.replace(/^@@/, '@'));
  if (binary) return { base64: readBytes(typed.slice(1), MAX_MESSAGE_BYTES).toString('base64') };
  return textPayload(blame('a text message (-b sends bytes)', () => readText(typed.slice(1), MAX_MESSAGE_BYTES)));
}

/**
 * @param {Payload} payload
 * @param {import('./template.js').Values} values
 */
export const bytesOf = (payload, values) =>
  'text' in payload
    ? Buffer.from((payload.isJson ? fillJson : fill)(payload.text, values))
    : Buffer.from(payload.base64, 'base64');

/** @param {Payload} payload */
export const textOf = (payload) => ('text' in payload ? payload.text : bytesOf(payload, String).toString());
