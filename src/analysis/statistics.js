import { sumOf } from '../base/numbers.js';
import { criticalT, twoSidedTail } from './t-distribution.js';

/** @typedef {{ low: number, high: number }} Interval */

/**
 * @typedef {object} Difference How one sample stands to a reference.
 * @property {number | null} ratio Of geometric means; null where a value is zero.
 * @property {number} gap Of means.
 * @property {Interval | null} interval The ratio's 95% interval.
 * @property {boolean} isReal It stands out from the noise, at the given risk.
 */

/** The chance that a whole report calls even one difference that is not there. */
const FAMILY_RISK = 0.025;
/** Repeats in one sitting share biases of about this size, such as where a process's memory happens to lie. */
const LEAST_REAL_RATIO = 1.02;

/** @param {number[]} values */
export const meanOf = (values) => sumOf(values, Number) / values.length;

/** @param {number[]} values */
const isConstant = (values) => values.every((value) => value === values[0]);

/** @param {number[]} values */
function varianceOfMean(values) {
  const mean = meanOf(values);
  return sumOf(values, (value) => (value - mean) ** 2) / (values.length - 1) / values.length;
}

/** Bonferroni's share of the risk for each of several comparisons. @param {number} comparisonCount */
export const riskForEach = (comparisonCount) => FAMILY_RISK / Math.max(1, comparisonCount);

/**
 * The mean, and half the width of its 95% t interval; none from a single value.
 * @param {number[]} values
 */
export function estimate(values) {
  const mean = meanOf(values);
  if (values.length < 2) return { mean, margin: undefined };
  return {
    mean,
    margin: isConstant(values) ? 0 : criticalT(0.05, values.length - 1) * Math.sqrt(varianceOfMean(values)),
  };
}

/**
 * Welch's t-test.
 * @param {number[]} values @param {number[]} reference
 * @returns {{ pValue: number, ci: [number, number] }}
 */
function welch(values, reference) {
  const gap = meanOf(values) - meanOf(reference);
  if (isConstant(values) && isConstant(reference)) return { pValue: gap === 0 ? 1 : 0, ci: [gap, gap] };
  const [ours, theirs] = [values, reference].map(varianceOfMean);
  const df = (ours + theirs) ** 2 / (ours ** 2 / (values.length - 1) + theirs ** 2 / (reference.length - 1));
  const error = Math.sqrt(ours + theirs);
  const margin = criticalT(0.05, df) * error;
  return { pValue: twoSidedTail(gap / error, df), ci: [gap - margin, gap + margin] };
}

/**
 * Compares on a log scale, since noise grows with the figure and a ratio is what is asked for.
 * @param {{ values: number[], step: number }} sample `step` is the smallest change that its measurement can show.
 * @param {{ values: number[], step: number }} reference
 * @param {number} risk
 * @returns {Difference}
 */
export function compareSamples(sample, reference, risk) {
  const isPositive = [...sample.values, ...reference.values].every((value) => value > 0);
  const [ours, theirs] = [sample, reference].map(({ values }) => (isPositive ? values.map(Math.log) : values));
  const ratio = isPositive ? Math.exp(meanOf(ours) - meanOf(theirs)) : null;
  const gap = meanOf(sample.values) - meanOf(reference.values);
  if (ours.length < 2 || theirs.length < 2) return { ratio, gap, interval: null, isReal: false };
  const { pValue, ci } = welch(ours, theirs);
  const isResolved =
    Math.abs(gap) > sample.step + reference.step && (ratio === null || Math.max(ratio, 1 / ratio) > LEAST_REAL_RATIO);
  return {
    ratio,
    gap,
    interval: isPositive ? { low: Math.exp(ci[0]), high: Math.exp(ci[1]) } : null,
    isReal: pValue < risk && isResolved,
  };
}
