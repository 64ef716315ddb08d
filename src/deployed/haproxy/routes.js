import { isHostName, named } from '../statement.js';
import { isUnspoken } from './keywords.js';

/** @import { Route, Statement } from '../statement.js' */

const WEBSOCKET_NAME = /websocket|sockjs|socket.?io|(^|[^a-z])wss?([^a-z]|$)/i;

/**
 * The tests that a rule's first alternative needs to be true, each as a fetch and its values.
 * @param {string[]} condition From its `if` on.
 * @param {Statement[]} acls
 */
function testsOf([keyword, ...terms], acls) {
  const tests = [];
  for (let i = 0; keyword === 'if' && i < terms.length && !['||', 'or'].includes(terms[i]); i++) {
    const isNegated = terms[i - 1] === '!' || terms[i].startsWith('!');
    const end = terms[i].endsWith('{') ? terms.indexOf('}', i) : i;
    if (end === -1) break;
    const own = acls.filter(({ words }) => words[1] === terms[i]).map(({ words }) => words.slice(2));
    if (!isNegated) tests.push(...(end > i ? [terms.slice(i + 1, end)] : own));
    i = end;
  }
  return tests.map(([fetch = '', ...rest]) => ({
    fetch: fetch.toLowerCase(),
    values: rest.filter((word, i) => !word.startsWith('-') && !['-m', '-f'].includes(rest[i - 1])),
  }));
}

/**
 * Why no load can go to a backend's servers, if that is so.
 * @param {Statement} backend
 * @param {Statement[]} sections
 */
function obstacleIn(backend, sections) {
  const defaults = named(sections.slice(0, sections.indexOf(backend)), 'defaults').at(-1);
  const lines = [defaults, backend].flatMap((one) => named(one?.block, 'default-server', 'server', 'server-template'));
  for (const { words, at } of lines) {
    const option = words.slice(words[0] === 'default-server' ? 1 : 3).find(isUnspoken);
    if (option) return `${at}: the backend does not speak "${option}", and without it the cost would be wrong`;
  }
  return null;
}

/**
 * @param {Statement} frontend
 * @param {Statement[]} sections
 * @returns {Pick<Route, 'hosts' | 'path' | 'isWebSocket' | 'obstacle' | 'group' | 'upstreams'>[]}
 */
function rulesOf(frontend, sections) {
  const own = named(frontend.block, 'use_backend', 'default_backend');
  const inherited = named(sections, 'defaults').flatMap(({ block }) => named(block, 'default_backend'));
  const rules = [...own, ...(named(own, 'default_backend').length > 0 ? [] : inherited)].map(({ words }) => words);
  return [...rules, ...(frontend.words[0] === 'listen' ? [frontend.words.slice(0, 2)] : [])].flatMap(
    ([, name, ...condition]) => {
      const backend = named(sections, 'backend', 'listen').find(({ words }) => words[1] === name);
      if (backend && named(backend.block, 'server', 'server-template').length === 0) return [];
      const tests = testsOf(condition, named(frontend.block, 'acl'));
      /** @param {RegExp} pattern */
      const valuesOf = (pattern) => tests.filter(({ fetch }) => pattern.test(fetch)).flatMap(({ values }) => values);
      const [path] = valuesOf(/^(path|url)(_beg|_dir)?$/).filter((value) => value.startsWith('/'));
      const isWebSocket =
        valuesOf(/hdr\w*\(upgrade\)/).length > 0 ||
        WEBSOCKET_NAME.test([name, ...condition].join(' ')) ||
        named(backend?.block, 'timeout').some(({ words }) => words[1] === 'tunnel');
      return {
        hosts: valuesOf(/^(req\.)?hdr(_dom|_beg|_end)?\(host\)|^ssl_fc_sni$/)
          .map((host) => host.toLowerCase().replace(/^\./, 'www.'))
          .filter(isHostName),
        path: path ?? (valuesOf(/^(path|url)/).length > 0 || name?.includes('%[') ? null : '/'),
        isWebSocket,
        obstacle: backend ? obstacleIn(backend, sections) : null,
        group: backend ? `backend ${name}` : 'a backend that is picked as it runs',
        upstreams: named(backend?.block, 'server').map(({ words, at }) => ({ address: words[2] ?? '', at })),
      };
    },
  );
}

/** @param {string[]} options */
const stopsAtTls12 = (options) => /no-tlsv13|force-tlsv12|ssl-max-ver TLSv1\.2/.test(options.join(' '));

/**
 * @param {Statement[]} sections
 * @returns {Route[]} A listener's name is the place of its bind line.
 */
export function haproxyRoutes(sections) {
  const tlsDefaults = named(sections, 'global').flatMap(({ block }) => named(block, 'ssl-default-bind-options'));
  return named(sections, 'frontend', 'listen').flatMap((frontend) => {
    const redirects = named(frontend.block, 'redirect', 'http-request').some(({ words }) =>
      words.join(' ').includes('redirect scheme https'),
    );
    return named(frontend.block, 'bind').flatMap(({ words, at }) => {
      const isTls = words.includes('ssl');
      if ((redirects && !isTls) || /^quic/.test(words[1])) return [];
      const is12 = [words, ...tlsDefaults.map((line) => line.words)].some(stopsAtTls12);
      return rulesOf(frontend, sections).map((rule) => ({
        ...rule,
        listener: at,
        socket: words[1] ?? '',
        isTls,
        tlsVersion: /** @type {Route['tlsVersion']} */ (is12 ? '1.2' : '1.3'),
        obstacle: words.includes('accept-proxy') ? `${at}: the load does not speak the PROXY protocol` : rule.obstacle,
      }));
    });
  });
}
