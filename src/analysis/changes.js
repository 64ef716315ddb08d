import { ERROR_RATE, FAILURES, totalOf } from './failures.js';
import { figureOf } from './figures.js';
import { valuesOf } from './groups.js';
import { effectOf, slowdownOf } from './machine-speed.js';
import { hasTargetFailed, isMeasured } from './severity.js';
import { marginOf, meanOf } from './statistics.js';
import { compareFigures, directionOf, toleratedShift } from './verdicts.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { TrialGroup } from './groups.js' */
/** @import { Interval } from './statistics.js' */
/** @import { Call } from './verdicts.js' */
/** @typedef {{ before: TrialGroup, after: TrialGroup }} Pair One target at one point, in both results. */

/**
 * @typedef {object} Change
 * @property {string} target
 * @property {string} point
 * @property {string} metric
 * @property {number[]} before One value for each round.
 * @property {number[]} after
 * @property {{ before: boolean, after: boolean }} setByRig
 * @property {{ ratio: number | null, gap: number, interval: Interval | null, isReal: boolean } | null} difference
 * @property {Call} call
 */

/**
 * @param {Pair} pair
 * @param {Metric} metric
 * @returns {Change} With no call made yet.
 */
function uncalled(pair, metric) {
  const [was, is] = [pair.before, pair.after].map((group) => figureOf(group, metric));
  return {
    target: pair.after.target,
    point: pair.after.point.label,
    metric: metric.name,
    before: was.sample.values,
    after: is.sample.values,
    setByRig: { before: was.isRigSet, after: is.isRigSet },
    difference: null,
    call: 'undecided',
  };
}

/**
 * Whether both results count the proxy's memory in one way.
 * @param {Pair} pair
 */
export const hasLikeMemory = ({ before, after }) =>
  new Set(
    [...before.trials, ...after.trials].flatMap(({ proxy }) =>
      proxy ? [`${proxy.memoryKind} ${proxy.isMemoryAlone}`] : [],
    ),
  ).size < 2;

/**
 * Two results share no rounds, and the machine may have changed its speed between them. So the interval covers the
 * change both as measured and with the machine's part taken out, and only a whole interval makes a call.
 * @param {Pair} pair
 * @param {Metric} metric
 * @param {number} tolerance A part of 1.
 * @param {number} risk
 * @returns {Change}
 */
export function changeInFigure(pair, metric, tolerance, risk) {
  const change = uncalled(pair, metric);
  const [was, is] = [pair.before, pair.after].map((group) => figureOf(group, metric));
  const compares = was.isSound && is.isSound && (metric.name !== 'proxy.peakMemory' || hasLikeMemory(pair));
  const difference = compares && compareFigures(is, was, false);
  if (!difference) return change;

  const { ratio, gap, shift, base } = difference;
  const effect = effectOf(slowdownOf(pair.after, pair.before), metric);
  const ownShift = shift - (ratio === null ? base * (effect - 1) : Math.log(effect));
  const margin = marginOf(difference, risk);
  const [low, high] = [Math.min(shift, ownShift) - margin, Math.max(shift, ownShift) + margin];
  const tolerated = toleratedShift(difference, tolerance);
  const isReal = low > tolerated || high < -tolerated;
  const call = isReal ? directionOf(shift, metric) : Math.max(-low, high) <= tolerated ? 'same' : 'undecided';
  if (was.isRigSet || is.isRigSet) {
    // A target does at least as well as a figure that the rig set, so falling short of one still counts.
    const stands = (call === 'worse' && !is.isRigSet) || (call === 'better' && !was.isRigSet);
    return stands ? { ...change, call } : change;
  }
  const isBounded = ratio !== null && Number.isFinite(Math.exp(high));
  const interval = isBounded ? { low: Math.exp(low), high: Math.exp(high) } : null;
  return { ...change, difference: { ratio, gap, interval, isReal }, call };
}

/**
 * Failures need no rounds to be believed, and no tolerance excuses them. A kind that is new is worse. Where both
 * results fail, it takes twice the share.
 * @param {Pair} pair
 * @returns {Change[]}
 */
export function changesInFailures(pair) {
  const sides = [pair.before, pair.after].map(({ trials }) => trials.filter(isMeasured));
  if (sides.some(({ length }) => length === 0)) return [];
  /** @type {(metric: Metric, isWorse: boolean) => Change} */
  const called = (metric, isWorse) => ({ ...uncalled(pair, metric), call: isWorse ? 'worse' : 'better' });
  const changes = FAILURES.flatMap(({ metric }) => {
    const [had, has] = sides.map((trials) => totalOf(trials, metric) > 0);
    return had === has ? [] : [called(metric, has)];
  });
  // A capacity search that found no rate has failed, even with no errors.
  const [shareBefore, shareNow] = sides.map((trials) =>
    trials.some(hasTargetFailed) ? 1 + meanOf(valuesOf(trials, ERROR_RATE)) : 0,
  );
  const hasDoubled = Math.max(shareBefore, shareNow) > 2 * Math.min(shareBefore, shareNow);
  return hasDoubled ? [...changes, called(ERROR_RATE, shareNow > shareBefore)] : changes;
}
