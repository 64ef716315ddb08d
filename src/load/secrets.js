import { unescape as decodePercents } from 'node:querystring';
import { fill } from '../plan/template.js';
import { bytesOf } from './script.js';

const WORD = /[\p{L}\p{N}]+/gu;
const TELLING_LENGTH = 6;

/**
 * Takes a connection's secrets out of a text that the server wrote. It goes word by word, since a server may quote
 * just the token out of a header or a JSON message, or cut it short.
 * @param {string} text
 * @param {import('../plan/load-plan.js').LoadPlan} plan
 * @param {string} url
 * @param {import('../plan/template.js').Values} values
 */
export function withoutSecrets(text, { handshake, firstMessages, data }, url, values) {
  const credentials = /\/\/([^/]*)@/.exec(url)?.[1] ?? '';
  const queryValues = url
    .split('?')
    .slice(1)
    .join('?')
    .replace(/(^|&)[^=&]*=/g, ' ');
  const typed = [credentials, queryValues, ...handshake.headers.map(([, value]) => value), ...handshake.subprotocols];
  const secrets = [
    ...typed.map((secret) => fill(secret, values)),
    ...firstMessages.map((payload) => bytesOf(payload, values).toString()),
    ...(data?.columns.map((column) => values(column)) ?? []),
    Buffer.from(decodePercents(fill(credentials, values))).toString('base64'),
  ].join(' ');
  const words = new Set(`${secrets} ${decodePercents(secrets)}`.match(WORD));
  const telling = [...words].filter((word) => word.length >= TELLING_LENGTH);
  /** @param {string} word */
  const isSecret = (word) =>
    words.has(word) ||
    (word.length >= TELLING_LENGTH && telling.some((secret) => word.includes(secret) || secret.includes(word)));
  return text.replace(WORD, (word) => (isSecret(word) ? '*' : word));
}
