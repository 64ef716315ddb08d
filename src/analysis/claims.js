import { formatQuantity } from '../base/quantity.js';
import { formatSettings } from '../base/settings-text.js';
import { metricNamed } from '../results/metrics.js';
import { figureOf, isExtreme, marginOfSummary } from './figures.js';
import { endsTlsInNode, isAt, isBare, nameGroup, trialGroups } from './groups.js';
import { constantLike, differenceOf, marginOf, ratioInterval } from './statistics.js';
import { compareFigures } from './verdicts.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Check, Result, Selector } from '../results/schema.js' */
/** @import { Figure } from './figures.js' */
/** @import { TrialGroup } from './groups.js' */
/** @import { Interval } from './statistics.js' */
/** @typedef {'holds' | 'does not hold' | 'inconclusive'} Ruling */
/** @typedef {{ ruling: Ruling, evidence: string }} Judgement */

/** A claim was stated in advance, so it shares its risk with no other comparison. */
const CLAIM_RISK = 0.05;

/** @type {Judgement} */
const NOT_RUN = { ruling: 'inconclusive', evidence: 'not measured in this run' };

/**
 * @param {Interval | null} interval
 * @param {Check} check
 * @returns {Ruling}
 */
function rule(interval, { above = Number.NEGATIVE_INFINITY, below = Number.POSITIVE_INFINITY }) {
  if (!interval) return 'inconclusive';
  if (interval.low > above && interval.high < below) return 'holds';
  return interval.high <= above || interval.low >= below ? 'does not hold' : 'inconclusive';
}

/**
 * @param {Figure} figure
 * @param {Metric} metric
 * @returns {Interval | null}
 */
function intervalOfFigure({ sample, value }, metric) {
  const difference = differenceOf({ ...sample, step: 0 }, constantLike(sample, 1), true);
  if (!difference || value === null || difference.df === 0) return null;
  const margin = isExtreme(metric) ? 0 : marginOf(difference, CLAIM_RISK);
  return difference.ratio === null || margin === 0
    ? { low: value - margin, high: value + margin }
    : ratioInterval(difference, margin);
}

/**
 * @param {Check} check
 * @param {Figure} figure
 * @param {Metric} metric
 * @returns {Judgement} Its evidence lacks a subject.
 */
function judgeFigure(check, figure, metric) {
  const { sample, value, isRigSet } = figure;
  const interval = intervalOfFigure(figure, metric);
  const shown = formatQuantity(Number(value), metric.dimension, marginOfSummary(sample.values, metric));
  const evidence = `is ${shown}${interval ? '' : ' in one round'}`;
  if (!isRigSet) return { ruling: rule(interval, check), evidence };
  // The target did at least this well.
  const open = metric.better === 'higher' ? { high: Number.MAX_VALUE } : { low: 0 };
  return { ruling: rule(interval && { ...interval, ...open }, check), evidence: `${evidence}, set by the rig` };
}

/**
 * @param {Check} check
 * @param {Figure} figure
 * @param {Figure} reference
 * @param {string} whose The reference, in words.
 * @param {Result} result
 * @returns {Judgement} Its evidence lacks a subject.
 */
function judgeRatio(check, figure, reference, whose, result) {
  /** @type {(why: string) => Judgement} */
  const noRatio = (why) => ({ ruling: 'inconclusive', evidence: `has no ratio to that ${whose}: ${why}` });
  const [group, other] = [figure.group, reference.group];
  if (figure.isRigSet || reference.isRigSet) return noRatio('the rig set the pace');
  if (endsTlsInNode(other, result) && !isBare(group, result)) return noRatio('it ends TLS in Node');
  const difference = compareFigures(figure, reference, result.plan.paired && group.point === other.point);
  if (!difference) return noRatio('their rounds do not compare');
  if (difference.ratio === null) return noRatio('one is zero');
  const interval = ratioInterval(difference, marginOf(difference, CLAIM_RISK));
  const number = (/** @type {number} */ value) => formatQuantity(value, 'number');
  const bounds = interval ? ` (${number(interval.low)} to ${number(interval.high)})` : '';
  return {
    ruling: rule(interval, check),
    evidence: `is ${number(difference.ratio)}×${bounds} that ${whose}${difference.df === 0 ? ' in one round' : ''}`,
  };
}

/**
 * The trials that a check's `over` picks for one subject, and their name.
 * @param {Selector} over
 * @param {TrialGroup} group
 * @param {TrialGroup[]} groups
 */
function findReference(over, group, groups) {
  const { point } = group;
  const { target = group.target, sweep, ...changes } = over;
  const selector = sweep === undefined ? { sweep: point.sweep, ...point.values, ...changes } : { sweep, ...changes };
  const words = [
    target !== group.target && `of ${target}`,
    sweep && `in ${sweep}`,
    Object.keys(changes).length > 0 && `at ${formatSettings(changes)}`,
  ];
  return {
    other: groups.find((candidate) => candidate.target === target && isAt(candidate.point, selector)),
    whose: words.filter(Boolean).join(' '),
  };
}

/**
 * @param {Check} check
 * @param {TrialGroup} group
 * @param {TrialGroup[]} groups
 * @param {Result} result
 * @returns {Judgement}
 */
function judgeCheck(check, group, groups, result) {
  const metric = metricNamed(check.metric);
  const figure = figureOf(group, metric);
  if (!figure.isSound) return NOT_RUN;
  /** @type {(judgement: Judgement) => Judgement} */
  const withSubject = ({ ruling, evidence }) => ({
    ruling,
    evidence: `${metric.label} of ${nameGroup(group)} ${evidence}`,
  });
  if (!check.over) return withSubject(judgeFigure(check, figure, metric));
  const { other, whose } = findReference(check.over, group, groups);
  const reference = other && other !== group ? figureOf(other, metric) : null;
  return reference?.isSound ? withSubject(judgeRatio(check, figure, reference, whose, result)) : NOT_RUN;
}

/**
 * A claim holds where the 95% interval of every check lies within its bounds, and fails where one lies outside.
 * @param {Result} result
 * @returns {(Judgement & { claim: string })[]}
 */
export function judgeClaims(result) {
  const groups = trialGroups(result);
  return result.plan.claims.map(({ claim, checks }) => {
    const judgements = checks.flatMap((check) => {
      const { of, over } = check;
      const subjects = groups
        .filter(({ point }) => isAt(point, of))
        .filter((group) => (of.target === undefined ? !isBare(group, result) : group.target === of.target))
        .filter(({ point, target }) => !over || !(isAt(point, over) && (over.target ?? target) === target));
      return subjects.length > 0 ? subjects.map((group) => judgeCheck(check, group, groups, result)) : [NOT_RUN];
    });
    const telling =
      judgements.find(({ ruling }) => ruling === 'does not hold') ??
      judgements.find(({ ruling }) => ruling === 'inconclusive');
    return { claim, ...(telling ?? judgements[judgements.length - 1]) };
  });
}
