import { maxOf } from '../base/numbers.js';
import { dependsOnPace, isCapacity } from '../results/metrics.js';
import { isFailureMetric } from './failures.js';
import { hasTargetFailed, isMeasured, isRankable, isRigBound } from './severity.js';
import { averageOf, differenceOf, marginOfAverage } from './statistics.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Result, Trial } from '../results/schema.js' */
/** @import { TrialGroup } from './groups.js' */
/** @import { Sample } from './statistics.js' */

/**
 * @typedef {object} Figure One metric of one target at one point, over its rounds.
 * @property {TrialGroup} group
 * @property {Sample} sample
 * @property {number | null} value
 * @property {boolean} isSound It has values, and none from a trial that is not ranked.
 * @property {boolean} hasFailed The target failed in some round, so the others do not speak for it.
 * @property {boolean} isRigSet The generator or the backend set it, so the target may do better.
 */

/** Up to this share of rounds, a saturated rig is a passing mishap, and those rounds are left out. */
const MOST_SKIPPED_SHARE = 0.25;
/** Times are recorded in whole microseconds. */
const TIME_ROUNDING_MS = 0.0005;

/**
 * Whether the generator or the backend set this figure of a trial.
 * @param {Trial} trial
 * @param {Metric} metric
 */
export function isSetByRig(trial, metric) {
  if (isCapacity(metric)) return Boolean(trial.capacity?.atLeast);
  const isOfOpening = /^handshake\.|^connections\.rate$/.test(metric.name);
  return (
    (dependsOnPace(metric) && isRigBound(trial)) ||
    (isOfOpening && trial.findings.some(({ code }) => code === 'generator-saturated-opening'))
  );
}

/**
 * The sound rounds, or else those that were measured at all.
 * @param {TrialGroup} group
 */
export const shownTrials = ({ trials }) => trials.filter(trials.some(isRankable) ? isRankable : isMeasured);

/**
 * Maxima, minima and failures are not averaged: the extreme of any round is the extreme of the run.
 * @param {Metric} metric
 */
export const isExtreme = (metric) => /\.(max|min)$/.test(metric.name) || isFailureMetric(metric);

/**
 * @param {number[]} values
 * @param {Metric} metric
 */
export function summarize(values, metric) {
  if (!isExtreme(metric)) return averageOf(values);
  return (metric.name.endsWith('.min') ? Math.min : Math.max)(...values);
}

/**
 * The ± of that summary.
 * @param {number[]} values
 * @param {Metric} metric
 */
export const marginOfSummary = (values, metric) => (isExtreme(metric) ? undefined : marginOfAverage(values));

/**
 * @param {Trial[]} trials
 * @param {Metric} metric
 * @returns {Sample}
 */
export function sampleOf(trials, metric) {
  const known = trials.filter((trial) => typeof metric.read(trial) === 'number');
  const rounding = metric.dimension === 'time' ? TIME_ROUNDING_MS : 0;
  return {
    values: known.map((trial) => Number(metric.read(trial))),
    rounds: known.map(({ repeat }) => repeat),
    step: maxOf(known, (trial) => metric.step?.(trial) ?? rounding),
  };
}

/**
 * @param {TrialGroup} group
 * @param {Metric} metric
 * @returns {Figure}
 */
export function figureOf(group, metric) {
  const { trials } = group;
  const shown = isExtreme(metric) ? trials.filter(isMeasured) : shownTrials(group);
  const own = shown.filter((trial) => !isSetByRig(trial, metric));
  const mostSkipped = isExtreme(metric) ? 0 : MOST_SKIPPED_SHARE * shown.length;
  const isRigSet = shown.length - own.length > mostSkipped;
  const sample = sampleOf(isRigSet ? shown : own, metric);
  const hasValues = sample.values.length > 0;
  return {
    group,
    sample,
    value: hasValues ? summarize(sample.values, metric) : null,
    isSound: hasValues && shown.every(isRankable),
    hasFailed: trials.some(hasTargetFailed),
    isRigSet: hasValues && isRigSet,
  };
}

/** @param {Figure} figure */
export const isComparable = ({ isSound, hasFailed, isRigSet }) => isSound && !hasFailed && !isRigSet;

/**
 * The figures of all targets at one point. One that sat rounds out saw the machine at other speeds than the rest,
 * so its figure is carried over by its ratio, in the rounds that it did run, to the target with the most rounds.
 * @param {TrialGroup[]} groups
 * @param {Metric} metric
 * @param {Result} result
 * @returns {Figure[]}
 */
export function figuresOf(groups, metric, { plan }) {
  const figures = groups.map((group) => figureOf(group, metric));
  if (!plan.paired || isExtreme(metric) || metric.better === null) return figures;
  const roundCount = (/** @type {Figure} */ { sample }) => sample.rounds.length;
  const [longest] = figures.filter(isComparable).sort((a, b) => roundCount(b) - roundCount(a));
  return figures.map((figure) => {
    if (!isComparable(figure) || roundCount(figure) === roundCount(longest)) return figure;
    const ratio = differenceOf(figure.sample, longest.sample, true)?.ratio;
    return ratio ? { ...figure, value: ratio * Number(longest.value) } : figure;
  });
}
