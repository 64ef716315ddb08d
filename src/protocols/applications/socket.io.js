// Socket.IO 4, over Engine.IO's WebSocket transport.
import { parseJson, writeJson } from '../../base/exact-json.js';
import { reportsError } from '../json.js';

/** @import { Link, Protocol, ProtocolOptions } from '../protocol.js' */

const ENGINE = { open: '0', close: '1', ping: '2', pong: '3', message: '4' };
const PACKET = { connect: '0', disconnect: '1', event: '2', ack: '3', refusal: '4', binaryEvent: '5', binaryAck: '6' };
/** After the two types: attachments, namespace and id. */
const HEAD = /^4[0-6](?:(\d+)-)?(?:\/[^,]*,?)?(\d*)/;
const URL_PARTS = /^(\w+:\/\/[^/?]*)([^?]*)\??(.*)$/s;

export const ignoresBytes = true;
export const sign = /\/socket\.io\b|[?&]EIO=|^0\{"sid"/m;
/** Engine.IO hangs up on an upgrade at any path but its own. */
export const faintSign = /^hang-up the server hung up on the upgrade/m;

/**
 * As in Socket.IO's own client, a URL's path is the namespace. One that is plainly the engine's path stays so, and
 * the namespace is then in the query.
 * @param {string} url
 */
function takeApart(url) {
  const [, origin, path, query] = URL_PARTS.exec(url) ?? [];
  const parameters = new URLSearchParams(query);
  const isEnginePath = /\/socket\.io\/?$/.test(path) || parameters.has('EIO');
  const needed = Object.entries({ EIO: 4, transport: 'websocket' }).filter(([name]) => !parameters.has(name));
  const pairs = [query, ...needed.map((pair) => pair.join('='))].filter(Boolean);
  return {
    engineUrl: `${origin}${isEnginePath ? path.replace(/\/?$/, '/') : '/socket.io/'}?${pairs.join('&')}`,
    namespace: (isEnginePath ? parameters.get('namespace') : path) || '/',
  };
}

/** @param {string} url */
export const address = (url) => takeApart(url).engineUrl;

/** @param {any} payload */
export function check(payload) {
  if (!Array.isArray(payload) || typeof payload[0] !== 'string')
    throw new Error('a Socket.IO payload reads [event, ...arguments]');
}

/** @param {unknown} data */
function listOf(data) {
  if (!Array.isArray(data)) throw new Error('a packet has no list of arguments');
  return data;
}

/** @implements {Protocol} */
export default class SocketIo {
  /** Binary messages still to come. Until they have, the packet that they belong to has not arrived. */
  #attachmentCount = 0;
  #heldPacket = '';
  #link;
  #auth;
  #prefix;

  /**
   * @param {Link} link
   * @param {ProtocolOptions} options
   */
  constructor(link, { connect, url }) {
    const { namespace } = takeApart(url);
    this.#link = link;
    this.#auth = connect;
    this.#prefix = namespace === '/' ? '' : `${namespace},`;
  }

  /** The server speaks first. */
  open() {}

  /** @type {Protocol['request']} */
  request(payload, id) {
    this.#write(PACKET.event, id + writeJson(payload));
  }

  /** @type {Protocol['send']} */
  send(payload) {
    this.#write(PACKET.event, writeJson(payload));
  }

  /**
   * @param {string} type
   * @param {string} body
   */
  #write(type, body) {
    this.#link.write(ENGINE.message + type + this.#prefix + body);
  }

  /** @param {string} text */
  receive(text) {
    if (this.#attachmentCount > 0) this.#takeAttachment();
    else if (text[0] === ENGINE.message) this.#takePacket(text, false);
    else if (text === ENGINE.ping) this.#link.write(ENGINE.pong);
    else if (text[0] === ENGINE.open) this.#write(PACKET.connect, writeJson(this.#auth) ?? '');
    else if (text === ENGINE.close) this.#link.fail('the server closed the session');
    else if (!/^[36]/.test(text)) throw new Error('this is no Engine.IO packet');
  }

  #takeAttachment() {
    if (--this.#attachmentCount > 0) return;
    this.#takePacket(this.#heldPacket, true);
    this.#heldPacket = '';
  }

  /**
   * @param {string} text
   * @param {boolean} hasItsAttachments
   */
  #takePacket(text, hasItsAttachments) {
    const link = this.#link;
    const found = HEAD.exec(text);
    if (!found) throw new Error('this is no Socket.IO packet');
    // By index, since taking a match apart as a list runs an iterator.
    const { 0: head, 1: attachments, 2: id } = found;
    if (attachments && !hasItsAttachments && Number(attachments) > 0) {
      this.#attachmentCount = Number(attachments);
      this.#heldPacket = text;
      return;
    }
    const data = text.length > head.length ? parseJson(text.slice(head.length)) : undefined;
    switch (text[1]) {
      case PACKET.ack:
      case PACKET.binaryAck:
        return void (reportsError(listOf(data)[0]) ? link.error(Number(id), data) : link.reply(Number(id), data));
      case PACKET.event:
      case PACKET.binaryEvent:
        if (id) this.#write(PACKET.ack, `${id}[]`);
        return link.push(listOf(data), text);
      case PACKET.connect:
        return link.opened();
      default:
        return link.fail(data ?? 'the server disconnected this socket');
    }
  }
}
