// No protocol: text or JSON. A reply has its request's id, or else is the next message.
import { writeJson } from '../../base/exact-json.js';
import { parseIfJson } from '../../plan/template.js';
import { reportsError } from '../json.js';
import { BY_ORDER } from '../protocol.js';

/** @import { Link, Protocol, ProtocolOptions } from '../protocol.js' */

export const ignoresBytes = true;
export const takesText = true;

/** @implements {Protocol} */
export default class Plain {
  #link;
  #field;

  /**
   * @param {Link} link
   * @param {ProtocolOptions} options
   */
  constructor(link, { match }) {
    this.#link = link;
    this.#field = match;
  }

  /**
   * Servers differ on whether an id comes back as a number or as text.
   * @param {any} message
   */
  #idOf(message) {
    const id = message?.[this.#field];
    return typeof id === 'string' || typeof id === 'number' || typeof id === 'bigint' ? String(id) : BY_ORDER;
  }

  /** @param {unknown} payload */
  request(payload) {
    this.send(payload);
    return this.#idOf(typeof payload === 'string' ? parseIfJson(payload) : payload);
  }

  /** @param {unknown} payload */
  send(payload) {
    this.#link.write(typeof payload === 'string' || Buffer.isBuffer(payload) ? payload : writeJson(payload));
  }

  /** @param {string} text */
  receive(text) {
    const link = this.#link;
    const message = parseIfJson(text);
    const outcome = reportsError(message) ? 'error' : 'reply';
    if (!link[outcome](this.#idOf(message), message) && !link[outcome](BY_ORDER, message)) link.push(message, text);
  }
}
