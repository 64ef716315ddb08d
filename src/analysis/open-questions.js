import { clamp, maxOf, sumOf } from '../base/numbers.js';
import { trialsByPoint } from './groups.js';
import { LEAST_ROUNDS } from './looks.js';
import { hasTargetFailed } from './severity.js';
import { applyThresholds } from './thresholds.js';
import { decidingMargin, judgeContests, SAME_WITHIN, toleratedShift } from './verdicts.js';

/** @import { Result } from '../results/schema.js' */
/** @import { PointTrials } from './groups.js' */
/** @typedef {{ point: string, targets: (string | null)[], promise: number }} Question */

/** A few rounds can make a real difference look hopeless, so no question is given up for that. */
const LEAST_NEARNESS = 0.3;
/** The exit code hangs on a threshold. */
const GATE_WEIGHT = 4;

/**
 * How much one more round is likely to do: most where the interval is nearly narrow enough, and the rounds are few.
 * @param {number} neededMargin
 * @param {number} margin
 * @param {number} roundCount
 */
const promiseOf = (neededMargin, margin, roundCount) => clamp(neededMargin / margin, LEAST_NEARNESS, 1) / roundCount;

/**
 * @param {Result} result
 * @returns {Question[]}
 */
const openComparisons = (result) =>
  judgeContests(result, true).flatMap(({ point, verdicts }) =>
    verdicts.flatMap(({ target, reference, difference, margin, weight, call }) => {
      if (call !== 'undecided' || !difference) return [];
      const tolerated = toleratedShift(difference, SAME_WITHIN);
      // The measurement's steps alone leave it open, and more rounds do not make them finer.
      if (margin === difference.leastMargin && margin >= tolerated) return [];
      const promise = weight * promiseOf(decidingMargin(difference), margin, difference.count);
      return [{ point: point.label, targets: [target, reference], promise }];
    }),
  );

/**
 * @param {Result} result
 * @param {PointTrials[]} points
 * @returns {Question[]}
 */
const openGates = (result, points) =>
  applyThresholds(result, points, true).flatMap(({ group, reference, doubt }) => {
    if (!group || !doubt || group.trials.some(hasTargetFailed)) return [];
    const { shift, count } = doubt.difference;
    const promise = GATE_WEIGHT * promiseOf(Math.abs(shift), doubt.margin, count);
    return [{ point: group.point.label, targets: [group.target, reference], promise }];
  });

/**
 * Where further rounds could decide a comparison or a threshold, the most promising point first.
 * @param {Result} result
 * @returns {{ point: string, targets: string[] }[]} Empty when there is no reason to go on.
 */
export function openQuestions(result) {
  const { plan } = result;
  const trialsAt = Map.groupBy(result.trials, ({ point }) => point);
  const questionsAt = Map.groupBy(
    [...openComparisons(result), ...openGates(result, trialsByPoint(result))],
    ({ point }) => point,
  );
  return plan.points
    .map(({ label }) => {
      const missingRounds = Math.max(0, LEAST_ROUNDS - maxOf(trialsAt.get(label) ?? [], ({ repeat }) => repeat));
      const questions = questionsAt.get(label) ?? [];
      const concerned = new Set(questions.flatMap(({ targets }) => targets));
      return {
        point: label,
        targets: plan.targets.filter((target) => missingRounds > 0 || concerned.has(target)),
        missingRounds,
        promise: sumOf(questions, ({ promise }) => promise),
      };
    })
    .filter(({ targets }) => targets.length > 0)
    .sort((a, b) => b.missingRounds - a.missingRounds || b.promise - a.promise)
    .map(({ point, targets }) => ({ point, targets }));
}
