/**
 * The parts of what follows proxy_pass. A scheme that is left to a variable counts as http.
 * @param {string} [target]
 */
export function splitPass(target = '') {
  const [, scheme = 'http://', authority = '', uri = ''] =
    /^(?:(https?:\/\/)|\$\{?\w+\}?:\/\/)?(unix:[^:]*:?|.*?)((?:\/|\$(?:request_uri|uri)\b).*)?$/is.exec(target) ?? [];
  return { scheme, authority, uri };
}
