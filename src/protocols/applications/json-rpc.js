// JSON-RPC 2.0.

/** @import { Link, Protocol } from '../protocol.js' */

export const ignoresBytes = true;
export const sign = /"jsonrpc"/;

/** @param {any} payload */
export function check(payload) {
  if (typeof payload?.method !== 'string') throw new Error('a JSON-RPC payload reads { method, params }');
}

/** @implements {Protocol} */
export default class JsonRpc {
  #link;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  /** @type {Protocol['request']} */
  request({ method, params }, id) {
    this.#link.write(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
  }

  /** @type {Protocol['send']} */
  send({ method, params }) {
    this.#link.write(JSON.stringify({ jsonrpc: '2.0', method, params }));
  }

  /** @param {string} text */
  receive(text) {
    const parsed = JSON.parse(text);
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
    // The server's own requests have ids too, from a count of its own.
    if ('method' in message) link.push(message, text);
    else if (message.error && message.id === null) link.fail(message);
    else if (message.error) link.error(Number(message.id), message);
    else if ('result' in message) link.reply(Number(message.id), message);
    else link.push(message, text);
  }
}
