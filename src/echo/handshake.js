// How the echo backend answers an HTTP request (RFC 6455, 4.2).
import { STATUS_CODES } from 'node:http';
import { acceptFor, headerFinder, MAX_HEAD_BYTES } from '../wire/http-head.js';
import { Compression } from './compression.js';

/** @typedef {{ response: string, isUpgrade: boolean, compression: Compression | null }} Answer */

const [hostOf, upgradeOf, connectionOf, keyOf, versionOf, subprotocolsOf, extensionsOf] = [
  'host',
  'upgrade',
  'connection',
  'sec-websocket-key',
  'sec-websocket-version',
  'sec-websocket-protocol',
  'sec-websocket-extensions',
].map(headerFinder);

const REQUEST_LINE = /^([A-Z-]+) \S+ HTTP\/(\d\.\d)\r\n/;
const LISTS_WEBSOCKET = /(?:^|,)\s*websocket\s*(?:,|$)/i;
const LISTS_UPGRADE = /(?:^|,)\s*upgrade\s*(?:,|$)/i;
const ONE_HOST = /^[^\s,]+$/;
const KEY_OF_16_BYTES = /^[A-Za-z0-9+/]{22}==$/;
const HEALTH_CHECK_METHODS = ['GET', 'HEAD', 'OPTIONS'];
const ASK_FOR_UPGRADE = 'Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13, 8\r\n';

/**
 * A response that ends the connection.
 * @param {string} method
 * @param {number} status
 * @param {string} text
 * @param {string} [headers]
 * @returns {Answer}
 */
const plainAnswer = (method, status, text, headers = '') => ({
  response:
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}Connection: close\r\nContent-Type: text/plain\r\n` +
    `Content-Length: ${text.length + 1}\r\n\r\n${method === 'HEAD' ? '' : `${text}\n`}`,
  isUpgrade: false,
  compression: null,
});

export const HEAD_TOO_LONG = plainAnswer('', 431, `The request's head must end within ${MAX_HEAD_BYTES} bytes.`);

/**
 * Checks all of a request: nginx tunnels any 101, so a lenient backend would pass a config that no real one works with.
 * @param {string} head
 * @returns {Answer}
 */
export function answerRequest(head) {
  const [, method = '', httpVersion] = REQUEST_LINE.exec(head) ?? [];
  if (!method) return plainAnswer(method, 400, 'This is no HTTP request.');
  if (!httpVersion.startsWith('1.')) return plainAnswer(method, 505, 'Only HTTP/1 is spoken here.');
  const key = keyOf(head);
  const version = versionOf(head);
  const asksForWebSocket = LISTS_WEBSOCKET.test(upgradeOf(head) ?? '');
  // "Connection: upgrade" alone is no sign of a WebSocket: many proxy configs set it on every request.
  if (!asksForWebSocket && key === undefined && version === undefined) {
    const allow = `Allow: ${HEALTH_CHECK_METHODS.join(', ')}\r\n`;
    return plainAnswer(method, HEALTH_CHECK_METHODS.includes(method) ? 200 : 405, 'wsbattle echo', allow);
  }

  if (method !== 'GET') return plainAnswer(method, 405, 'An upgrade must be a GET.', 'Allow: GET\r\n');
  if (!asksForWebSocket) return plainAnswer(method, 426, '"Upgrade: websocket" is missing.', ASK_FOR_UPGRADE);
  if (!LISTS_UPGRADE.test(connectionOf(head) ?? ''))
    return plainAnswer(method, 426, '"Connection: Upgrade" is missing.', ASK_FOR_UPGRADE);
  if (httpVersion === '1.0') return plainAnswer(method, 400, 'An upgrade needs HTTP/1.1.');
  if (!ONE_HOST.test(hostOf(head) ?? '')) return plainAnswer(method, 400, 'There must be one Host.');
  if (key === undefined || !KEY_OF_16_BYTES.test(key))
    return plainAnswer(method, 400, 'There must be one Sec-WebSocket-Key, of 16 bytes in base64.');
  if (version !== '13' && version !== '8')
    return plainAnswer(method, 426, 'Sec-WebSocket-Version must be 13 or 8.', ASK_FOR_UPGRADE);

  const offers = extensionsOf(head);
  let compression;
  try {
    compression = offers ? Compression.agreeOn(offers) : null;
  } catch {
    return plainAnswer(method, 400, 'Sec-WebSocket-Extensions is malformed.');
  }
  const subprotocol = subprotocolsOf(head)?.match(/[^\s,]+/)?.[0];
  const response =
    `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${acceptFor(key)}\r\n` +
    (subprotocol ? `Sec-WebSocket-Protocol: ${subprotocol}\r\n` : '') +
    (compression ? `Sec-WebSocket-Extensions: ${compression.header}\r\n` : '');
  return { response: `${response}\r\n`, isUpgrade: true, compression };
}
