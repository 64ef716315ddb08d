import { UsageError } from '../base/errors.js';
import { refuseSecondHop } from './hops.js';

/** @import { Listeners, Route } from './statement.js' */
/** @typedef {{ host?: string, path?: string }} Aim What the load asks for. */

const MOST_NAMED = 8;

/** @param {string[]} choices */
const someOf = (choices) =>
  choices.slice(0, MOST_NAMED).join(' or ') + (choices.length > MOST_NAMED ? ' or others' : '');

/**
 * Those that pass the test, or all if none does.
 * @param {Route[]} routes
 * @param {(route: Route) => unknown} test
 */
const preferring = (routes, test) => (routes.some(test) ? routes.filter(test) : routes);

/** @param {string | undefined} host */
const nameIn = (host) => host?.toLowerCase().replace(/:\d+$/, '');

/**
 * The routes that a WebSocket with this aim most likely takes.
 * @param {Route[]} routes
 * @param {Aim} aim
 */
function likeliest(routes, { host, path }) {
  const name = nameIn(host);
  const byName = preferring(routes, ({ hosts }) => name && hosts.includes(name));
  const byHost = preferring(byName, ({ hosts }) => name && (hosts.includes(name) || hosts.length === 0));
  const byPath = preferring(byHost, (route) => path && (route.path === null || path.startsWith(route.path)));
  const byUpgrade = preferring(byPath, ({ isWebSocket }) => isWebSocket);
  const longest = Math.max(...byUpgrade.map((route) => route.path?.length ?? 0));
  const closest = preferring(byUpgrade, (route) => path && route.path?.length === longest);
  return preferring(closest, ({ obstacle }) => !obstacle);
}

/**
 * Fills in what the user has not said, where all the configs leave just one choice.
 * @param {Route[]} routes Of all the configs, so that one which has lost its Upgrade header is asked the same.
 * @param {Aim} given
 * @returns {Aim}
 */
export function findAim(routes, given) {
  const likely = likeliest(routes, given);
  const withNames = likely.filter(({ hosts }) => hosts.length > 0);
  const host = given.host ?? withNames[0]?.hosts.find((name) => withNames.every(({ hosts }) => hosts.includes(name)));
  if (!host && withNames.length > 0) {
    const names = [...new Set(withNames.map(({ hosts }) => hosts[0]))];
    throw new UsageError(`the WebSocket could be at ${someOf(names)}; choose with --header 'Host: ${names[0]}'`);
  }
  if (given.path) return { host, path: given.path };
  const paths = [...new Set(likeliest(routes, { host }).map(({ path }) => path))];
  if (paths.length === 1 && paths[0] !== null) return { host, path: paths[0] };
  const choices = paths.map((path) => path ?? 'a path that no prefix gives');
  throw new UsageError(`the WebSocket could be at ${someOf(choices)}; choose with --path`);
}

/**
 * Which of a config's ports take the load.
 * @param {Route[]} routes
 * @param {Aim} aim
 * @returns {{ listeners: Listeners, tlsVersion: Route['tlsVersion'] | undefined, group: string }}
 */
export function chooseListeners(routes, aim) {
  const likely = likeliest(routes, aim);
  if (likely[0].obstacle) throw new UsageError(likely[0].obstacle);
  const [plain, tls] = [false, true].map((wanted) => likely.find(({ isTls }) => isTls === wanted));
  /** @param {Route} route */
  const fitsLoad = ({ hosts, path }) =>
    (hosts.length === 0 || hosts.includes(nameIn(aim.host) ?? '')) && (aim.path ?? '/').startsWith(path ?? '/');
  for (const taken of [plain, tls]) if (taken) refuseSecondHop(taken, routes, fitsLoad);
  const listeners = { plain: plain?.listener ?? null, tls: tls?.listener ?? null };
  return { listeners, tlsVersion: tls?.tlsVersion, group: likely[0].group };
}
