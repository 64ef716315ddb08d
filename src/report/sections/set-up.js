import { endsTlsInNode, trialGroups } from '../../analysis/groups.js';
import { sumOf } from '../../base/numbers.js';
import { formatCount, formatQuantity, formatShare } from '../../base/quantity.js';
import { formatSettings } from '../../base/settings-text.js';
import { describeTls } from '../../base/tls.js';
import { listed } from '../wording.js';
import { configDifferences } from './config-differences.js';

/** @import { TrialGroup } from '../../analysis/groups.js' */
/** @import { Config, Point, Result, Trial } from '../../results/schema.js' */

/** @param {unknown[]} texts */
const distinct = (texts) => [...new Set(texts.filter(Boolean))].join('; ');

/**
 * @param {number[]} values
 * @param {(value: number) => string} format
 */
const range = (values, format) => [...new Set([Math.min(...values), Math.max(...values)].map(format))].join(' to ');

/**
 * What `describe` says of each target's trials, for the targets of which it says anything.
 * @param {Trial[]} trials
 * @param {(trials: Trial[]) => string | false} describe
 */
const forEachTarget = (trials, describe) =>
  [...Map.groupBy(trials, ({ target }) => target)]
    .flatMap(([target, own]) => {
      const text = describe(own);
      return text ? [`${target} ${text}`] : [];
    })
    .join('; ');

/** @param {Trial[]} trials */
function describeProcesses(trials) {
  const counts = trials.flatMap(({ proxy }) => proxy?.processes ?? []);
  return counts.length > 0 && range(counts, formatCount);
}

/**
 * How the connections fell on the backends, for each number of backends that there was.
 * @param {Trial[]} trials
 */
function describeShares(trials) {
  const splits = trials.map(({ served }) => served?.byBackend ?? []).filter((split) => split.length > 1);
  return [...Map.groupBy(splits, ({ length }) => length).values()]
    .map((own) => own[0].map((_, i) => sumOf(own, (split) => split[i])))
    .filter((totals) => totals.some(Boolean))
    .map((totals) => totals.map((count) => formatShare(count / sumOf(totals, Number))).join(' + '))
    .join(', and ');
}

/**
 * @param {Result} result
 * @param {TrialGroup[]} groups
 */
function describeRounds({ plan, trials }, groups) {
  const turnCount = trials.filter(({ turns }) => turns > 0).length;
  if (groups.length === 0 || (plan.repeats < 2 && turnCount === 0)) return '';
  const counts = groups.map((group) => group.trials.length);
  return [
    `${range(counts, formatCount)}${plan.autoRepeat ? ', added while something was undecided' : ''}.`,
    turnCount > 0 &&
      `The targets took the load in short turns${turnCount < trials.length ? `, in ${turnCount} of ${trials.length} trials` : ''}.`,
    turnCount === 0 && plan.command === 'battle' && plan.targets.length > 1 && 'The targets ran one after another.',
    plan.repeats > 1 && 'Figures are geometric means, and ± is their 95% interval.',
    plan.repeats > 1 && plan.paired && plan.targets.length > 1 && 'Ratios are taken within rounds.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** @param {Point[]} points Those of one sweep. */
function describeLoad(points) {
  const [{ sweep, workload }] = points;
  const shared = Object.entries(workload).filter(([name, value]) =>
    points.every((point) => point.workload[name] === value),
  );
  const fitted = points.some((point) => point.fitted) ? ' (the rate was lowered to what this machine carries)' : '';
  return (sweep && `${sweep}: `) + formatSettings(Object.fromEntries(shared)) + fitted;
}

/** @param {Result['environment']} environment */
function describeMachines(environment) {
  const alike = Map.groupBy(
    environment,
    ({ cpus, cpuModel, memoryBytes, os, node }) =>
      `${cpus} × ${cpuModel}, ${formatQuantity(memoryBytes, 'bytes')}, ${os}, Node ${node}`,
  );
  return [...alike].map(([text, hosts]) => {
    const names = hosts.length > 3 ? `${hosts.length} hosts` : hosts.map(({ role }) => role).join('; ');
    return environment.length > 1 ? `${names}: ${text}` : text;
  });
}

/** @param {Trial} trial */
const describeCpus = ({ cpus }) =>
  Object.entries(cpus ?? {})
    .map(([role, list]) => `${role} on ${list.join(',')}`)
    .join(', ');

/** @param {Config} config */
const describeUnsaved = ({ target, file, sha256, text }) =>
  text === null && `${target}: ${file}, SHA-256 ${sha256.slice(0, 12)}`;

/**
 * What really ran, on what, and how to read the tables.
 * @param {Result} result
 * @returns {import('../blocks.js').Block}
 */
export function setUpBlock(result) {
  const { plan, trials, environment, versions, configs } = result;
  const groups = trialGroups(result);
  const inNode = [...new Set(groups.filter((group) => endsTlsInNode(group, result)).map(({ target }) => target))];
  const entries = [
    ...[...Map.groupBy(plan.points, ({ sweep }) => sweep).values()].map((points) => ['Load', describeLoad(points)]),
    [
      'Shard',
      plan.shard && `${plan.shard.index} of ${plan.shard.count}; wsbattle merge joins them and applies the thresholds`,
    ],
    ...describeMachines(environment).map((text) => ['Machine', text]),
    ['CPUs', distinct(trials.map(describeCpus))],
    ['Processes', forEachTarget(trials, describeProcesses)],
    ['Backends', forEachTarget(trials, describeShares)],
    ['TLS', plan.command === 'battle' && distinct(trials.map(({ negotiated }) => describeTls(negotiated)))],
    ['Control', inNode.length > 0 && `With TLS, ${listed(inNode)} ends it in Node, and is no reference for ratios.`],
    ['Configs', distinct(configs.map(describeUnsaved))],
    ['Not found', distinct(configs.flatMap(({ missing = [] }) => missing))],
    ...configDifferences(configs).map((text) => ['Differs', text]),
    [
      'Versions',
      Object.entries(versions)
        .map((pair) => pair.join(' '))
        .join(', '),
    ],
    ['Published', plan.published.length + plan.claims.length > 0 && plan.source],
    [
      'Method',
      plan.points.some(({ workload }) => workload.workload === 'http') &&
        'wrk is closed-loop: a connection waits for each response, so a slow target gets less load. To its latencies it adds those of the requests that a stall held back.',
    ],
    ['Rounds', describeRounds(result, groups)],
  ];
  return { lines: entries.flatMap(([label, text]) => (text ? [{ label: String(label), text: String(text) }] : [])) };
}
