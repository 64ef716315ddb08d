import { basename } from 'node:path';
import { blame, UsageError } from '../base/errors.js';
import { findAim } from '../deployed/aim.js';
import { readDeployed } from '../deployed/deployed-config.js';
import { planProxy } from './proxy-spec.js';

/** @import { ProxySpec } from './proxy-spec.js' */
/** @import { Settings } from './settings.js' */
/** @typedef {{ sweep: import('./points.js').Sweep, values: Settings, settings: Settings }} Point */

const HOST_HEADER = /^\s*host\s*:\s*/i;

/**
 * The targets of --config. Each is named for its file, or its path where two files share a name.
 * @param {unknown} typed
 */
export function configTargets(typed = []) {
  const paths = [typed].flat().map(String);
  if (new Set(paths).size < paths.length) throw new UsageError('--config names one file twice');
  const areDistinct = new Set(paths.map((path) => basename(path))).size === paths.length;
  return paths.map((config) => planProxy({ name: areDistinct ? basename(config) : config, config }, '.'));
}

/**
 * Each deployed config as it was at a commit.
 * @param {ProxySpec[]} specs
 * @param {unknown} ref
 * @returns {ProxySpec[]}
 */
export function earlierTargets(specs, ref) {
  if (ref === undefined) return [];
  if (!specs.some(({ deployed }) => deployed)) throw new UsageError('--against needs --config');
  return specs.flatMap(({ deployed, ...spec }) => {
    if (!deployed) return [];
    const earlier = blame('--against', () => readDeployed(deployed.path, String(ref)));
    if (earlier.kind !== deployed.kind)
      throw new UsageError(`--against: at ${ref}, ${spec.name} was a config for ${earlier.kind}`);
    return { ...spec, name: `${spec.name}@${ref}`, deployed: earlier };
  });
}

/**
 * The Host and path that the user has asked for. A config is copied once, so they hold for the whole battle.
 * @param {Point[]} points
 */
function givenAim(points) {
  const aims = points.map(({ settings: { header = [], path } }) => ({
    host: header.find((/** @type {string} */ line) => HOST_HEADER.test(line))?.replace(HOST_HEADER, ''),
    path,
  }));
  if (aims.some(({ host, path }) => host !== aims[0].host || path !== aims[0].path))
    throw new UsageError('with a deployed config, all sweeps must have the same Host and path');
  return aims[0];
}

/**
 * Where a config serves only TLS, a point that does not say gets it, unless it would then repeat another.
 * @param {Point[]} points
 * @returns {Point[]}
 */
function withTls(points) {
  /** @param {Point} point */
  const hasTwin = ({ sweep }) =>
    sweep.metrics && points.some((other) => other.settings.tls && `${other.sweep.metrics}` === `${sweep.metrics}`);
  return points
    .filter((point) => 'tls' in point.settings || !hasTwin(point))
    .map((point) => ({ ...point, settings: { tls: true, ...point.settings } }));
}

/**
 * Gives each deployed config's target its copy, and the load the Host, path and TLS that the configs call for.
 * @param {ProxySpec[]} specs
 * @param {Point[]} points
 * @param {boolean} isHttp
 * @returns {{ proxies: ProxySpec[], points: Point[] }}
 */
export function fitToConfigs(specs, points, isHttp) {
  const routes = specs.flatMap(({ deployed }) => deployed?.routes ?? []);
  if (routes.length === 0) return { proxies: specs, points };
  if (isHttp) throw new UsageError('a deployed config takes WebSocket load only');
  const given = givenAim(points);
  const aim = findAim(routes, given);
  const copies = specs.map(({ deployed }) => deployed?.copyFor(aim));
  const proxies = specs.map(({ deployed, ...spec }, i) => {
    const copy = copies[i];
    if (!copy) return spec;
    const program = {
      ...spec.programs[0],
      config: copy.config,
      // Copies of a program would multiply the limits that its config sets.
      scale: /** @type {const} */ ('processes'),
      // A name that is still there, as in an ACL's list, then fails in glibc with no question sent.
      env: { RES_OPTIONS: 'attempts:0', ...spec.programs[0].env },
    };
    return { ...spec, programs: [program], tls: copy.tls, changes: copy.changes };
  });
  const sides = new Set(copies.map((copy) => copy?.tls));
  if (sides.has('only') && sides.has('never'))
    throw new UsageError('one config takes the WebSocket only with TLS and another only without, so no load fits both');
  const needs12 = copies.some((copy) => copy?.tlsVersion === '1.2');
  const fitted = (sides.has('only') ? withTls(points) : points).map(({ settings, ...point }) => ({
    ...point,
    settings: /** @type {Settings} */ ({
      ...(needs12 && { 'tls-version': '1.2' }),
      ...settings,
      path: aim.path,
      ...(aim.host && !given.host && { header: [...(settings.header ?? []), `Host: ${aim.host}`] }),
    }),
  }));
  // A point that a config cannot take would compare nothing with it. With no other left, the caller says why.
  const shared = fitted.filter(({ settings }) => !sides.has(settings.tls ? 'never' : 'only'));
  return { proxies, points: shared.length > 0 ? shared : fitted };
}
