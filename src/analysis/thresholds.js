import { formatQuantity } from '../base/quantity.js';
import { dependsOnPace } from '../results/metrics.js';
import { isShard } from '../results/result.js';
import { isFailureMetric } from './failures.js';
import { figureOf, isExtreme, sampleOf, summarize } from './figures.js';
import { endsTlsInNode, isBare, nameGroup, valuesOf } from './groups.js';
import { isEarlyLook, riskAtEarlyLook } from './looks.js';
import { hasTargetFailed, hasWithheld, isMeasured, isRankable } from './severity.js';
import { constantLike, differenceOf, marginOf } from './statistics.js';
import { parseThreshold, resolveTarget } from './threshold-grammar.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Result } from '../results/schema.js' */
/** @import { PointTrials, TrialGroup } from './groups.js' */
/** @import { Difference } from './statistics.js' */
/** @import { Threshold } from './threshold-grammar.js' */

/**
 * @typedef {object} Judgement
 * @property {'held' | 'broken' | 'undecided'} state
 * @property {string} evidence
 * @property {{ difference: Difference, margin: number }} [doubt] The figure against its limit, while its interval
 *   lies on both sides.
 */

/**
 * @typedef {object} GateSubject
 * @property {string} text
 * @property {Metric} metric
 * @property {TrialGroup | null} group
 * @property {string | null} reference
 * @property {string} subject
 */

/** @typedef {GateSubject & Judgement} Gate One threshold, for one target at one point. */

const GATE_RISK = 0.05;

/**
 * Null unless every measured round has a value.
 * @param {TrialGroup | undefined} group
 * @param {Metric} metric
 */
function wholeSample(group, metric) {
  const trials = group?.trials.filter(isMeasured) ?? [];
  const sample = sampleOf(trials, metric);
  return trials.length > 0 && sample.values.length === trials.length ? { ...sample, step: 0 } : null;
}

/**
 * Why the ratio of two targets' figures would mean nothing, if so.
 * @param {TrialGroup} group
 * @param {TrialGroup} reference
 * @param {Metric} metric
 * @param {Result} result
 */
function obstacleToRatio(group, reference, metric, result) {
  if (dependsOnPace(metric) && endsTlsInNode(reference, result) && !isBare(group, result))
    return `no reference, since ${reference.target} ends TLS in Node`;
  const failed = [group, reference].find(({ trials }) => trials.some(hasTargetFailed));
  if (failed && !isFailureMetric(metric)) return `no ratio, since ${failed.target} failed`;
  const isRigSet = [group, reference].some((each) => figureOf(each, metric).isRigSet);
  return isRigSet ? 'no ratio, since the generator or backend set a figure' : null;
}

/**
 * @param {Threshold} threshold
 * @param {TrialGroup} group
 * @param {TrialGroup | undefined} other The reference, where the limit is relative.
 * @param {Result} result
 * @param {boolean} isEarly
 * @returns {Judgement}
 */
function judge({ metric, operator, holds, reference, factor, offset }, group, other, result, isEarly) {
  if (!group.trials.some((trial) => isMeasured(trial) || hasTargetFailed(trial)))
    return { state: 'undecided', evidence: 'not judged, since the trial could not be measured' };
  const sample = wholeSample(group, metric);
  if (!sample && group.trials.some((trial) => hasWithheld(trial, metric)))
    return { state: 'undecided', evidence: 'no figure that can be trusted' };
  if (!sample) return { state: 'broken', evidence: 'no samples' };
  const base = reference ? wholeSample(other, metric) : constantLike(sample, 0);
  if (!base) return { state: 'broken', evidence: `no samples of ${reference}` };
  const obstacle = other && obstacleToRatio(group, other, metric, result);
  if (obstacle) return { state: 'undecided', evidence: obstacle };

  const limits = { ...base, values: base.values.map((value) => factor * value + offset) };
  const format = (/** @type {number} */ value) => formatQuantity(value, metric.dimension);
  const against = (/** @type {number} */ limit) => (reference ? `, against a limit of ${format(limit)}` : '');
  if (isExtreme(metric) || operator === '==') {
    const limit = summarize(limits.values, metric);
    // An average can equal a limit that no round does.
    const unequal = operator === '==' && !reference ? sample.values.find((value) => value !== limit) : undefined;
    const value = unequal ?? summarize(sample.values, metric);
    return { state: holds(value, limit) ? 'held' : 'broken', evidence: format(value) + against(limit) };
  }

  const difference = differenceOf(sample, limits, result.plan.paired || !reference);
  if (!difference) return { state: 'undecided', evidence: `no round in common with ${reference}` };
  const { shift, ratio, gap, base: limit, count } = difference;
  const isHeld = holds(shift, 0);
  if (count === 1) return { state: isHeld ? 'held' : 'broken', evidence: format(limit + gap) + against(limit) };
  const margin = marginOf(difference, isEarly ? riskAtEarlyLook(GATE_RISK, count) : GATE_RISK);
  const bounds = [shift - margin, shift + margin];
  const [low, high] = bounds.map((bound) => format(ratio === null ? limit + bound : limit * Math.exp(bound)));
  const evidence = `${format(limit + gap)}${low === high ? '' : ` (${low} to ${high})`}${against(limit)}`;
  if (bounds.every((bound) => holds(bound, 0) === isHeld)) return { state: isHeld ? 'held' : 'broken', evidence };
  return { state: isHeld ? 'held' : 'undecided', evidence, doubt: { difference, margin } };
}

/**
 * @param {Metric} metric
 * @returns {Metric}
 */
const withNilAsZero = (metric) =>
  metric.isNil ? { ...metric, read: (trial) => (metric.isNil?.(trial) ? 0 : metric.read(trial)) } : metric;

/**
 * Sound trials with no value show that their load has no such figure, as idle connections have no round trips.
 * @param {TrialGroup[]} groups
 * @param {Metric} metric
 */
function lacksMetric(groups, metric) {
  const trials = groups.flatMap((group) => group.trials);
  return (
    trials.some(isRankable) &&
    !trials.some((trial) => hasWithheld(trial, metric)) &&
    valuesOf(trials, metric).length === 0
  );
}

/**
 * @param {Result} result
 * @param {PointTrials[]} points
 * @param {boolean} [isEarly] Whether to judge as strictly as stopping the run would require.
 * @returns {Gate[]}
 */
export function applyThresholds(result, points, isEarly = isEarlyLook(result)) {
  const { plan } = result;
  // A shard holds only part of the samples; its thresholds wait for the merge.
  if (isShard(result)) return [];
  return plan.thresholds.map(parseThreshold).flatMap((threshold) => {
    const { text } = threshold;
    const metric = withNilAsZero(threshold.metric);
    const [target, reference] = [threshold.target, threshold.reference].map(
      (name) => name && resolveTarget(name, plan),
    );
    /** @param {TrialGroup} group */
    const applies = (group) =>
      target ? group.target === target : group.target !== reference && !(metric.ofProxy && isBare(group, result));
    /** @type {Gate[]} */
    const gates = points.flatMap(({ groups }) => {
      const subjects = groups.filter(applies);
      const other = groups.find((group) => group.target === reference);
      if (lacksMetric(subjects, metric)) return [];
      return subjects.map((group) => ({
        text,
        metric,
        group,
        reference,
        subject: nameGroup(group),
        ...judge({ ...threshold, metric, reference }, group, other, result, isEarly),
      }));
    });
    if (gates.length > 0) return gates;
    const subject = target ?? 'every target';
    return [{ text, metric, group: null, reference, subject, state: 'broken', evidence: 'no samples' }];
  });
}
