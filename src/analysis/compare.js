import { UsageError } from '../base/errors.js';
import { EXIT } from '../base/exit-codes.js';
import { formatShare } from '../base/quantity.js';
import { formatSetting } from '../base/settings-text.js';
import { metricNamed } from '../results/metrics.js';
import { isShard } from '../results/result.js';
import { changeInFigure, changesInFailures, hasLikeMemory } from './changes.js';
import { isFailureMetric } from './failures.js';
import { figureOf } from './figures.js';
import { nameGroup, trialGroups, valuesOf } from './groups.js';
import { slowdownOf } from './machine-speed.js';
import { hasTargetFailed, isMeasured } from './severity.js';
import { averageOf } from './statistics.js';
import { REPORT_RISK } from './verdicts.js';

/** @import { Result } from '../results/schema.js' */
/** @import { Change, Pair } from './changes.js' */
/** @import { TrialGroup } from './groups.js' */
/** @import { Status } from './outcome.js' */

/**
 * @typedef {object} Comparison
 * @property {Change[]} changes
 * @property {number} tolerance A part of 1.
 * @property {string[]} notes
 * @property {Status} status
 * @property {{ exitCode: number, summary: string }} outcome
 */

const NOTABLE_SLOWDOWN = 1.05;
const LEADS = { held: 'No regression found', failed: 'Regression', unmeasured: 'Could not compare everything' };

/**
 * @param {Result} base
 * @param {Result} next
 */
function checkSameWorkload(base, next) {
  if ([base, next].some(isShard)) throw new UsageError('a shard holds only part of a run; merge the shards first');
  const [before, after] = [base, next].map(({ plan }) => plan.points);
  if (before.length !== after.length || before.some(({ label }, i) => label !== after[i].label)) {
    throw new UsageError('the results are of different workloads: they do not sweep the same points');
  }
  for (const [i, { workload, fitted }] of before.entries()) {
    const other = after[i].workload;
    const name = Object.keys({ ...workload, ...other }).find((key) => workload[key] !== other[key]);
    if (name === undefined) continue;
    const [was, is] = [workload, other].map((settings) =>
      name in settings ? formatSetting(name, settings[name]) : 'not set',
    );
    const why = fitted || after[i].fitted ? '. A rate was fitted to its machine; give both runs the lower one' : '';
    throw new UsageError(
      `the results are of different workloads: ${name} is ${was} in one and ${is} in the other${why}`,
    );
  }
}

/**
 * What else may explain a change.
 * @param {Result} base
 * @param {Result} next
 * @param {Pair[]} pairs
 */
function describeSetUps(base, next, pairs) {
  const machines = [base, next].map(({ environment }) =>
    [...new Set(environment.map(({ cpuModel, cpus, os, node }) => `${cpus} × ${cpuModel}, ${os}, Node ${node}`))].join(
      ' and ',
    ),
  );
  const versions = Object.entries(next.versions).filter(
    ([name, version]) => (base.versions[name] ?? version) !== version,
  );
  const slowdown = averageOf(pairs.map(({ before, after }) => slowdownOf(after, before)));
  return [
    machines[0] !== machines[1] &&
      `The results come from different machines, which may explain any change: ${machines[0]}, then ${machines[1]}.`,
    Math.max(slowdown, 1 / slowdown) > NOTABLE_SLOWDOWN &&
      `wsbattle's own processes took ${formatShare(Math.abs(slowdown - 1))} ${slowdown > 1 ? 'more' : 'less'} CPU for the same load, so the machine may have been ${slowdown > 1 ? 'slower' : 'faster'}. The intervals allow for that.`,
    !pairs.every(hasLikeMemory) && 'Peak memory was measured in two ways, which do not compare.',
    ...versions.map(([name, version]) => `${name} went from version ${base.versions[name]} to ${version}.`),
    Math.min(base.plan.repeats, next.plan.repeats) < 2 &&
      'One repeat cannot show the noise. Run both with --repeat 5 or more.',
  ].filter((note) => typeof note === 'string');
}

/**
 * The point's own, and the times of each step.
 * @param {TrialGroup} group
 */
function metricNamesOf({ point, trials }) {
  const steps = trials.flatMap((trial) => Object.keys(trial.steps));
  return [...new Set([...point.metrics, ...steps.flatMap((name) => [`step.${name}.p50`, `step.${name}.p99`])])];
}

/**
 * @param {Pair[]} pairs
 * @param {number} tolerance
 */
function changesOf(pairs, tolerance) {
  /** @param {Pair} pair */
  const metricsOf = ({ before, after }) =>
    metricNamesOf(after)
      .map(metricNamed)
      .filter((metric) => metric.better !== null && valuesOf([...before.trials, ...after.trials], metric).length > 0);
  // Bonferroni's share. Only one side of an interval can give a false "worse", so each may have twice as much.
  const risk = REPORT_RISK / Math.max(1, pairs.flatMap(metricsOf).length / 2);
  return pairs.flatMap((pair) => {
    const failures = changesInFailures(pair);
    const figures = metricsOf(pair)
      .filter(({ name }) => !failures.some(({ metric }) => metric === name))
      .map((metric) => changeInFigure(pair, metric, tolerance, risk));
    return [...figures, ...failures];
  });
}

/**
 * Figures that the base has, and that the new result cannot answer for.
 * @param {Pair} pair
 */
function describeUncompared({ before, after }) {
  const names = metricNamesOf(after).filter((name) => {
    const metric = metricNamed(name);
    return (
      metric.better !== null &&
      valuesOf(before.trials, metric).length > 0 &&
      !isFailureMetric(metric) &&
      !figureOf(after, metric).isSound
    );
  });
  const cause = after.trials.some(hasTargetFailed) ? 'too much of its load failed' : 'see its findings';
  return names.length > 0 ? [`${nameGroup(after)} has no sound ${names.join(', ')} in the new result: ${cause}.`] : [];
}

/**
 * @param {Result} base
 * @param {Result} next
 * @param {number} tolerance A part of 1.
 * @returns {Comparison}
 */
export function compareResults(base, next, tolerance) {
  checkSameWorkload(base, next);
  const isOneOnOne = base.plan.targets.length === 1 && next.plan.targets.length === 1;
  /** @param {TrialGroup} group */
  const keyOf = ({ point, target }) => JSON.stringify([point.label, isOneOnOne || target]);
  const baseGroups = trialGroups(base);
  const nextByKey = new Map(trialGroups(next).map((group) => [keyOf(group), group]));
  const pairs = baseGroups.flatMap((before) => {
    const after = nextByKey.get(keyOf(before));
    return after ? [{ before, after }] : [];
  });
  if (pairs.length === 0) throw new UsageError('the results have no target in common');

  const changes = changesOf(pairs, tolerance);
  /** @param {TrialGroup | undefined} group */
  const hasFigures = (group) => group?.trials.some(isMeasured);
  const gaps = [
    ...baseGroups
      .filter((group) => !hasFigures(group) || !hasFigures(nextByKey.get(keyOf(group))))
      .map((group) => `${nameGroup(group)} was not measured in both results.`),
    ...pairs.filter(({ after }) => hasFigures(after)).flatMap(describeUncompared),
    ...(changes.length > 0 ? [] : ['The results have no figure to compare.']),
    ...(base.complete && next.complete ? [] : ['A run ended early.']),
  ];
  const status = changes.some(({ call }) => call === 'worse') ? 'failed' : gaps.length > 0 ? 'unmeasured' : 'held';
  const counts = [...Map.groupBy(changes, ({ call }) => call)]
    .map(([call, { length }]) => `${length} ${call}`)
    .join(', ');
  return {
    changes,
    tolerance,
    notes: [...describeSetUps(base, next, pairs), ...gaps],
    status,
    outcome: { exitCode: EXIT[status], summary: `${LEADS[status]}${counts && `: ${counts}`}.` },
  };
}
