import { randomFillSync } from 'node:crypto';
import { unescape as decodePercents } from 'node:querystring';
import { messageOf } from '../base/errors.js';
import { VERSION } from '../base/package.js';
import { fill } from '../plan/template.js';
import { publicUrl } from '../plan/url.js';
import { acceptFor, headerFinder, headLength, MAX_HEAD_BYTES } from '../wire/http-head.js';
import { extension, PerMessageDeflate } from '../wire/ws.js';

/** @import { Failure } from '../base/errors.js' */
/** @import { Handshake } from '../plan/handshake-plan.js' */
/** @import { Values } from '../plan/template.js' */
/** @typedef {{ headBytes: number, extensions: string | undefined }} Accepted */

const KEY_BYTES = 16;
const BLANK_KEY = Buffer.alloc(KEY_BYTES).toString('base64');
const ACCEPT_LENGTH = acceptFor(BLANK_KEY).length;
const HEAD_END = '\r\n\r\n';
const INTERIM_STATUS = /^HTTP\/1\.1 (?!101)1\d\d\b/;
const HTTP_PREFIX = Buffer.from('HTTP/');
const TLS_RECORD_TYPES = [0x15, 0x16];
const [upgradeOf, connectionOf, acceptOf, subprotocolOf, extensionsOf, locationOf] = [
  'upgrade',
  'connection',
  'sec-websocket-accept',
  'sec-websocket-protocol',
  'sec-websocket-extensions',
  'location',
].map(headerFinder);

/** @type {[RegExp, string][]} */
const STATUS_HINTS = [
  [/^2/, 'answered as a web page does; check the path, and that a proxy in between passes the Upgrade header on'],
  [/^3/, 'redirects are not followed; give the final URL'],
  [/^400/, 'check the path and headers, that any proxy passes HTTP/1.1 on, and whether the port expects wss://'],
  [/^40[13]/, 'credentials, a cookie (-H) or an --origin may be missing'],
  [/^404/, 'check the path'],
  [/^426/, 'the server saw no upgrade that it supports; check -P, and any proxy in between'],
  [/^429/, 'the server limits the rate; try --connect-rate'],
  [/^50[234]/, 'the server, or the backend behind it, is down or overloaded'],
];

/**
 * @param {string} status
 * @param {string} head
 * @returns {Failure}
 */
function refusal(status, head) {
  const detail = STATUS_HINTS.find(([pattern]) => pattern.test(status))?.[1] ?? 'the server refused the upgrade';
  return { code: `http-${status}`, detail, quote: publicUrl(locationOf(head) ?? '') };
}

/**
 * The compression that an accepted upgrade's Sec-WebSocket-Extensions agrees on.
 * @param {string} header
 * @param {number} maxPayload
 */
export function acceptDeflate(header, maxPayload) {
  const { [PerMessageDeflate.extensionName]: answers, ...others } = extension.parse(header);
  if (!answers || Object.keys(others).length > 0) throw new Error('it was not offered');
  const deflate = new PerMessageDeflate({ maxPayload });
  return { deflate, windowBits: Number(deflate.accept(answers).client_max_window_bits ?? 15) };
}

/** One call for random bytes costs as much as a hundred keys. */
const keyPool = Buffer.alloc(256 * KEY_BYTES);
let usedKeyBytes = keyPool.length;

/** A Sec-WebSocket-Key. Each connection needs its own, since servers file their clients under it. */
export function newKey() {
  if (usedKeyBytes === keyPool.length) {
    randomFillSync(keyPool);
    usedKeyBytes = 0;
  }
  usedKeyBytes += KEY_BYTES;
  return keyPool.toString('base64', usedKeyBytes - KEY_BYTES, usedKeyBytes);
}

/**
 * A copy of an upgrade request, with a key in its last header.
 * @param {Buffer} request
 * @param {string} key
 */
export function withKey(request, key) {
  const copy = Buffer.from(request);
  copy.write(key, copy.length - HEAD_END.length - key.length, 'latin1');
  return copy;
}

/**
 * Where the answer's head starts and ends, after any interim ones such as 103 Early Hints. While it is unfinished, the
 * two are equal.
 * @param {Buffer} bytes
 */
function finalHeadIn(bytes) {
  for (let start = 0; ;) {
    const end = start + headLength(bytes.subarray(start));
    if (end === start || !INTERIM_STATUS.test(bytes.toString('latin1', start, end))) return [start, end];
    start = end;
  }
}

/** Builds upgrade requests and checks their responses. */
export class Upgrader {
  /** Servers answer alike, so one compare with the last good response spares most of the checks. */
  #goodHead = Buffer.alloc(ACCEPT_LENGTH);
  #acceptOffset = 0;
  #handshake;
  /** @type {Accepted | null} */
  #goodAnswer = null;

  /** @param {Handshake} handshake */
  constructor(handshake) {
    this.#handshake = handshake;
  }

  /** @param {URL} url @param {Values} values */
  request(url, values) {
    const { version, headers, subprotocols, deflate } = this.#handshake;
    const credentials = decodePercents(`${url.username}:${url.password}`);
    const offer = deflate && extension.format({ [PerMessageDeflate.extensionName]: new PerMessageDeflate({}).offer() });
    const own = Object.entries({
      Host: url.host,
      Upgrade: 'websocket',
      Connection: 'Upgrade',
      'User-Agent': `wsbattle/${VERSION}`,
      'Sec-WebSocket-Version': version,
      'Sec-WebSocket-Protocol': fill(subprotocols.join(', '), values),
      'Sec-WebSocket-Extensions': offer,
      Authorization: credentials !== ':' && `Basic ${Buffer.from(credentials).toString('base64')}`,
    }).filter(([name, value]) => value && !headers.some(([given]) => given.toLowerCase() === name.toLowerCase()));
    const lines = [...own, ...headers.map(([name, value]) => [name, fill(value, values)])].map(
      ([name, value]) => `${name}: ${value}\r\n`,
    );
    return Buffer.from(
      `GET ${url.pathname}${url.search} HTTP/1.1\r\n${lines.join('')}Sec-WebSocket-Key: ${BLANK_KEY}${HEAD_END}`,
    );
  }

  /**
   * @param {Buffer} bytes Starts with all that the server has sent.
   * @param {number} length
   * @param {string} key
   * @param {Values} values
   * @returns {Accepted | Failure | null} Null while the response is unfinished.
   */
  check(bytes, length, key, values) {
    const good = this.#goodHead;
    const accept = acceptFor(key);
    good.write(accept, this.#acceptOffset, ACCEPT_LENGTH, 'latin1');
    if (this.#goodAnswer && length >= good.length && good.compare(bytes, 0, good.length) === 0) return this.#goodAnswer;

    const prefixBytes = Math.min(length, HTTP_PREFIX.length);
    if (HTTP_PREFIX.compare(bytes, 0, prefixBytes, 0, prefixBytes) !== 0) {
      if (TLS_RECORD_TYPES.includes(bytes[0]))
        return { code: 'tls-expected', detail: 'the server speaks TLS; use wss://' };
      return { code: 'not-http', detail: 'the answer is not HTTP; check the port' };
    }
    const [start, headBytes] = finalHeadIn(bytes.subarray(0, Math.min(length, MAX_HEAD_BYTES)));
    if (headBytes === start) {
      return length < MAX_HEAD_BYTES
        ? null
        : { code: 'header-too-long', detail: 'the response header does not end within 64 KiB' };
    }
    const head = bytes.toString('latin1', 0, headBytes);
    const failure = this.#findFault(head.slice(start), accept, values);
    if (failure) return failure;
    this.#goodHead = Buffer.from(head, 'latin1');
    this.#acceptOffset = head.indexOf(accept, start);
    this.#goodAnswer = { headBytes, extensions: extensionsOf(head.slice(start)) || undefined };
    return this.#goodAnswer;
  }

  /**
   * @param {string} head
   * @param {string} accept
   * @param {Values} values
   * @returns {Failure | null}
   */
  #findFault(head, accept, values) {
    const status = /^HTTP\/1\.[01] (\d{3})\b/.exec(head)?.[1];
    if (!status) return { code: 'not-http', detail: 'the answer has no HTTP/1 status line; check the port' };
    if (status !== '101') return refusal(status, head);
    if (upgradeOf(head)?.toLowerCase() !== 'websocket' || !/\bupgrade\b/i.test(connectionOf(head) ?? '')) {
      return { code: 'bad-upgrade', detail: 'the 101 lacks "Upgrade: websocket" or "Connection: Upgrade"' };
    }
    if (acceptOf(head) !== accept) {
      return {
        code: 'bad-accept',
        detail: 'Sec-WebSocket-Accept does not match the key: a faulty server, or a cache in between',
      };
    }
    const { subprotocols, deflate } = this.#handshake;
    const chosen = subprotocolOf(head);
    if (chosen ? !subprotocols.some((name) => fill(name, values) === chosen) : subprotocols.length > 0) {
      return {
        code: 'bad-subprotocol',
        detail: `the server chose ${chosen ? 'a subprotocol that was not' : 'none of the subprotocols'} offered`,
      };
    }
    const extensions = extensionsOf(head);
    try {
      if (extensions && !deflate) throw new Error('it was not offered');
      if (extensions) acceptDeflate(extensions, 0);
    } catch (error) {
      return { code: 'bad-extension', detail: "the server's extension is not usable", quote: messageOf(error) };
    }
    return null;
  }
}
