import { UsageError } from '../base/errors.js';
import { forCapacitySearch, metricOfSearch, planSearch } from './capacity-search.js';
import {
  COMMON_KEYS,
  checkKeys,
  checkTimeLimit,
  commonChoices,
  DEFAULT_TIME_LIMIT_MS,
  numberOption,
} from './choices.js';
import { needsRig } from './events.js';
import { planHosts } from './hosts.js';
import { refuseIdleFlags } from './idle-flags.js';
import { LOAD_FLAGS, RIG_FLAGS } from './load-flags.js';
import { planLoad } from './load-plan.js';
import { mostParts } from './schedule.js';
import { override, readFlags } from './settings.js';
import { checkUrl, publicUrl } from './url.js';
import { defaultMetrics, describeWorkload } from './workload.js';

const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)? ?(Z|[+-]\d\d:?\d\d)$/i;

/** @param {string} typed */
function parseShard(typed) {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(typed)?.slice(1).map(Number) ?? [];
  if (!(index < count)) throw new UsageError(`--shard "${typed}" must read I/N, with I from 0 to N-1`);
  return { index, count };
}

/** @param {string} typed */
function parseStartTime(typed) {
  const atEpochMs = ZONED_TIME.test(typed) ? Date.parse(typed.replace(',', '.')) : Number.NaN;
  if (Number.isNaN(atEpochMs))
    throw new UsageError(`--start-at "${typed}" must be a time with its zone, such as 2030-01-31T12:00:00Z`);
  return atEpochMs;
}

/**
 * @param {import('./load-plan.js').LoadPlan} load
 * @param {number} shardCount
 */
function checkShardCount(load, shardCount) {
  if (mostParts(load) < shardCount)
    throw new UsageError(`-A, -C and --max-open are totals, so each must be at least the ${shardCount} shards`);
}

/**
 * A test file's settings, with the flags laid over them.
 * @param {import('./choices.js').Keys} keys
 * @param {import('./scenario.js').Scenario} [file]
 */
export function settingsOfRun(keys, file) {
  const flags = readFlags(LOAD_FLAGS, keys);
  if (!file) return flags;
  const settings = override(file.sweeps[0].settings, flags);
  const ofBattle = [
    ...(file.sweeps[0].name ? ['sweeps'] : []),
    ...(file.isHttp ? ['workload'] : []),
    ...(file.hosts.length > 0 ? ['on'] : []),
    ...Object.keys(settings).filter((name) => LOAD_FLAGS[name]?.sweepable && Array.isArray(settings[name])),
  ];
  if (ofBattle.length > 0)
    throw new UsageError(`a run has one load, from this machine; the file's "${ofBattle[0]}" needs wsbattle battle`);
  return Object.fromEntries(Object.entries(settings).filter(([name]) => !(name in RIG_FLAGS)));
}

/**
 * Shards cannot tell when the others have joined their topics, so all wait out the same time.
 * @param {import('./load-plan.js').LoadPlan} load
 * @param {number | null} startAtEpochMs
 */
function inShards(load, startAtEpochMs) {
  const { script, timeoutMs, amount, connectionsPerSecond } = load;
  if (!script?.hasDeliveries) return load;
  if (startAtEpochMs === null) throw new UsageError('shards with deliveries need a common --start-at');
  const opensAfterMs = timeoutMs + (connectionsPerSecond === null ? 0 : (1000 * amount) / connectionsPerSecond);
  return { ...load, script: { ...script, opensAfterMs } };
}

/**
 * @param {import('./choices.js').Keys} keys
 * @param {import('./scenario.js').Scenario} [file] The test file that the keys are laid over.
 * @returns {import('./experiment-plan.js').ExperimentPlan}
 */
export function planRun(keys, file) {
  checkKeys(keys, ['url', 'shard', 'start-at', 'pid', ...COMMON_KEYS, ...Object.keys(LOAD_FLAGS)]);
  const settings = settingsOfRun(keys, file);
  const choices = commonChoices(keys);
  const { repeats = file?.repeats ?? 1, timeLimitMs } = choices;
  const thresholds = [...(file?.thresholds.map(({ text }) => text) ?? []), ...choices.thresholds];
  const findsCapacity = choices.findsCapacity || file?.findsCapacity;
  const pid = numberOption('pid', { kind: 'count', min: 1, help: '' }, keys.pid) ?? null;
  const typedUrls = [keys.url ?? []].flat().map(String).map(checkUrl);
  const urls = typedUrls.length > 0 ? typedUrls : (file?.urls ?? []);
  if (urls.length === 0) throw new UsageError('a run needs a url');
  const shard = keys.shard === undefined ? null : parseShard(keys.shard);
  const firstSettings = findsCapacity ? forCapacitySearch(settings, findsCapacity) : settings;
  const whole = planLoad(firstSettings, urls, shard);
  const search = findsCapacity ? planSearch(whole, firstSettings, findsCapacity) : null;
  refuseIdleFlags(settings, [
    { settings, hasTls: urls.some((url) => url.startsWith('wss:')), verifies: !settings.insecure },
  ]);
  checkTimeLimit(repeats, timeLimitMs);
  const startAtEpochMs = keys['start-at'] === undefined ? null : parseStartTime(keys['start-at']);
  const load = shard && shard.count > 1 ? inShards(whole, startAtEpochMs) : whole;
  const ofRig = load.events.find(needsRig);
  if (ofRig)
    throw new UsageError(
      `--at: ${ofRig.action} is for the programs that a battle starts; for a running server, use run:COMMAND`,
    );
  if (shard && shard.count > 1 && load.events.length > 0)
    throw new UsageError('--at cannot go with shards, since each would act; give them --reconnect, and act by hand');
  if (shard) checkShardCount(load, shard.count);
  if ((shard || startAtEpochMs) && (repeats !== 1 || findsCapacity))
    throw new UsageError('--shard and --start-at are for one trial: not with --repeat or --find-capacity');
  if (findsCapacity && urls.length > 1) throw new UsageError('--find-capacity takes one URL');
  if (pid && urls.length > 1)
    throw new UsageError("--pid takes one URL, since a process's CPU cannot be divided among several");

  const names = urls.map(publicUrl).map((name, i, all) => (all.indexOf(name) === i ? name : `${name} #${i + 1}`));
  const metrics = findsCapacity
    ? [metricOfSearch(findsCapacity)]
    : (file?.sweeps[0].metrics ?? defaultMetrics(load, null));
  const described = { label: '', sweep: '', values: {}, workload: describeWorkload(load), metrics, fitted: false };
  const startAt = startAtEpochMs === null ? null : new Date(startAtEpochMs).toISOString();
  return {
    command: 'run',
    described: {
      title: file?.hasTitle ? file.title : names.join(', '),
      thresholds,
      alsoShown: file?.alsoShown ?? [],
      shard: shard && { ...shard, startAt },
    },
    targets: urls.map((url, i) => ({ name: names[i], url, pid, programs: [], tls: 'also', serves: false, vars: {} })),
    points: [
      {
        described,
        load,
        order: 'together',
        tls: null,
        proxyWorkers: 1,
        backends: 1,
        http: null,
        search,
        atLowerRate: null,
      },
    ],
    repeats,
    timeLimitMs: timeLimitMs ?? file?.timeLimitMs ?? DEFAULT_TIME_LIMIT_MS,
    shard,
    startAtEpochMs,
    hosts: planHosts([]),
    access: { ssh: [], remoteCommand: '' },
    application: null,
    backendPort: null,
    httpBackend: null,
    maySkipTargets: false,
    staysWithinCpus: false,
    savesConfigs: false,
  };
}
