import { UsageError } from '../base/errors.js';
import { redact } from '../base/redact.js';
import { formatSettings } from '../base/settings-text.js';
import { forCapacitySearch, metricOfSearch, planSearch } from './capacity-search.js';
import { takesPart } from './experiment-plan.js';
import { RIG_FLAGS } from './load-flags.js';
import { planLoad } from './load-plan.js';
import { expectedPeak, scheduleMs, startsTogether } from './schedule.js';
import { defaultMetrics, describeWorkload } from './workload.js';

/** @import { Settings } from './settings.js' */

/**
 * @typedef {object} Battle What a point needs to know of the whole.
 * @property {boolean} isHttp
 * @property {import('./capacity-search.js').Searched | false} findsCapacity
 * @property {boolean} fitsRate
 * @property {number | null} backendPort
 * @property {import('./application.js').Application | null} application
 * @property {import('./proxy-spec.js').ProxySpec[]} proxies
 * @property {Settings} flags
 */

const HTTP_SETTINGS = ['amount', 'duration', 'buffer', 'timeout', 'workers', ...Object.keys(RIG_FLAGS)];
const HTTP_DEFAULTS = { amount: 50, duration: 5000 };
/** A stand-in, until a trial has a proxy to aim at. */
const SOME_URL = 'ws://127.0.0.1';
/** In turns, all targets have their connections open at once. */
const MOST_CONNECTIONS_IN_TURNS = 20_000;
/** Enough for a balancer that hashes the client's address to reach every backend. */
const CLIENTS_PER_BACKEND = 16;

/**
 * @param {Settings} settings
 * @param {boolean} isHttp
 */
function checkWorkload(settings, isHttp) {
  if (!isHttp && 'keepalive' in settings) throw new UsageError('keepalive belongs to HTTP workloads');
  if (!isHttp) return;
  const foreign = Object.keys(settings).find((name) => !HTTP_SETTINGS.includes(name));
  if (foreign)
    throw new UsageError(`an HTTP workload has no ${foreign}; wrk takes ${HTTP_SETTINGS.slice(0, 5).join(', ')}`);
  if ('path' in settings) throw new UsageError('path belongs to WebSocket workloads');
  if (settings.duration % 1000 !== 0) throw new UsageError('wrk runs for whole seconds; round the duration');
}

/**
 * @param {import('./load-plan.js').LoadPlan} load
 * @param {Battle['proxies']} targets
 * @param {boolean} hasTls
 * @param {Battle} battle
 */
function canTakeTurns(load, targets, hasTls, { isHttp, findsCapacity, backendPort, application }) {
  // On one fixed port, the backend could not tell the targets' traffic apart.
  if (isHttp || findsCapacity || backendPort !== null || scheduleMs(load) === null) return false;
  const runningCount = targets.filter(({ url }) => url !== null).length;
  // Running proxies may share one application, where a user cannot be logged in twice. And with TLS they are verified,
  // which those with the run's own certificate are not.
  if ((runningCount > 0 || application) && (load.data || load.firstMessages.length > 0)) return false;
  if (runningCount > 0 && hasTls && runningCount < targets.length) return false;
  return !startsTogether(load) || targets.length * expectedPeak(load).connections <= MOST_CONNECTIONS_IN_TURNS;
}

/**
 * The settings at a part of their pace. Passing connections become fewer too, so that they take the same time.
 * @param {Settings} settings
 * @param {string} pace
 * @param {number} share
 */
function slowedDown(settings, pace, share) {
  const rate = Math.max(1, Number((settings[pace] * share).toPrecision(2)));
  const keepsAmount = pace === 'rate' || 'hold' in settings || 'duration' in settings || !settings.amount;
  return {
    ...settings,
    [pace]: rate,
    ...(!keepsAmount && { amount: Math.ceil((settings.amount * rate) / settings[pace]) + 1 }),
  };
}

/**
 * @param {{ sweep: import('./points.js').Sweep, values: Settings, settings: Settings, isFitted?: boolean }} point
 * @param {Battle} battle
 * @returns {import('./experiment-plan.js').PlannedPoint}
 */
export function planPoint(point, battle) {
  const { sweep, values, settings: given, isFitted = false } = point;
  const { isHttp, findsCapacity } = battle;
  /** @type {Settings} */
  const settings = {
    ...(isHttp && HTTP_DEFAULTS),
    ...(findsCapacity ? forCapacitySearch(given, findsCapacity) : given),
  };
  checkWorkload(settings, isHttp);
  const path = String(settings.path ?? '/');
  if (!/^\/[^\s#]*$/.test(path)) throw new UsageError('--path must start with / and have no space or #, as in /ws/');
  const backends = Number(settings.backends ?? 1);
  const clientCount = backends > 1 ? CLIENTS_PER_BACKEND * backends : 1;
  const load = { ...planLoad(settings, [SOME_URL + path]), sharesUsers: true, clientCount };
  const killCount = load.events.filter(({ action }) => action === 'kill-backend').length;
  if (killCount > backends) throw new UsageError(`--at kills ${killCount} backends, and --backends is ${backends}`);
  if (load.script?.hasDeliveries && killCount > 0 && !battle.application)
    throw new UsageError('kill-backend cannot go with deliveries, for which the echo backend is one process');
  const tls = settings.tls ? { key: settings['tls-key'] ?? 'rsa', version: settings['tls-version'] ?? '1.3' } : null;
  const proxyWorkers = Number(settings['proxy-workers'] ?? 1);
  const http = isHttp ? { keepalive: Boolean(settings.keepalive ?? true) } : null;
  const { amount, duration, buffer } = describeWorkload(load);
  const workload = {
    ...(http ? { workload: 'http', amount, duration, buffer, keepalive: http.keepalive } : describeWorkload(load)),
    // A path may hold a key.
    ...(path !== '/' && { path: redact(path.split('?')[0]) }),
    tls: tls !== null,
    ...(tls && { 'tls-key': tls.key, 'tls-version': tls.version }),
    'proxy-workers': proxyWorkers,
    ...(backends > 1 && { backends }),
    ...(battle.application && { backend: 'own' }),
  };
  const metrics = findsCapacity ? [metricOfSearch(findsCapacity)] : (sweep.metrics ?? defaultMetrics(load, http));
  const label = [sweep.name, formatSettings(values)].filter(Boolean).join(': ');
  const targets = battle.proxies.filter((spec) => takesPart(spec, { tls, load }));
  const pace = ['rate', 'connect-rate'].find((name) => name in settings);
  const isFittable = battle.fitsRate && !findsCapacity && pace && !(pace in battle.flags || pace in values);
  return {
    described: { label, sweep: sweep.name, values, workload, metrics, fitted: isFitted },
    load,
    order:
      settings.turns !== false && targets.length > 1 && canTakeTurns(load, targets, tls !== null, battle)
        ? 'turns'
        : 'apart',
    tls,
    path,
    proxyWorkers,
    backends,
    http,
    search: findsCapacity ? planSearch(load, settings, findsCapacity) : null,
    atLowerRate: isFittable
      ? (share) => planPoint({ ...point, settings: slowedDown(given, pace, share), isFitted: true }, battle)
      : null,
  };
}
