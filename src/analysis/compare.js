import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../base/errors.js';
import { formatSetting } from '../base/settings-text.js';
import { metricNamed } from '../results/metrics.js';
import { fieldsOf, nameCell, sampleOf, valuesOf } from './cells.js';
import { isMeasured, isRankable } from './severity.js';
import { compareSamples, riskForEach } from './statistics.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Result } from '../results/schema.js' */
/** @import { Cell } from './cells.js' */
/** @import { Difference } from './statistics.js' */
/** @typedef {'better' | 'same' | 'worse' | 'inconclusive'} Call */
/** @typedef {{ cell: Cell, metric: Metric, before: number[], after: number[], difference: Difference | null, call: Call }} Change */

/** @param {Result} base @param {Result} next */
function checkSameWorkload(base, next) {
  const [before, after] = [base, next].map(({ plan }) => plan.points);
  if (
    !isDeepStrictEqual(
      .../** @type {[string[], string[]]} */ ([before, after].map((points) => points.map(({ label }) => label))),
    )
  ) {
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
 * Failing too much to be ranked is worse than any slowness, and needs no repeats to be believed.
 * @param {Cell} before @param {Cell} after
 * @returns {Change[]}
 */
function changeInFailures(before, after) {
  const metric = metricNamed('errors.rate');
  const [was, is] = [before, after].map(({ trials }) => trials.filter(isMeasured));
  const [failedBefore, failsNow] = [was, is].map((trials) => !trials.every(isRankable));
  if (failedBefore === failsNow || was.length === 0 || is.length === 0) return [];
  return [
    {
      cell: after,
      metric,
      before: valuesOf(was, metric),
      after: valuesOf(is, metric),
      difference: null,
      call: failsNow ? 'worse' : 'better',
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
      .map((metric) => ({ cell: after, metric, was: sampleOf(before, metric), is: sampleOf(after, metric) }))
      .filter(({ metric, was, is }) => metric.better !== null && was.values.length + is.values.length > 0),
  );
  const risk = riskForEach(samples.length);
  /** @type {Change[]} */
  const changes = samples.map(({ cell, metric, was, is }) => {
    const difference = was.values.length > 0 && is.values.length > 0 ? compareSamples(is, was, risk) : null;
    const isUnchanged = difference?.ratio === null && new Set([...was.values, ...is.values]).size === 1;
    return {
      cell,
      metric,
      before: was.values,
      after: is.values,
      difference,
      call: isUnchanged ? 'same' : difference ? callOf(difference, metric, tolerance) : 'inconclusive',
    };
  });
  changes.push(...pairs.flatMap(({ before, after }) => changeInFailures(before, after)));
  const unmeasured = baseCells.filter(
    (cell) => !(cell.trials.some(isMeasured) && nextByKey.get(keyOf(cell))?.trials.some(isMeasured)),
  );
  return {
    changes,
    tolerance,
    notes: [
      ...describeSetUps(base, next),
      ...unmeasured.map((cell) => `${nameCell(cell)} was not measured in both results.`),
    ],
    /** @type {import('./outcome.js').Status} */
    status: changes.some(({ call }) => call === 'worse')
      ? 'failed'
      : unmeasured.some((cell) => nextByKey.has(keyOf(cell)))
        ? 'unmeasured'
        : 'held',
  };
}

/** @typedef {ReturnType<typeof compareResults>} Comparison */
