// GraphQL over WebSocket, as the graphql-ws library speaks it.
import { parseJson, writeJson } from '../../base/exact-json.js';

/** @import { Link, Protocol, ProtocolOptions } from '../protocol.js' */

export const subprotocol = 'graphql-transport-ws';
export const ignoresBytes = true;
export const sign = /^closed-4406|^closed-4400|"connection_(ack|error)"/m;

/** @param {any} payload */
export function check(payload) {
  if (typeof payload?.query !== 'string') throw new Error('a GraphQL payload reads { query, variables }');
}

/** @implements {Protocol} */
export default class GraphqlWs {
  #link;
  #parameters;

  /**
   * @param {Link} link
   * @param {ProtocolOptions} options
   */
  constructor(link, { connect }) {
    this.#link = link;
    this.#parameters = connect;
  }

  open() {
    this.#link.write(writeJson({ type: 'connection_init', payload: this.#parameters }));
  }

  /** @type {Protocol['request']} */
  request(payload, id) {
    this.send(payload, id);
  }

  /** @type {Protocol['send']} */
  send(payload, id) {
    this.#link.write(writeJson({ id: String(id), type: 'subscribe', payload }));
  }

  /** @param {string} text */
  receive(text) {
    const link = this.#link;
    const { type, id, payload } = parseJson(text) ?? {};
    if (type === 'next' && !(payload instanceof Object)) throw new Error('a next has no payload');
    if (type === 'error' || (type === 'next' && payload.errors?.length > 0)) {
      const result = type === 'error' ? { errors: payload } : payload;
      // No step waits for a subscription, so its failure would otherwise go unseen.
      if (!link.error(Number(id), result)) link.fail(result);
    } else if (type === 'next') {
      if (!link.reply(Number(id), payload)) link.push(payload, text);
    } else if (type === 'complete') link.error(Number(id), 'it completed with no result');
    else if (type === 'ping') link.write('{"type":"pong"}');
    else if (type === 'connection_ack') link.opened();
    else if (type !== 'pong') throw new Error('this is no graphql-ws message');
  }
}
