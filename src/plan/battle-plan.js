import { blame, UsageError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { formatCount } from '../base/quantity.js';
import { formatSettings } from '../base/settings-text.js';
import { builtInProxies } from './built-ins.js';
import { planHosts } from './hosts.js';
import { RIG_FLAGS } from './load-flags.js';
import { planLoad } from './load-plan.js';
import { chooseSweeps, expandSweep, flagsFor, MAX_POINTS } from './points.js';
import { isDirect, planProxy } from './proxy-spec.js';
import { mostParts } from './schedule.js';
import { forCapacitySearch } from './settings.js';
import { defaultMetrics, describeWorkload } from './workload.js';

/** @import { Scenario } from './scenario.js' */
/** @import { Settings } from './settings.js' */

/**
 * @typedef {object} BattleChoices What the command line lays over a scenario.
 * @property {Settings} flags
 * @property {string[]} [proxies]
 * @property {string[]} [sweeps]
 * @property {number} [repeats]
 * @property {string[]} hosts
 * @property {boolean} findsCapacity
 */

const HTTP_SETTINGS = ['amount', 'duration', 'buffer', 'timeout', 'workers', ...Object.keys(RIG_FLAGS)];
const HTTP_DEFAULTS = { amount: 50, duration: 5000 };
/** A stand-in, until a trial has a proxy to aim at. */
const SOME_URL = 'ws://127.0.0.1/';

/** @param {Settings} settings @param {boolean} isHttp */
function checkWorkload(settings, isHttp) {
  if (!isHttp && 'keepalive' in settings) throw new UsageError('keepalive belongs to HTTP workloads');
  if (!isHttp) return;
  const foreign = Object.keys(settings).find((name) => !HTTP_SETTINGS.includes(name));
  if (foreign)
    throw new UsageError(`an HTTP workload has no ${foreign}; wrk takes ${HTTP_SETTINGS.slice(0, 5).join(', ')}`);
  if (settings.duration % 1000 !== 0) throw new UsageError('wrk runs for whole seconds; round the duration');
}

/**
 * @param {import('./points.js').Sweep} sweep
 * @param {{ values: Settings, settings: Settings }} point
 * @param {{ isHttp: boolean, findsCapacity: boolean }} kind
 */
function planPoint(sweep, { values, settings: given }, { isHttp, findsCapacity }) {
  /** @type {Settings} */
  const settings = { ...(isHttp && HTTP_DEFAULTS), ...(findsCapacity ? forCapacitySearch(given) : given) };
  checkWorkload(settings, isHttp);
  const load = planLoad(settings, [SOME_URL]);
  const rig = {
    /** @type {{ key: 'rsa' | 'ecdsa', version: '1.2' | '1.3' } | null} */
    tls: settings.tls ? { key: settings['tls-key'] ?? 'rsa', version: settings['tls-version'] ?? '1.3' } : null,
    proxyWorkers: Number(settings['proxy-workers'] ?? 1),
    backends: Number(settings.backends ?? 1),
    http: isHttp ? { keepalive: Boolean(settings.keepalive ?? true) } : null,
  };
  const { amount, duration, buffer } = describeWorkload(load);
  const workload = {
    ...(rig.http
      ? { workload: 'http', amount, duration, buffer, keepalive: rig.http.keepalive }
      : describeWorkload(load)),
    tls: rig.tls !== null,
    ...(rig.tls && { 'tls-key': rig.tls.key, 'tls-version': rig.tls.version }),
    'proxy-workers': rig.proxyWorkers,
    ...(rig.backends > 1 && { backends: rig.backends }),
  };
  const metrics = findsCapacity ? ['capacity'] : (sweep.metrics ?? defaultMetrics(load, isHttp));
  const label = [sweep.name, formatSettings(values)].filter(Boolean).join(': ');
  return { described: { label, sweep: sweep.name, values, workload, metrics, fitted: false }, load, ...rig };
}

/** @param {Scenario} scenario @param {string[]} names */
function chooseProxies(scenario, names) {
  const known = [...scenario.proxies.map(({ name }) => name), ...builtInProxies()];
  if (names.length === 0) throw new UsageError('--proxies names no proxy');
  return names.map((name, i) => {
    if (names.indexOf(name) !== i)
      throw new UsageError(`--proxies names ${name} twice; a scenario can list one proxy under two names`);
    if (!known.includes(name) && !name.includes('/'))
      throw new UsageError(`--proxies: there is no proxy "${name}"${didYouMean(name, known)}`);
    return scenario.proxies.find((spec) => spec.name === name) ?? blame('--proxies', () => planProxy(name, '.'));
  });
}

/** @param {import('./proxy-spec.js').ProxySpec} spec @param {{ tls: unknown }} point */
export const takesPart = (spec, point) => spec.tls !== (point.tls ? 'never' : 'only');

/**
 * @param {Scenario} scenario
 * @param {BattleChoices} choices
 */
export function planBattle(scenario, choices) {
  const kind = { isHttp: scenario.isHttp, findsCapacity: choices.findsCapacity || scenario.findsCapacity };
  const proxies = choices.proxies ? chooseProxies(scenario, choices.proxies) : scenario.proxies;
  const expanded = [];
  const sweeps = chooseSweeps(scenario.sweeps, choices.flags, choices.sweeps);
  for (const sweep of sweeps) {
    expanded.push(...expandSweep(sweep, flagsFor(sweep, sweeps, choices.flags)).map((point) => ({ sweep, point })));
    if (expanded.length > MAX_POINTS)
      throw new UsageError(`the scenario has more than the limit of ${formatCount(MAX_POINTS)} points`);
  }
  const points = expanded.map(({ sweep, point }) => planPoint(sweep, point, kind));
  const idle = proxies.find((spec) => !points.some((point) => takesPart(spec, point)));
  if (idle && (choices.proxies || !scenario.isBuiltIn)) {
    throw new UsageError(
      `${idle.name} runs only ${idle.tls === 'only' ? 'with' : 'without'} TLS, and this battle has no such trial; see --tls`,
    );
  }
  const roleOf = (/** @type {string} */ assignment) => assignment.split('=')[0];
  const hosts = planHosts([
    ...scenario.hosts.filter((own) => !choices.hosts.map(roleOf).includes(roleOf(own))),
    ...choices.hosts,
  ]);
  if (points.some(({ load }) => mostParts(load) < hosts.load.length))
    throw new UsageError('-A, -C and --max-open must be at least the number of load hosts');
  const bare = proxies.filter(isDirect).map(({ name }) => name);
  return Object.freeze({
    ...scenario,
    ...kind,
    proxies: proxies.filter((spec) => points.some((point) => takesPart(spec, point))),
    /** A proxy that nobody asked for by name may be absent. */
    maySkipProxies: scenario.isBuiltIn && !choices.proxies,
    control: proxies.find(({ name }) => name === scenario.control)?.name ?? bare.at(0) ?? null,
    bare,
    /** What a proxy forwards HTTP requests to. */
    httpBackend: kind.isHttp ? planProxy('nginx-files', '.') : null,
    repeats: choices.repeats ?? scenario.repeats,
    hosts,
    points,
  });
}

/**
 * @typedef {ReturnType<typeof planBattle>} BattlePlan
 * @typedef {BattlePlan['points'][number]} BattlePoint
 */
