import { UsageError } from '../base/errors.js';
import { formatSetting } from '../base/settings-text.js';
import { metricNamed } from '../results/metrics.js';
import { fieldsOf, isLowerBound, nameCell, sampleOf, valuesOf } from './cells.js';
import { hasTargetFailed, isMeasured } from './severity.js';
import { compareSamples, meanOf, riskForEach } from './statistics.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Result } from '../results/schema.js' */
/** @import { Cell } from './cells.js' */
/** @import { Difference } from './statistics.js' */
/** @typedef {'better' | 'same' | 'worse' | 'inconclusive'} Call */
/** @typedef {{ cell: Cell, metric: Metric, before: number[], after: number[], difference: Difference | null, call: Call }} Change */

/** @param {Result} base @param {Result} next */
function checkSameWorkload(base, next) {
  const [before, after] = [base, next].map(({ plan }) => plan.points);
  if (before.length !== after.length || before.some(({ label }, i) => label !== after[i].label)) {
    throw new UsageError('the results are of different workloads: they do not sweep the same points');
  }
  for (const [i, { workload }] of before.entries()) {
    const other = after[i].workload;
    const name = Object.keys({ ...workload, ...other }).find((key) => workload[key] !== other[key]);
    if (name === undefined) continue;
    const [was, is] = [workload, other].map((settings) =>
      name in settings ? formatSetting(name, settings[name]) : 'not set',
    );
    throw new UsageError(`the results are of different workloads: ${name} is ${was} in one and ${is} in the other`);
  }
}

/**
 * @param {Difference} difference @param {Metric} metric @param {number} tolerance A part of 1.
 * @returns {Call}
 */
function callOf({ ratio, gap, interval, isReal }, metric, tolerance) {
  const isTolerable = (/** @type {number} */ value) => Math.abs(value - 1) <= tolerance;
  if (isReal && (ratio === null || !isTolerable(ratio)))
    return gap > 0 === (metric.better === 'higher') ? 'better' : 'worse';
  return interval && isTolerable(interval.low) && isTolerable(interval.high) ? 'same' : 'inconclusive';
}

/**
 * Failing too much to be ranked is worse than any slowness, and needs no repeats to be believed. Where both results
 * fail, it takes twice the failures.
 * @param {Cell} before @param {Cell} after
 * @returns {Change[]}
 */
function changeInFailures(before, after) {
  const metric = metricNamed('errors.rate');
  const [was, is] = [before, after].map(({ trials }) => trials.filter(isMeasured));
  if (was.length === 0 || is.length === 0) return [];
  const [shareBefore, shareNow] = [was, is].map((trials) =>
    trials.some(hasTargetFailed) ? 1 + meanOf(valuesOf(trials, metric)) : 0,
  );
  if (Math.max(shareBefore, shareNow) <= 2 * Math.min(shareBefore, shareNow)) return [];
  return [
    {
      cell: after,
      metric,
      before: valuesOf(was, metric),
      after: valuesOf(is, metric),
      difference: null,
      call: shareNow > shareBefore ? 'worse' : 'better',
    },
  ];
}

/** @param {Result} base @param {Result} next */
function describeSetUps(base, next) {
  const machines = [base, next].map(({ environment }) =>
    [...new Set(environment.map(({ cpuModel, cpus, os, node }) => `${cpus} × ${cpuModel}, ${os}, Node ${node}`))].join(
      ' and ',
    ),
  );
  const versions = Object.entries(next.versions).filter(
    ([name, version]) => (base.versions[name] ?? version) !== version,
  );
  return [
    ...(machines[0] === machines[1]
      ? []
      : [
          `The results come from different machines, which may explain any change: ${machines[0]}, then ${machines[1]}.`,
        ]),
    ...versions.map(([name, version]) => `${name} went from version ${base.versions[name]} to ${version}.`),
    ...(Math.min(base.plan.repeats, next.plan.repeats) < 2
      ? ['One repeat cannot show the noise. Run both with --repeat 5 or more.']
      : []),
  ];
}

/**
 * @param {Result} base
 * @param {Result} next
 * @param {number} tolerance A part of 1.
 */
export function compareResults(base, next, tolerance) {
  checkSameWorkload(base, next);
  const [baseCells, nextCells] = [base, next].map((result) => fieldsOf(result).flatMap(({ cells }) => cells));
  const isOneOnOne = base.plan.targets.length === 1 && next.plan.targets.length === 1;
  /** @param {Cell} cell */
  const keyOf = ({ point, target }) => JSON.stringify([point.label, isOneOnOne || target]);
  const nextByKey = new Map(nextCells.map((cell) => [keyOf(cell), cell]));
  const pairs = baseCells.flatMap((before) => {
    const after = nextByKey.get(keyOf(before));
    return after ? [{ before, after }] : [];
  });
  if (pairs.length === 0) throw new UsageError('the results have no target in common');

  const samples = pairs.flatMap(({ before, after }) =>
    after.point.metrics
      .map(metricNamed)
      .map((metric) => ({ before, after, metric, was: sampleOf(before, metric), is: sampleOf(after, metric) }))
      .filter(({ metric, was, is }) => metric.better !== null && was.values.length + is.values.length > 0),
  );
  const risk = riskForEach(samples.length);
  /** @type {Change[]} */
  const changes = samples.map(({ before, after, metric, was, is }) => {
    const difference = was.values.length > 0 && is.values.length > 0 ? compareSamples(is, was, risk) : null;
    const change = { cell: after, metric, before: was.values, after: is.values, difference };
    if (!difference || isLowerBound(difference.gap < 0 ? after : before, metric))
      return { ...change, call: 'inconclusive' };
    return {
      ...change,
      call: [...was.values, ...is.values].some(Boolean) ? callOf(difference, metric, tolerance) : 'same',
    };
  });
  changes.push(...pairs.flatMap(({ before, after }) => changeInFailures(before, after)));

  /** @param {Cell | undefined} cell */
  const hasFigures = (cell) => cell?.trials.some(isMeasured);
  const gaps = [
    ...baseCells
      .filter((cell) => !hasFigures(cell) || !hasFigures(nextByKey.get(keyOf(cell))))
      .map((cell) => `${nameCell(cell)} was not measured in both results.`),
    ...(base.complete && next.complete ? [] : ['A run ended early.']),
  ];
  /** @type {import('./outcome.js').Status} */
  const status = changes.some(({ call }) => call === 'worse') ? 'failed' : gaps.length > 0 ? 'unmeasured' : 'held';
  return { changes, tolerance, notes: [...describeSetUps(base, next), ...gaps], status };
}

/** @typedef {ReturnType<typeof compareResults>} Comparison */
