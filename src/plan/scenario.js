import { existsSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { UsageError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { SCENARIOS_FOLDER } from '../base/package.js';
import { parseQuantity } from '../base/quantity.js';
import { planApplication } from './application.js';
import { builtInScenarios } from './built-ins.js';
import { parseRepeats, parseSearched } from './choices.js';
import { isDirect } from './experiment-plan.js';
import { Input } from './input.js';
import { BATTLE_FLAGS, PORT_FLAG, TIME_LIMIT_FLAG } from './load-flags.js';
import { planProxy } from './proxy-spec.js';
import { scenarioSchema } from './scenario-schema.js';
import { findRivals, override, parseSetting, takesJson } from './settings.js';
import { checkUrl } from './url.js';
import { readUsers } from './users-file.js';
import { readYaml } from './yaml-file.js';

/** @import { KeyPath } from './input.js' */
/** @import { Settings } from './settings.js' */
/** @typedef {Input<typeof scenarioSchema>} ScenarioFile */

/**
 * @typedef {object} Vocabulary What a scenario can name that is defined beyond the plan. Each throws on a mistake.
 * @property {(name: string) => { dimension: Parameters<typeof parseQuantity>[1] }} metricNamed
 * @property {(texts: string[], names: { targets: string[], control: string | null }) => void} checkThresholds
 * @property {(text: string) => { text: string, target: string | null }} parseThreshold
 */

const DEFAULT_PROXIES = ['control', 'http-proxy', 'nginx', 'haproxy'];

/** A list, or names with commas between. @param {unknown} typed */
export const listOfNames = (typed) =>
  [typed]
    .flat()
    .flatMap((names) => String(names).split(','))
    .map((name) => name.trim())
    .filter(Boolean);

/**
 * @param {ScenarioFile} file @param {KeyPath} keys @param {Record<string, any>} data
 * @returns {Settings}
 */
function readSettings(file, keys, data) {
  /** @type {Settings} */
  const settings = {};
  for (const [name, typed] of Object.entries(data)) {
    const flag = BATTLE_FLAGS[name];
    if (!flag) continue;
    const isList = Array.isArray(typed) && !takesJson(flag);
    const values = (isList ? typed : [typed]).map((value, i) =>
      file.at([...keys, name, i], () => parseSetting(flag, value, file.folder)),
    );
    settings[name] = flag.repeatable || isList ? values : values[0];
  }
  const rivals = findRivals(settings);
  if (rivals)
    throw file.mistake([...keys, rivals[1]], `${rivals[0]} and ${rivals[1]} exclude each other: ${rivals[2]}`);
  return settings;
}

/** @param {ScenarioFile} file @param {Vocabulary} vocabulary @param {KeyPath} keys @param {unknown} typed */
function readMetrics(file, { metricNamed }, keys, typed) {
  if (typed === undefined) return null;
  return [typed]
    .flat()
    .flatMap((names, i) => listOfNames(names).filter((name) => file.at([...keys, i], () => metricNamed(name))));
}

/** @param {ScenarioFile} file @param {Vocabulary} vocabulary */
function readSweeps(file, vocabulary) {
  const shared = {
    name: '',
    settings: {
      ...readSettings(file, [], file.data),
      ...(file.data.users && { users: readUsers(file, file.data.users) }),
    },
    metrics: readMetrics(file, vocabulary, ['metrics'], file.data.metrics),
  };
  const sweeps = Object.entries(file.data.sweeps ?? {}).map(([name, data]) => ({
    name,
    settings: override(shared.settings, readSettings(file, ['sweeps', name], data)),
    metrics: readMetrics(file, vocabulary, ['sweeps', name, 'metrics'], data.metrics) ?? shared.metrics,
  }));
  return sweeps.length > 0 ? sweeps : [shared];
}

/** @param {ScenarioFile} file @param {Vocabulary} vocabulary @param {string[]} proxyNames */
function readStudy(file, { metricNamed }, proxyNames) {
  /** @param {KeyPath} keys @param {string} name @param {string[]} known */
  const checkName = (keys, name, known) => {
    if (!known.includes(name)) throw file.mistake(keys, `the scenario has no "${name}"${didYouMean(name, known)}`);
    return name;
  };
  /** @param {KeyPath} keys @param {Record<string, any>} [data] */
  const readSelector = (keys, data = {}) => ({
    ...readSettings(file, keys, data),
    ...('target' in data && { target: checkName([...keys, 'target'], String(data.target), proxyNames) }),
    ...('sweep' in data && { sweep: checkName([...keys, 'sweep'], data.sweep, Object.keys(file.data.sweeps ?? {})) }),
  });
  /** @param {KeyPath} keys @param {string} metric */
  const dimensionOf = (keys, metric) => file.at([...keys, 'metric'], () => metricNamed(metric)).dimension;

  const published = (file.data.published ?? []).map(({ metric, where, values }, i) => {
    const keys = ['published', i];
    const dimension = dimensionOf(keys, metric);
    const figures = Object.entries(values).map(([name, typed]) => [
      checkName([...keys, 'values', name], name, proxyNames),
      file.at([...keys, 'values', name], () => parseQuantity(String(typed), dimension)),
    ]);
    return { metric, where: readSelector([...keys, 'where'], where), values: Object.fromEntries(figures) };
  });
  const claims = (file.data.claims ?? []).map(({ claim, checks }, i) => ({
    claim,
    checks: checks.map((check, j) => {
      const keys = ['claims', i, 'checks', j];
      const dimension = dimensionOf(keys, check.metric);
      const [above, below] = /** @type {const} */ (['above', 'below']).map((side) =>
        check[side] === undefined
          ? undefined
          : file.at([...keys, side], () => parseQuantity(String(check[side]), check.over ? 'number' : dimension)),
      );
      if (above === undefined && below === undefined) throw file.mistake(keys, 'a check needs above, below or both');
      const over = check.over && readSelector([...keys, 'over'], check.over);
      return { metric: check.metric, of: readSelector([...keys, 'of'], check.of), over, above, below };
    }),
  }));
  const { control } = file.data;
  return {
    published,
    claims,
    control: control === undefined ? null : checkName(['control'], String(control), proxyNames),
  };
}

/** @param {ScenarioFile} file */
function readProxies(file) {
  const { proxies = DEFAULT_PROXIES } = file.data;
  const entries = typeof proxies === 'string' ? listOfNames(proxies) : proxies;
  const specs = entries.map((entry, i) => file.at(['proxies', i], () => planProxy(entry, file.folder)));
  const repeated = specs.findIndex((spec, i) => specs.findIndex(({ name }) => name === spec.name) !== i);
  if (repeated !== -1)
    throw file.mistake(
      ['proxies', repeated],
      `two proxies are named "${specs[repeated].name}"; give each a name of its own`,
    );
  return specs;
}

/**
 * @param {unknown} typed Hosts by role, or a list of ROLE=HOST.
 * @returns {string[]}
 */
export const hostAssignments = (typed = []) =>
  typeof typed === 'string' || Array.isArray(typed)
    ? [typed].flat()
    : Object.entries(typed ?? {}).flatMap(([role, hosts]) => [hosts].flat().map((host) => `${role}=${host}`));

/**
 * @param {string | object} source A built-in's name, a path, or a scenario's keys.
 * @param {boolean} isBuiltIn
 * @returns {ScenarioFile}
 */
function openScenario(source, isBuiltIn) {
  if (typeof source !== 'string') return new Input(source, scenarioSchema, '.', () => 'the scenario');
  if (!isBuiltIn && !existsSync(source) && !/[./]/.test(source))
    throw new UsageError(`"${source}" is no built-in scenario and no file${didYouMean(source, builtInScenarios())}`);
  return readYaml(isBuiltIn ? join(SCENARIOS_FOLDER, `${source}.yaml`) : source, scenarioSchema);
}

/**
 * @param {string | object} source A built-in's name, a path, or a scenario's keys.
 * @param {Vocabulary} vocabulary
 */
export function readScenario(source, vocabulary) {
  const name = typeof source === 'string' ? source : 'Battle';
  const isBuiltIn = builtInScenarios().includes(name);
  const file = openScenario(source, isBuiltIn);
  const { data } = file;
  const proxies = readProxies(file);
  const targets = proxies.map(({ name }) => name);
  const study = readStudy(file, vocabulary, targets);
  const names = { targets, control: study.control ?? proxies.find(isDirect)?.name ?? null };
  const thresholds = [data.threshold ?? []].flat().map(String);
  for (const [i, text] of thresholds.entries())
    file.at(['threshold', i], () => vocabulary.checkThresholds([text], names));
  /** @param {'time-limit' | 'backend-port'} key @param {import('./load-flags.js').Flag} flag */
  const readNumber = (key, flag) =>
    data[key] === undefined ? null : Number(file.at([key], () => parseSetting(flag, String(data[key]), '')));
  return {
    isBuiltIn,
    urls: [data.url ?? []].flat().map((url, i) => file.at(['url', i], () => checkUrl(String(url)))),
    hasTitle: data.title !== undefined,
    title: String(data.title ?? basename(name, extname(name))),
    description: data.description ?? '',
    source: data.source ?? null,
    isHttp: data.workload === 'http',
    proxies,
    namesProxies: data.proxies !== undefined,
    repeats: file.at(['repeat'], () => parseRepeats(data.repeat ?? 1)),
    timeLimitMs: readNumber('time-limit', TIME_LIMIT_FLAG),
    fitsRate: data['fit-rate'] ?? false,
    application:
      data.backend === undefined ? null : file.at(['backend'], () => planApplication(data.backend, file.folder)),
    backendPort: readNumber('backend-port', PORT_FLAG),
    thresholds: thresholds.map(vocabulary.parseThreshold).map(({ text, target }) => ({ text, target })),
    findsCapacity: parseSearched(data['find-capacity']),
    hosts: hostAssignments(data.on),
    staysWithinCpus: data['within-cpus'] ?? false,
    alsoShown: readMetrics(file, vocabulary, ['also-show'], data['also-show']) ?? [],
    sweeps: readSweeps(file, vocabulary),
    ...study,
  };
}

/** @typedef {ReturnType<typeof readScenario>} Scenario */
