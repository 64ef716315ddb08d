import { refusal } from './statement.js';

/** @import { Route } from './statement.js' */

const ANY_HOST = /^(|\*|0\.0\.0\.0|\[?::\]?)$/;
const LOOPBACK = /^(localhost|127\.[\d.]+|\[?::1\]?)$/;

/**
 * An address of nginx's or HAProxy's. A named socket has no port.
 * @param {string} address
 */
function partsOf(address) {
  const bare = address.replace(/^(unix[:@]|ipv[46]@)/, '');
  const [, host = '', port] = /^(?:(.*):)?(\d+)$/.exec(bare) ?? ['', bare];
  return { host: host === 'localhost' ? '127.0.0.1' : host, port };
}

/**
 * @param {string} upstream
 * @param {string} socket
 */
function reaches(upstream, socket) {
  const [to, own] = [upstream, socket].map(partsOf);
  return to.port === own.port && (to.host === own.host || (ANY_HOST.test(own.host) && LOOPBACK.test(to.host)));
}

/**
 * A copy has one port, so of a config that forwards to itself it would measure one hop, and miss a change to the other.
 * @param {Route} taken The route of the load.
 * @param {Route[]} routes
 * @param {(route: Route) => boolean} fitsLoad
 */
export function refuseSecondHop(taken, routes, fitsLoad) {
  /** @type {(from: Route, to: Route) => { at: string } | undefined} */
  const hop = (from, to) => from.upstreams.find(({ address }) => reaches(address, to.socket));
  for (const other of routes.filter(({ socket }) => socket !== taken.socket)) {
    const place = hop(taken, other) ?? (fitsLoad(other) && hop(other, taken));
    if (place)
      throw refusal(place, "this leads to another of the config's own ports, and a copy would measure one hop");
  }
}
