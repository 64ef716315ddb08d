import { isIP } from 'node:net';
import { blame, UsageError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { requirePackage } from '../base/require.js';

/** @import { Settings } from './settings.js' */

export const MAX_PEM_BYTES = 10e6;
const TOKEN = /^[!#$%&'*+.^`|~\w-]+$/;
const OWN_HEADERS = /^(upgrade|connection|sec-websocket-(key|version|extensions))$/i;
const SUBPROTOCOL_HEADER = /^sec-websocket-protocol$/i;

/** @param {string} value */
export const fitsInHeader = (value) => !/[^\P{Cc}\t]/u.test(value);

/**
 * @param {string} typed
 * @returns {[string, string]}
 */
function parseHeader(typed) {
  const [, name = '', value = ''] = /^\s*([^:]*?)\s*:(.*)$/s.exec(typed) ?? [];
  if (!TOKEN.test(name)) throw new UsageError('--header must read "Name: value", with no space in the name');
  if (OWN_HEADERS.test(name)) throw new UsageError(`--header: ${name} is part of the upgrade and cannot be set`);
  if (!fitsInHeader(value)) throw new UsageError(`the value of header ${name} has a line break or control character`);
  return [name, value.trim()];
}

/** @param {Settings} settings */
function planTls(settings) {
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) => {
    const pem = settings[name] === undefined ? undefined : readText(settings[name], MAX_PEM_BYTES);
    if (pem?.includes('-----BEGIN ') === false) throw new UsageError(`--${name}: ${settings[name]} is not a PEM file`);
    return pem;
  });
  if (ca?.includes('CERTIFICATE-----') === false) throw new UsageError(`--ca: ${settings.ca} holds no certificate`);
  if (key && !cert) throw new UsageError('--key needs --cert');
  if (cert && !key && !cert.includes('PRIVATE KEY')) throw new UsageError('--cert needs --key');
  /** @type {import('node:tls').SecureContextOptions & { ca?: string, cert?: string, key?: string }} */
  const context = { ca, cert, key: key ?? cert };
  if (cert) blame('--cert and --key', () => requirePackage('node:tls').createSecureContext(context));
  return {
    context,
    verify: !settings.insecure,
    servername: /** @type {string | null} */ (settings.servername ?? null),
  };
}

/**
 * The part of a plan that decides how a connection opens.
 * @param {Settings} settings
 */
export function planHandshake(settings) {
  const origin = settings.protocol === '8' ? 'Sec-WebSocket-Origin' : 'Origin';
  const typed = [...(settings.header ?? []), ...(settings.origin ? [`${origin}: ${settings.origin}`] : [])];
  const headers = typed.map(parseHeader);
  const inHeaders = headers.filter(([name]) => SUBPROTOCOL_HEADER.test(name)).map(([, value]) => value);
  /** @type {string[]} */
  const subprotocols = [...(settings.subprotocol ?? []), ...inHeaders].flatMap((list) => list.trim().split(/ *, */));
  if (!subprotocols.every((name) => TOKEN.test(name.replace(/[{}]/g, '')))) {
    throw new UsageError('--subprotocol takes names without spaces or separators, such as graphql-ws');
  }
  /** @type {string[]} */
  const localAddresses = (settings['local-address'] ?? []).flatMap((/** @type {string} */ list) => list.split(/ *, */));
  const notAnAddress = localAddresses.find((address) => !isIP(address));
  if (notAnAddress !== undefined) throw new UsageError(`--local-address: "${notAnAddress}" is not an IP address`);
  return {
    version: settings.protocol === '8' ? 8 : 13,
    headers: headers.filter(([name]) => !SUBPROTOCOL_HEADER.test(name)),
    subprotocols,
    deflate: Boolean(settings.deflate),
    localAddresses,
    tls: planTls(settings),
  };
}

/** @typedef {ReturnType<typeof planHandshake>} Handshake */
