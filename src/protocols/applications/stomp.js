// STOMP 1.2.
import { writeJson } from '../../base/exact-json.js';
import { parseIfJson } from '../../plan/template.js';
import { checkBrackets } from '../json.js';

/** @import { Link, Protocol, ProtocolOptions } from '../protocol.js' */
/** @typedef {{ command: string, headers: Record<string, string>, body: string }} Frame */

const MAX_FRAME_BYTES = 16 * 2 ** 20;
const MOST_PIECES = 10_000;
const [NUL, LF, CR] = [0, 10, 13];
/** @type {Record<string, string>} */
const ESCAPES = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', ':': '\\c' };
const UNESCAPES = Object.fromEntries(Object.entries(ESCAPES).map(([plain, escaped]) => [escaped, plain]));

export const subprotocol = 'v12.stomp';
export const sign = /^ERROR\r?$|\bSTOMP\b/m;

/** @param {any} payload */
export function check(payload) {
  if (!/^[A-Z]+$/.test(payload?.command)) throw new Error('a STOMP payload reads { command: SEND, headers, body }');
}

/** @param {unknown} text */
const escaped = (text) => String(text).replace(/[\\\n\r:]/g, (character) => ESCAPES[character]);
/** @param {string} text */
const unescaped = (text) => text.replace(/\\./g, (pair) => UNESCAPES[pair] ?? pair);

/** @param {{ command: string, headers?: object, body?: unknown }} frame */
export function encodeFrame({ command, headers, body = '' }) {
  const text = typeof body === 'string' ? body : writeJson(body);
  // The headers of CONNECT have no escapes, for the sake of STOMP 1.0.
  const spell = command === 'CONNECT' ? (/** @type {unknown} */ part) => String(part).replace(/[\r\n]/g, '') : escaped;
  const lines = Object.entries({ ...headers, ...(text && { 'content-length': Buffer.byteLength(text) }) }).map(
    ([name, value]) => `${spell(name)}:${spell(value)}\n`,
  );
  return `${command}\n${lines.join('')}\n${text}\0`;
}

/**
 * @param {Buffer} bytes
 * @param {number} start
 * @returns {{ frame: Frame, end: number } | null} Null while it is unfinished.
 */
function decodeFrame(bytes, start) {
  const lines = [];
  let at = start;
  while (lines.at(-1) !== '') {
    const lineEnd = bytes.indexOf(LF, at);
    if (lineEnd === -1) return null;
    lines.push(bytes.toString('utf8', at, bytes[lineEnd - 1] === CR ? lineEnd - 1 : lineEnd));
    at = lineEnd + 1;
  }
  const pairs = lines
    .slice(1, -1)
    .map((line) => (/^([^:]*):(.*)$/s.exec(line) ?? ['', '', '']).slice(1).map(unescaped));
  // Of a repeated header, the first counts.
  const headers = Object.fromEntries(pairs.reverse());
  const length = headers['content-length'];
  const end = /^\d+$/.test(length) ? at + Number(length) : bytes.indexOf(NUL, at);
  if (end === -1 || end >= bytes.length) return null;
  if (bytes[end] !== NUL) throw new Error('a frame does not end where its content-length says');
  return { frame: { command: lines[0], headers, body: bytes.toString('utf8', at, end) }, end: end + 1 };
}

/** @implements {Protocol} */
export default class Stomp {
  /** @type {Buffer[]} The start of a frame that a later message will finish. */
  #pieces = [];
  #heldBytes = 0;
  #link;
  #headers;

  /**
   * @param {Link} link
   * @param {ProtocolOptions} options
   */
  constructor(link, { connect }) {
    this.#link = link;
    this.#headers = { 'accept-version': '1.2', host: '/', 'heart-beat': '10000,10000', ...connect };
  }

  open() {
    this.send({ command: 'CONNECT', headers: this.#headers });
  }

  /** @type {Protocol['request']} */
  request(payload, id) {
    this.send({ ...payload, headers: { ...payload.headers, receipt: id } });
  }

  /** @param {Parameters<typeof encodeFrame>[0]} payload */
  send(payload) {
    this.#link.write(encodeFrame(payload));
  }

  /** @type {Protocol['receive']} */
  receive(_text, more) {
    // Joining the pieces for each that comes would take time by the square of their number.
    if (this.#heldBytes > 0 && !more.includes(NUL)) return this.#hold(more);
    const bytes = this.#heldBytes > 0 ? Buffer.concat([...this.#pieces.splice(0), more]) : more;
    this.#heldBytes = 0;
    let at = 0;
    for (;;) {
      // Heartbeats.
      while (bytes[at] === LF || bytes[at] === CR) at++;
      const decoded = decodeFrame(bytes, at);
      if (!decoded) break;
      this.#take(decoded.frame);
      at = decoded.end;
    }
    if (at < bytes.length) this.#hold(bytes.subarray(at));
  }

  /** @param {Buffer} piece */
  #hold(piece) {
    this.#heldBytes += piece.length;
    if (this.#pieces.push(Buffer.from(piece)) > MOST_PIECES || this.#heldBytes > MAX_FRAME_BYTES)
      throw new Error('a frame is over the limit of 16 MiB, or of ten thousand pieces');
  }

  /** @param {Frame} frame */
  #take(frame) {
    const link = this.#link;
    const { command, headers, body } = frame;
    checkBrackets(body);
    const id = Number(headers['receipt-id']);
    if (command === 'MESSAGE') link.push({ command, headers, body: parseIfJson(body) });
    else if (command === 'RECEIPT') link.reply(id, frame);
    else if (command === 'CONNECTED') this.#onConnected(headers);
    else if (command !== 'ERROR') throw new Error('this is no STOMP frame');
    else if (!link.error(id, frame)) link.fail(`${headers.message}: ${body}`);
  }

  /** @param {Frame['headers']} headers */
  #onConnected(headers) {
    const offeredMs = Number(String(this.#headers['heart-beat']).split(',')[0]);
    const wantedMs = Number(headers['heart-beat']?.split(',')[1]);
    if (offeredMs > 0 && wantedMs > 0) this.#link.heartbeat(Math.max(offeredMs, wantedMs), '\n');
    this.#link.opened();
  }
}
