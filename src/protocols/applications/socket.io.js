// Socket.IO 4, over Engine.IO's WebSocket transport.
import { parseJson, writeJson } from '../../base/exact-json.js';
import { reportsError } from '../json.js';
import { isPlainList } from '../plain-json.js';

/** @import { Link, Protocol, ProtocolOptions } from '../protocol.js' */

const ENGINE = { open: '0', close: '1', ping: '2', pong: '3', message: '4' };
const PACKET = { connect: '0', disconnect: '1', event: '2', ack: '3', refusal: '4', binaryEvent: '5', binaryAck: '6' };
/** @type {unknown} Stands for arguments that no step looks at. */
const UNREAD = [];
const ZERO = '0'.charCodeAt(0);
const URL_PARTS = /^(\w+:\/\/[^/?]*)([^?]*)\??(.*)$/s;

export const ignoresBytes = true;
export const takesWrittenJson = true;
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

/** @param {number} code */
const isDigit = (code) => code >= ZERO && code <= ZERO + 9;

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
    else if (text[0] === ENGINE.message) this.#takePacket(text);
    else if (text === ENGINE.ping) this.#link.write(ENGINE.pong);
    else if (text[0] === ENGINE.open) this.#write(PACKET.connect, writeJson(this.#auth) ?? '');
    else if (text === ENGINE.close) this.#link.fail('the server closed the session');
    else if (!/^[36]/.test(text)) throw new Error('this is no Engine.IO packet');
  }

  /** @param {string} text A packet that has binary arguments. */
  #holdPacket(text) {
    const [, count, rest] = /^4.(\d+)-(.*)$/s.exec(text) ?? [];
    if (!count) throw new Error('this is no Socket.IO packet');
    this.#heldPacket = ENGINE.message + (text[1] === PACKET.binaryAck ? PACKET.ack : PACKET.event) + rest;
    this.#attachmentCount = Number(count);
    if (this.#attachmentCount === 0) this.#takePacket(this.#heldPacket);
  }

  #takeAttachment() {
    if (--this.#attachmentCount > 0) return;
    this.#takePacket(this.#heldPacket);
    this.#heldPacket = '';
  }

  /** @param {string} text The two types, then perhaps a namespace, an id and JSON. */
  #takePacket(text) {
    const link = this.#link;
    const type = text[1];
    if (type === PACKET.binaryAck || type === PACKET.binaryEvent) return this.#holdPacket(text);
    const idStart = text[2] === '/' ? text.indexOf(',') + 1 || text.length : 2;
    let id = 0;
    let at = idStart;
    for (; isDigit(text.charCodeAt(at)); at++) id = 10 * id + (text.charCodeAt(at) - ZERO);
    const isUnread = type === PACKET.ack ? !link.readsReply(id) : type === PACKET.event && !link.readsPushes;
    let data = UNREAD;
    if (!isUnread || !isPlainList(text, at)) data = at < text.length ? parseJson(text.slice(at)) : undefined;
    switch (type) {
      case PACKET.ack:
        return void (reportsError(listOf(data)[0]) ? link.error(id, data) : link.reply(id, data));
      case PACKET.event:
        if (at > idStart) this.#write(PACKET.ack, `${text.slice(idStart, at)}[]`);
        return link.push(listOf(data), text);
      case PACKET.connect:
        return link.opened();
      case PACKET.disconnect:
      case PACKET.refusal:
        return link.fail(data ?? 'the server disconnected this socket');
      default:
        throw new Error('this is no Socket.IO packet');
    }
  }
}
