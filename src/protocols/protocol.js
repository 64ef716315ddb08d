import { isAbsolute, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { types } from 'node:util';
import { PROTOCOLS_FOLDER } from '../base/package.js';

/**
 * @typedef {object} Link One connection, as its protocol sees it.
 * @property {(data: string | Buffer) => void} write Sends one WebSocket message: text, or binary for a Buffer.
 * @property {(everyMs: number, text: string) => void} heartbeat Writes this again and again.
 * @property {() => void} opened The server has accepted what `open` began.
 * @property {(id: unknown, value: unknown) => boolean} reply Returns whether a request was waiting for it.
 *   Ids are compared strictly: 1 is not '1'.
 * @property {(id: unknown, value: unknown) => boolean} error The same for a reply that reports an error.
 * @property {(id: unknown) => boolean} readsReply Where it is false, nothing looks at the value of a good reply.
 * @property {(value: unknown, text?: string) => void} push A message that answers nothing. Its text spares writing
 *   it out again in the search for stamps.
 * @property {boolean} readsPushes Where it is false, only their text is looked at.
 * @property {(words: unknown) => void} fail The server has refused or ended the whole conversation.
 */

/**
 * @typedef {object} ProtocolOptions
 * @property {any} connect The value of --connect, with this user's placeholders filled.
 * @property {string} match The value of --match.
 * @property {string} url As it was typed, with this user's placeholders filled.
 */

/**
 * @typedef {object} Protocol Speaks for one connection. What `receive` throws is taken for a malformed message.
 * @property {() => void} [open] Where there is one, steps wait for `link.opened`.
 * @property {(payload: any, id: number) => string | number | symbol | void} request Writes it. Returns the id that its reply will have, unless
 *   that is the one given; `BY_ORDER` where it will have none.
 * @property {(payload: any, id: number) => void} send Writes one that gets no reply.
 * @property {(text: string, bytes: Buffer) => void} receive One WebSocket message, which may hold several of its own.
 */

/**
 * @typedef {object} ProtocolModule A file in applications/, or a user's own.
 * @property {new (link: Link, options: ProtocolOptions) => Protocol} default
 * @property {string} [subprotocol] Asked for, unless --subprotocol is given.
 * @property {(url: string) => string} [address] The URL to dial, for the one that was typed.
 * @property {(payload: any) => void} [check] Throws on a payload that it could not send.
 * @property {boolean} [takesText] A payload that is text stays text, even if it holds JSON.
 * @property {boolean} [takesWrittenJson] For a built-in that only hands its payload to `writeJson`.
 * @property {boolean} [ignoresBytes] `receive` reads only its text, which lets most messages skip a copy.
 * @property {RegExp} [sign] Knows its server by the URL, errors and stray message of a run that did not speak it.
 * @property {RegExp} [faintSign] The same, where other servers may do likewise.
 */

const METHODS = ['request', 'send', 'receive'];

/** The id of a request that the next message answers. */
export const BY_ORDER = Symbol('by order');

/**
 * @param {string} name A built-in's name, or the absolute path of a module.
 * @returns {Promise<ProtocolModule>}
 */
export async function loadProtocol(name) {
  const module = await import(pathToFileURL(isAbsolute(name) ? name : join(PROTOCOLS_FOLDER, `${name}.js`)).href);
  const lacking = METHODS.find((key) => typeof module.default?.prototype?.[key] !== 'function');
  if (lacking) throw new Error(`its default export must be a class with a ${lacking} method`);
  const awaiting = ['open', ...METHODS].find((key) => types.isAsyncFunction(module.default.prototype[key]));
  if (awaiting) throw new Error(`its ${awaiting} method cannot be async, since nothing waits for it`);
  return module;
}
