import { UsageError } from '../base/errors.js';
import { fill } from './template.js';

/** @import { Values } from './template.js' */

/**
 * @param {string} template
 * @param {Values} values
 */
export const fillUrl = (template, values) => new URL(fill(template, (name) => encodeURIComponent(values(name))));

/** The URL without its credentials and query values. @param {string} url */
export function publicUrl(url) {
  const [address, ...query] = url.split('?');
  const names = query
    .join('?')
    .split('&')
    .map((pair) => (pair.includes('=') ? `${pair.split('=')[0]}=*` : '*'));
  const bare = address.replace(/^([^/]*\/\/)?[^/]*@/, '$1');
  return query.length > 0 ? `${bare}?${names.join('&')}` : bare;
}

/**
 * @param {string} typed
 * @returns {string} The URL with a ws or wss scheme.
 */
export function checkUrl(typed) {
  const url = typed.trim().replace(/^(?:http|ws)(s?):\/\//i, (_, secure) => (secure ? 'wss://' : 'ws://'));
  const shown = `"${publicUrl(typed)}"`;
  if (!/^wss?:\/\//.test(url)) throw new UsageError(`${shown} is not a WebSocket URL; start it with ws:// or wss://`);
  if (/\p{Cc}/u.test(url) || !URL.canParse(fill(url, () => '1'))) throw new UsageError(`${shown} is not a valid URL`);
  if (url.includes('#')) throw new UsageError('a WebSocket URL has no #fragment; write a literal # as %23');
  return url;
}
