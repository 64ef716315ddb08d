import { sumOf } from '../base/numbers.js';
import { metricNamed } from '../results/metrics.js';
import { figuresOf, isComparable } from './figures.js';
import { endsTlsInNode, isBare, trialsByPoint } from './groups.js';
import { isEarlyLook, riskAtEarlyLook } from './looks.js';
import { differenceOf, marginOf, ratioInterval } from './statistics.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Point, Result } from '../results/schema.js' */
/** @import { Figure } from './figures.js' */
/** @import { Difference, Interval } from './statistics.js' */
/** @typedef {'better' | 'worse' | 'same' | 'undecided'} Call */

/**
 * @typedef {object} Verdict One target against another, in one metric at one point.
 * @property {string} target
 * @property {string} reference
 * @property {Difference | null} difference Null where the two do not compare.
 * @property {number} weight Its claim on the report's risk.
 * @property {number} margin Of the difference's shift.
 * @property {Interval | null} interval Of the ratio. The call follows from it.
 * @property {Call} call
 */

/**
 * @typedef {object} Contest One metric at one point.
 * @property {Point} point
 * @property {Metric} metric
 * @property {Figure[]} figures
 * @property {Verdict[]} verdicts One for each ordered pair.
 */

/** The chance that a report's last look calls even one difference that is not there. Early looks add a third. */
export const REPORT_RISK = 0.03;
export const SAME_WITHIN = 0.02;
/** Rounds in one sitting can share a bias of about this size, such as where a process's memory happens to lie. */
const LEAST_CALLED = 0.0125;
/** Round trips are many and noisy. At full weight they would take most of the risk, and decide little with it. */
const LATENCY_WEIGHT = 0.1;
/** Once the costs are decided, the last few round trips would inherit all the risk, and use it on false calls. */
const LEAST_SHARED_WEIGHT = 0.4;

/**
 * The largest shift that counts as no difference.
 * @param {Difference} difference
 * @param {number} share
 */
export const toleratedShift = ({ ratio, base }, share) => (ratio === null ? share * Math.abs(base) : Math.log1p(share));

/**
 * @param {number} shift
 * @param {Metric} metric
 * @returns {Call}
 */
export const directionOf = (shift, metric) => (shift > 0 === (metric.better === 'higher') ? 'better' : 'worse');

/**
 * @param {Difference} difference
 * @param {number} margin
 * @param {Metric} metric
 * @returns {Call}
 */
function callOf(difference, margin, metric) {
  const size = Math.abs(difference.shift);
  if (size + margin <= toleratedShift(difference, SAME_WITHIN)) return 'same';
  const isClear = size > Math.max(margin, toleratedShift(difference, LEAST_CALLED));
  return isClear ? directionOf(difference.shift, metric) : 'undecided';
}

/**
 * The margin under which a difference would get a call, of either kind.
 * @param {Difference} difference
 */
export function decidingMargin(difference) {
  const size = Math.abs(difference.shift);
  return size > toleratedShift(difference, LEAST_CALLED) ? size : toleratedShift(difference, SAME_WITHIN) - size;
}

/**
 * One round's maximum can put two figures in the opposite order to all the other rounds. They do not compare then.
 * @param {Figure} figure
 * @param {Figure} reference
 * @param {boolean} isPaired
 */
export function compareFigures(figure, reference, isPaired) {
  const difference = differenceOf(figure.sample, reference.sample, isPaired);
  if (!difference) return null;
  const isReversed = difference.shift * (Number(figure.value) - Number(reference.value)) < 0;
  return isReversed && Math.abs(difference.shift) > toleratedShift(difference, SAME_WITHIN) ? null : difference;
}

/**
 * Every ordered pair, as yet undecided.
 * @param {Figure[]} figures
 * @param {Metric} metric
 * @param {Result} result
 * @returns {Verdict[]}
 */
function pairsOf(figures, metric, result) {
  const entrants = figures.filter(({ group }) => metric.better !== null && !(metric.ofProxy && isBare(group, result)));
  const weight = metric.dimension === 'time' && !metric.ofProxy ? LATENCY_WEIGHT : 1;
  /** @param {Figure[]} pair */
  const compares = (pair) =>
    pair.every(isComparable) && new Set(pair.map(({ group }) => endsTlsInNode(group, result))).size === 1;
  return entrants.flatMap((figure) =>
    entrants
      .filter((other) => other !== figure)
      .map((other) => ({
        target: figure.group.target,
        reference: other.group.target,
        difference: compares([figure, other]) ? compareFigures(figure, other, result.plan.paired) : null,
        weight,
        margin: Number.POSITIVE_INFINITY,
        interval: null,
        call: /** @type {Call} */ ('undecided'),
      })),
  );
}

/**
 * Holm's method, with weights: the undecided comparisons share the risk, so each one that is decided leaves more for
 * the rest. Every interval is taken at the last of these shares, at which it gives the same calls.
 * @param {Contest[]} contests
 * @param {boolean} isEarly
 */
function decide(contests, isEarly) {
  const tests = contests.flatMap(({ metric, verdicts }) =>
    verdicts.flatMap((verdict) => {
      const { difference } = verdict;
      return difference && difference.df > 0 ? [{ metric, verdict, difference }] : [];
    }),
  );
  // Each pair is here in both orders.
  const openWeight = () => sumOf(tests, ({ verdict }) => (verdict.call === 'undecided' ? verdict.weight / 2 : 0));
  const leastWeight = Math.min(LEAST_SHARED_WEIGHT, openWeight());
  for (let before = Number.POSITIVE_INFINITY, open = openWeight(); open < before; before = open, open = openWeight()) {
    for (const { metric, verdict, difference } of tests) {
      const risk = REPORT_RISK * Math.min(1, verdict.weight / Math.max(open, leastWeight));
      verdict.margin = marginOf(difference, isEarly ? riskAtEarlyLook(risk, difference.count) : risk);
      verdict.interval = ratioInterval(difference, verdict.margin);
      verdict.call = callOf(difference, verdict.margin, metric);
    }
  }
}

/**
 * @param {Result} result
 * @param {boolean} [isEarly] Whether to judge as strictly as stopping the run would require.
 * @returns {Contest[]} One for each metric of each point.
 */
export function judgeContests(result, isEarly = isEarlyLook(result)) {
  const contests = trialsByPoint(result).flatMap(({ point, groups }) =>
    point.metrics.map(metricNamed).map((metric) => {
      const figures = figuresOf(groups, metric, result);
      return { point, metric, figures, verdicts: pairsOf(figures, metric, result) };
    }),
  );
  decide(contests, isEarly);
  return contests;
}

/**
 * @param {Contest} contest
 * @param {string} target
 * @param {string | null} reference
 */
export const verdictOn = ({ verdicts }, target, reference) =>
  verdicts.find((verdict) => verdict.target === target && verdict.reference === reference);
