import { sumOf } from '../base/numbers.js';
import { criticalT } from './t-distribution.js';

/** @typedef {{ low: number, high: number }} Interval */

/**
 * @typedef {object} Sample One value for each round.
 * @property {number[]} values
 * @property {number[]} rounds
 * @property {number} step The smallest change that the measurement can show.
 */

/**
 * How a sample stands to a reference. It is taken on logarithms, since noise grows with a figure and a ratio is
 * what is asked for. Where a value is zero or less there is no ratio, and it is taken on the values themselves.
 * @typedef {object} Difference
 * @property {number | null} ratio Of geometric means.
 * @property {number} gap In the figures' own unit.
 * @property {number} base The reference's figure.
 * @property {number} shift The logarithm of the ratio, or else the gap. The next two are on its scale.
 * @property {number} error The standard error.
 * @property {number} leastMargin What the measurement's steps leave open, however many rounds agree.
 * @property {number} df Degrees of freedom; 0 from a single round.
 * @property {number} count The rounds behind it.
 */

/** @param {number[]} values */
export const meanOf = (values) => sumOf(values, Number) / values.length;

/** @param {number[]} values */
const isConstant = (values) => values.every((value) => value === values[0]);

/** @param {number[]} values */
const arePositive = (values) => values.every((value) => value > 0);

/** @param {number[]} values */
function varianceOfMean(values) {
  if (isConstant(values)) return 0;
  const mean = meanOf(values);
  return sumOf(values, (value) => (value - mean) ** 2) / (values.length - 1) / values.length;
}

/**
 * The geometric mean, so that figures agree with their ratios; the plain mean where a value is zero or less.
 * @param {number[]} values
 */
export function averageOf(values) {
  if (isConstant(values)) return values[0];
  return arePositive(values) ? Math.exp(meanOf(values.map(Math.log))) : meanOf(values);
}

/**
 * The ± of that average, at 95%; none from a single value.
 * @param {number[]} values
 */
export function marginOfAverage(values) {
  if (values.length < 2) return undefined;
  const error = arePositive(values)
    ? averageOf(values) * Math.sqrt(varianceOfMean(values.map(Math.log)))
    : Math.sqrt(varianceOfMean(values));
  return error && criticalT(0.05, values.length - 1) * error;
}

/**
 * The paired t-test, in which whatever a round does to both targets cancels.
 * @param {number[]} ours
 * @param {number[]} theirs
 */
function pairedError(ours, theirs) {
  return { error: Math.sqrt(varianceOfMean(ours.map((value, i) => value - theirs[i]))), df: ours.length - 1 };
}

/**
 * Welch's t-test. With few rounds, its degrees of freedom are too many whenever the wider sample happens to look
 * narrow, and it calls up to four times too many differences. So they are taken halfway to those of the smaller sample.
 * @param {number[]} ours
 * @param {number[]} theirs
 */
function unpairedError(ours, theirs) {
  const [ourDf, theirDf] = [ours.length - 1, theirs.length - 1];
  const [a, b] = [ours, theirs].map(varianceOfMean);
  const leastDf = Math.min(ourDf, theirDf);
  if (leastDf === 0 || a + b === 0) return { error: 0, df: leastDf };
  const welchDf = (a + b) ** 2 / (a ** 2 / ourDf + b ** 2 / theirDf);
  return { error: Math.sqrt(a + b), df: (leastDf + welchDf) / 2 };
}

/**
 * The values of the rounds that both samples have, in one order.
 * @param {Sample} sample
 * @param {Sample} reference
 */
function sharedRounds(sample, reference) {
  const shared = sample.rounds.filter((round) => reference.rounds.includes(round));
  return [sample, reference].map(({ values, rounds }) => shared.map((round) => values[rounds.indexOf(round)]));
}

/**
 * @param {Sample} sample
 * @param {Sample} reference
 * @param {boolean} isPaired
 * @returns {Difference | null} Null where there is nothing to compare.
 */
export function differenceOf(sample, reference, isPaired) {
  const sides = isPaired ? sharedRounds(sample, reference) : [sample.values, reference.values];
  const count = Math.min(...sides.map(({ length }) => length));
  if (count === 0) return null;
  const hasRatio = sides.every(arePositive);
  const [figure, base] = sides.map(hasRatio ? averageOf : meanOf);
  const [ours, theirs] = hasRatio ? sides.map((values) => values.map(Math.log)) : sides;
  return {
    ratio: hasRatio ? figure / base : null,
    gap: figure - base,
    base,
    shift: hasRatio ? Math.log(figure / base) : figure - base,
    ...(isPaired ? pairedError : unpairedError)(ours, theirs),
    leastMargin: hasRatio ? sample.step / figure + reference.step / base : sample.step + reference.step,
    count,
  };
}

/**
 * The same rounds, each with one given value.
 * @param {Sample} sample
 * @param {number} value
 * @returns {Sample}
 */
export const constantLike = ({ rounds }, value) => ({ values: rounds.map(() => value), rounds, step: 0 });

/**
 * Half the width of the shift's interval; infinite from a single round.
 * @param {Difference} difference
 * @param {number} risk The chance that the interval misses the truth.
 */
export const marginOf = ({ error, df, leastMargin }, risk) =>
  df === 0 ? Number.POSITIVE_INFINITY : Math.max(leastMargin, error && criticalT(risk, df) * error);

/**
 * @param {Difference} difference
 * @param {number} margin
 * @returns {Interval | null} Null where there is no ratio, or the rounds put no bounds on it.
 */
export function ratioInterval({ ratio }, margin) {
  const factor = Math.exp(margin);
  return ratio !== null && Number.isFinite(ratio * factor) ? { low: ratio / factor, high: ratio * factor } : null;
}
