import { everyStatement, isHostName, named } from '../statement.js';
import { splitPass } from './pass.js';

/** @import { Route, Statement } from '../statement.js' */

/**
 * A server's sockets, under names that are the same however they were written.
 * @param {Statement} server
 */
export function listensOf(server) {
  const written = named(server.block, 'listen').filter(({ words }) => !words.includes('quic'));
  const isAllTls = named(server.block, 'ssl').some(({ words }) => words[1] === 'on');
  const listens = named(server.block, 'listen').length > 0 ? written : [{ words: ['listen', '80'], at: server.at }];
  return listens.map((statement) => {
    const [, address = '', ...options] = statement.words;
    const withPort = /^unix:|(^|:)\d+$/.test(address) ? address : `${address}:80`;
    const listener = withPort.replace(/^(\*|0\.0\.0\.0):/, '');
    return { statement, listener, options, isTls: isAllTls || options.includes('ssl') };
  });
}

/**
 * The directives of this name that hold in a block: nginx takes them all from the nearest level that has any.
 * @param {Statement[]} levels From the inside out.
 * @param {string} name
 */
const inForce = (levels, name) => levels.map(({ block }) => named(block, name)).find(({ length }) => length > 0) ?? [];

/** @param {Statement} location */
function pathOf({ words }) {
  const path = words[words.length - 1].replace(/^(=|\^~)/, '');
  return path.startsWith('/') && !words[1]?.startsWith('~') ? path : null;
}

/**
 * Whether a proxy_pass speaks TLS, or starts with a variable that the config sets so that it would.
 * @param {string} target
 * @param {Statement} http
 * @param {boolean} isTls Of the listener.
 */
function maySpeakTls(target, http, isTls) {
  const name = /^\$\{?(\w+)/.exec(target)?.[1];
  if (!name) return /^https:/i.test(target);
  if (name === 'scheme') return isTls;
  return everyStatement([http]).some(({ words, block = [] }) => {
    if (words[0] === 'set') return words[1] === `$${name}` && /^https\b/i.test(words[2]);
    return words[0] === 'map' && words[2] === `$${name}` && block.some((row) => /^https\b/i.test(row.words[1]));
  });
}

/**
 * @param {Statement} pass
 * @param {Statement} http
 */
function destinationOf({ words, at }, http) {
  const { scheme, authority } = splitPass(words[1]);
  const group = named(http.block, 'upstream').find((upstream) => upstream.words[1] === authority);
  /** @type {(address: string, port: number) => string} */
  const withPort = (address, port) => (/^unix:|:\d+$/.test(address) ? address.replace(/:$/, '') : `${address}:${port}`);
  if (!group)
    return {
      group: 'no upstream block',
      upstreams: [{ address: withPort(authority, /^https/i.test(scheme) ? 443 : 80), at }],
    };
  const upstreams = named(group.block, 'server').map((server) => ({
    address: withPort(server.words[1] ?? '', 80),
    at: server.at,
  }));
  return { group: `upstream ${authority}`, upstreams };
}

/**
 * @param {Statement[]} levels From the inside out.
 * @param {boolean} isTls
 * @returns {Pick<Route, 'path' | 'isWebSocket' | 'obstacle' | 'group' | 'upstreams'>[]}
 */
function proxiedLocations(levels, isTls) {
  const http = levels[levels.length - 1];
  return named(levels[0].block, 'location').flatMap((location) => {
    const inner = [location, ...levels];
    const [pass] = [location, ...named(location.block, 'if')].flatMap(({ block }) => named(block, 'proxy_pass'));
    if (!pass) return proxiedLocations(inner, isTls);
    const isWebSocket = inForce(inner, 'proxy_set_header').some(({ words }) => /^upgrade$/i.test(words[1]) && words[2]);
    const obstacle = maySpeakTls(pass.words[1] ?? '', http, isTls)
      ? `${pass.at}: this speaks TLS to the application, which the backend does not, and without it the cost would be wrong`
      : null;
    const route = { path: pathOf(location), isWebSocket, obstacle, ...destinationOf(pass, http) };
    return [route, ...proxiedLocations(inner, isTls)];
  });
}

/**
 * @param {Statement[]} statements
 * @returns {Route[]}
 */
export function nginxRoutes(statements) {
  return named(statements, 'http').flatMap((http) => {
    const sockets = named(http.block, 'server').flatMap((server) =>
      listensOf(server).map((listen) => ({ server, ...listen })),
    );
    const routes = sockets.flatMap(({ server, listener }) => {
      if (named(server.block, 'return').length > 0) return [];
      const shared = sockets.filter((other) => other.listener === listener);
      const isTls = shared.some((other) => other.isTls);
      const redirects = named(server.block, 'if').some(
        ({ words, block }) => /\$(scheme|https|ssl_protocol)\b/.test(words.join(' ')) && named(block, 'return').length,
      );
      if (redirects && !isTls) return [];
      // The version is settled before the name is known, by the socket's default server.
      const first = shared.find(({ options }) => options.some((word) => word.startsWith('default'))) ?? shared[0];
      const has13 = inForce([first.server, http], 'ssl_protocols').some(({ words }) => words.includes('TLSv1.3'));
      const hosts = named(server.block, 'server_name')
        .flatMap(({ words }) => words.slice(1))
        .map((name) => name.toLowerCase().replace(/^\*\./, 'www.').replace(/^\./, ''))
        .filter(isHostName);
      const proxied = shared.find(({ options }) => options.includes('proxy_protocol'))?.statement;
      return proxiedLocations([server, http], isTls).map((route) => ({
        ...route,
        ...(proxied && { obstacle: `${proxied.at}: the load does not speak the PROXY protocol` }),
        listener,
        socket: listener,
        isTls,
        tlsVersion: /** @type {Route['tlsVersion']} */ (has13 ? '1.3' : '1.2'),
        hosts,
      }));
    });
    // Options such as backlog are more often on the IPv4 twin.
    return routes.sort((a, b) => Number(a.listener.startsWith('[')) - Number(b.listener.startsWith('[')));
  });
}
