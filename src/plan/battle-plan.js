import { blame, UsageError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { formatCount } from '../base/quantity.js';
import { planApplication } from './application.js';
import { planPoint } from './battle-point.js';
import { builtInProxies } from './built-ins.js';
import {
  COMMON_KEYS,
  checkKeys,
  checkTimeLimit,
  commonChoices,
  DEFAULT_TIME_LIMIT_MS,
  switchOption,
} from './choices.js';
import { configTargets, earlierTargets, fitToConfigs } from './deployed-plan.js';
import { isDirect, obstacleTo, takesPart } from './experiment-plan.js';
import { planHosts } from './hosts.js';
import { refuseIdleFlags } from './idle-flags.js';
import { BATTLE_FLAGS, LOAD_FLAGS } from './load-flags.js';
import { chooseSweeps, expandSweep, flagsFor, MAX_POINTS } from './points.js';
import { planProxy, splitWords } from './proxy-spec.js';
import { hostAssignments, listOfNames } from './scenario.js';
import { mostParts } from './schedule.js';
import { readFlags } from './settings.js';

/** @import { Keys } from './choices.js' */
/** @import { Scenario } from './scenario.js' */

/** Keys that say how to run a scenario, and that no scenario file has. */
const CALLER_KEYS = ['sweep', 'ssh', 'remote-command', 'save-configs', 'config', 'against'];
/** Keys that can be laid over a scenario, and leave its load as it is. */
const NARROWING_KEYS = [...CALLER_KEYS, ...COMMON_KEYS, 'proxies', 'on', 'backend'];

/**
 * Which scenario some keys mean, and what they lay over it. Keys that only a scenario can have make one of their own.
 * Otherwise load flags describe one load, which `quick` has the defaults for, and with none it is `cost`.
 * @param {Keys} keys
 * @returns {{ source: string | Keys, overrides: Keys }}
 */
export function splitKeys({ scenario, ...keys }) {
  /** @param {[string, unknown]} entry */
  const isFlag = ([key, value]) =>
    NARROWING_KEYS.includes(key) ||
    (Object.hasOwn(BATTLE_FLAGS, key) && !(BATTLE_FLAGS[key].sweepable && Array.isArray(value)));
  const entries = Object.entries(keys);
  if (scenario !== undefined) return { source: scenario, overrides: keys };
  if (entries.every(isFlag)) {
    const describesLoad = entries.some(([key]) => key in LOAD_FLAGS || key === 'find-capacity');
    return { source: describesLoad ? 'quick' : 'cost', overrides: keys };
  }
  return {
    source: Object.fromEntries(entries.filter(([key]) => !CALLER_KEYS.includes(key))),
    overrides: Object.fromEntries(entries.filter(([key]) => CALLER_KEYS.includes(key))),
  };
}

/**
 * @param {Scenario} scenario
 * @param {unknown} typed Names, or definitions.
 */
function chooseProxies(scenario, typed) {
  const known = [...scenario.proxies.map(({ name }) => name), ...builtInProxies()];
  const entries = /** @type {any[]} */ ([typed].flat()).flatMap((entry) =>
    typeof entry === 'object' ? [entry] : listOfNames(entry),
  );
  const proxies = entries.map((entry) => {
    if (typeof entry === 'string' && !known.includes(entry) && !entry.includes('/'))
      throw new UsageError(`--proxies: there is no proxy "${entry}"${didYouMean(entry, known)}`);
    return scenario.proxies.find(({ name }) => name === entry) ?? blame('--proxies', () => planProxy(entry, '.'));
  });
  if (proxies.length === 0) throw new UsageError('--proxies names no proxy');
  const twice = proxies.find(({ name }, i) => proxies.findIndex((other) => other.name === name) !== i);
  if (twice) throw new UsageError(`--proxies names ${twice.name} twice; a scenario can list one proxy under two names`);
  return proxies;
}

/**
 * @param {Scenario} scenario
 * @param {Keys} keys
 */
function chooseHosts(scenario, keys) {
  const typed = hostAssignments(keys.on);
  const roleOf = (/** @type {string} */ assignment) => assignment.split('=')[0];
  const assignments = [...scenario.hosts.filter((own) => !typed.map(roleOf).includes(roleOf(own))), ...typed];
  const idle = ['ssh', 'remote-command'].find((name) => name in keys && assignments.length === 0);
  if (idle) throw new UsageError(`--${idle} would have no effect: --on names no host`);
  return {
    hosts: planHosts(assignments),
    access: {
      ssh: blame('--ssh', () => splitWords(keys.ssh ?? 'ssh')),
      remoteCommand: keys['remote-command'] ?? 'wsbattle',
    },
  };
}

/**
 * @param {Scenario} scenario
 * @param {import('./settings.js').Settings} flags
 * @param {string[] | undefined} sweepNames
 */
function expandSweeps(scenario, flags, sweepNames) {
  const expanded = [];
  const sweeps = chooseSweeps(scenario.sweeps, flags, sweepNames);
  for (const sweep of sweeps) {
    expanded.push(...expandSweep(sweep, flagsFor(sweep, sweeps, flags)).map((point) => ({ sweep, ...point })));
    if (expanded.length > MAX_POINTS)
      throw new UsageError(`the scenario has more than the limit of ${formatCount(MAX_POINTS)} points`);
  }
  return expanded;
}

/**
 * A test file's application is asked for the path that its URL has.
 * @param {Scenario} scenario
 */
function withOwnPath(scenario) {
  const [, rest] = /^[^/]*\/\/[^/?]*(.+)/.exec(scenario.urls[0] ?? '') ?? [];
  if (!/^[/?]/.test(rest)) return scenario;
  const path = rest.replace(/^\/?/, '/');
  return { ...scenario, sweeps: scenario.sweeps.map((sweep) => ({ ...sweep, settings: { path, ...sweep.settings } })) };
}

/**
 * @param {Scenario} scenario
 * @param {Keys} keys What the caller lays over it.
 * @returns {import('./experiment-plan.js').ExperimentPlan}
 */
export function planBattle(scenario, keys) {
  checkKeys(keys, [...NARROWING_KEYS, ...Object.keys(BATTLE_FLAGS)]);
  const choices = commonChoices(keys);
  const flags = readFlags(BATTLE_FLAGS, keys);
  const findsCapacity = choices.findsCapacity || scenario.findsCapacity;
  const configs = configTargets(keys.config);
  const isChosen = Boolean(keys.proxies) || configs.length > 0;
  const application =
    keys.backend === undefined ? scenario.application : blame('--backend', () => planApplication(keys.backend, '.'));
  if (application && scenario.isHttp) throw new UsageError('--backend takes WebSocket load only');
  const chosen = isChosen
    ? [...(keys.proxies ? chooseProxies(scenario, keys.proxies) : []), ...configs]
    : scenario.proxies;
  // An application is not known to end TLS itself.
  const named = chosen.map((spec) =>
    application && isDirect(spec) ? { ...spec, tls: /** @type {const} */ ('never') } : spec,
  );
  const earlier = earlierTargets(named, keys.against);
  const swept = expandSweeps(
    application ? withOwnPath(scenario) : scenario,
    flags,
    keys.sweep && listOfNames(keys.sweep),
  );
  const { proxies, points: expanded } = fitToConfigs([...earlier, ...named], swept, scenario.isHttp);
  const twice = proxies.find(({ name }, i) => proxies.findIndex((other) => other.name === name) !== i);
  if (twice) throw new UsageError(`two targets are named ${twice.name}; a scenario can give each a name of its own`);
  const points = expanded.map((point) => planPoint(point, { ...scenario, application, findsCapacity, proxies, flags }));
  const verifies = !flags.insecure && proxies.some(({ url }) => url?.startsWith('wss:'));
  refuseIdleFlags(
    flags,
    expanded.map(({ settings }) => ({ settings, hasTls: Boolean(settings.tls), verifies })),
  );

  const targets = proxies.filter((spec) => points.some((point) => takesPart(spec, point)));
  // A file that names no proxies has the control among them, whether or not it is of use.
  const isAskedFor = (/** @type {typeof proxies[number]} */ spec) =>
    isChosen || (!scenario.isBuiltIn && (scenario.namesProxies || !isDirect(spec)));
  const idle = proxies.find((spec) => !targets.includes(spec) && isAskedFor(spec));
  if (idle) throw new UsageError(String(obstacleTo(idle, points[0])));
  const { hosts, access } = chooseHosts(scenario, keys);
  if (points.some(({ load }) => mostParts(load) < hosts.load.length))
    throw new UsageError('-A, -C and --max-open must be at least the number of load hosts');
  const repeats = choices.repeats ?? scenario.repeats;
  checkTimeLimit(repeats, choices.timeLimitMs);

  const { title, source, alsoShown, published, claims } = scenario;
  const bare = targets.filter(isDirect).map(({ name }) => name);
  const wantedControl = earlier.length === 1 ? earlier[0].name : scenario.control;
  const control = targets.find(({ name }) => name === wantedControl)?.name ?? bare.at(0) ?? null;
  // A scenario's threshold on a proxy that --proxies leaves out goes with it.
  const kept = scenario.thresholds.filter(
    ({ target }) => target === null || [...targets.map(({ name }) => name), control && 'control'].includes(target),
  );
  const thresholds = [...kept.map(({ text }) => text), ...choices.thresholds];
  return {
    command: 'battle',
    described: { title, source, control, bare, alsoShown, thresholds, published, claims },
    targets,
    points,
    repeats,
    timeLimitMs: choices.timeLimitMs ?? scenario.timeLimitMs ?? DEFAULT_TIME_LIMIT_MS,
    shard: null,
    startAtEpochMs: null,
    hosts,
    access,
    application,
    backendPort: scenario.backendPort,
    httpBackend: scenario.isHttp ? planProxy('nginx-files', '.') : null,
    maySkipTargets: scenario.isBuiltIn && !isChosen,
    staysWithinCpus: scenario.staysWithinCpus,
    savesConfigs: switchOption('save-configs', keys['save-configs']) ?? false,
  };
}
