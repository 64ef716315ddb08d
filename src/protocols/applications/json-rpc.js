// JSON-RPC 2.0.
import { parseJson, writeJson } from '../../base/exact-json.js';

/** @import { Link, Protocol } from '../protocol.js' */

export const ignoresBytes = true;
export const sign = /"jsonrpc"/;

/** @param {any} payload */
export function check(payload) {
  if (typeof payload?.method !== 'string') throw new Error('a JSON-RPC payload reads { method, params }');
}

/** @implements {Protocol} */
export default class JsonRpc {
  #lastRequest = '';
  #link;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  /** @type {Protocol['request']} */
  request({ method, params }, id) {
    this.#lastRequest = writeJson({ jsonrpc: '2.0', id, method, params });
    this.#link.write(this.#lastRequest);
  }

  /** @type {Protocol['send']} */
  send({ method, params }) {
    this.#link.write(writeJson({ jsonrpc: '2.0', method, params }));
  }

  /** @param {string} text */
  receive(text) {
    const parsed = parseJson(text);
    if (Array.isArray(parsed)) for (const message of parsed) this.#take(message);
    else this.#take(parsed, text);
  }

  /**
   * @param {any} message
   * @param {string} [text]
   */
  #take(message, text) {
    const link = this.#link;
    if (typeof message !== 'object' || message === null) throw new Error('this is no JSON-RPC message');
    if ('method' in message) this.#takeCall(message, text);
    else if (message.error && (message.id ?? null) === null) link.fail(message);
    else if (message.error) link.error(Number(message.id), message);
    else if ('result' in message) link.reply(Number(message.id), message);
    else link.push(message, text);
  }

  /**
   * The server's own requests have ids too, from a count of its own.
   * @param {{ id?: unknown }} call
   * @param {string} [text]
   */
  #takeCall(call, text) {
    const { id = null } = call;
    // An echo server would hand this answer back, and it would pass for the reply.
    if (id !== null && text !== this.#lastRequest) this.#link.write(writeJson({ jsonrpc: '2.0', id, result: null }));
    this.#link.push(call, text);
  }
}
