import { UsageError } from '../base/errors.js';
import { looksLikeToken } from '../base/redact.js';
import { fill } from './template.js';

/** @import { Values } from './template.js' */

/**
 * @param {string} template
 * @param {Values} values
 */
export const fillUrl = (template, values) => new URL(fill(template, (name) => encodeURIComponent(values(name))));

/**
 * A URL, or what was meant for one, with `hide` applied to each part that may be secret.
 * @param {string} url
 * @param {(secret: string) => string} hide
 */
function takeApart(url, hide) {
  // A slash in a password makes a URL invalid, and its credentials then reach to the last @.
  const isValid = URL.canParse(fill(url, () => '1')) && /^[^/:]*:\/\//.test(url);
  const [, scheme = '', credentials = '', rest] =
    (isValid ? /^([^/]*\/\/)(?:([^/?]*)@)?(.*)$/s : /^([a-z]+:\/\/)?(?:(.*)@)?(.*)$/is).exec(url) ?? [];
  // That @ may as well be in a query value, and then what follows is the rest of one.
  if (credentials.includes('?')) return { credentials, shown: `${scheme}${hide(rest)}` };
  const [address, ...query] = rest.split('?');
  const segments = address
    .split('/')
    .map((segment, i) =>
      (i > 0 || !scheme) && (looksLikeToken(fill(segment, () => '')) || /.@/.test(segment)) ? hide(segment) : segment,
    );
  const pairs = query
    .join('?')
    .split('&')
    .map((pair) => {
      const [, name, value] = /^([^=]*)=([^=].*)$/s.exec(pair) ?? [];
      return name && !looksLikeToken(name) ? `${name}=${hide(value)}` : hide(pair);
    });
  return { credentials, shown: `${scheme}${segments.join('/')}${query.length > 0 ? `?${pairs.join('&')}` : ''}` };
}

/**
 * The URL without its credentials, its query values and the path segments that look like tokens.
 * @param {string} url
 */
export const publicUrl = (url) => takeApart(url, () => '*').shown;

/**
 * What `publicUrl` leaves out.
 * @param {string} url
 */
export function secretsInUrl(url) {
  let others = '';
  const { credentials } = takeApart(url, (secret) => {
    others += ` ${secret}`;
    return '';
  });
  return { credentials, others };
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
