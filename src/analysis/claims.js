import { formatQuantity } from '../base/quantity.js';
import { formatSettings } from '../base/settings-text.js';
import { dependsOnPace, metricNamed } from '../results/metrics.js';
import { isAt, isBare, nameCell, sampleOf } from './cells.js';
import { isRigBound } from './severity.js';
import { compareSamples, estimate } from './statistics.js';

/** @import { Check, Result } from '../results/schema.js' */
/** @import { Cell, Field } from './cells.js' */
/** @import { Interval } from './statistics.js' */
/** @typedef {'holds' | 'does not hold' | 'inconclusive'} Ruling */
/** @typedef {{ ruling: Ruling, evidence: string }} Judgement */

/** @type {Judgement} */
const NOT_RUN = { ruling: 'inconclusive', evidence: 'not measured in this run' };

/** @param {Interval | null} interval @param {Check} check @returns {Ruling} */
function rule(interval, { above = Number.NEGATIVE_INFINITY, below = Number.POSITIVE_INFINITY }) {
  if (!interval) return 'inconclusive';
  if (interval.low > above && interval.high < below) return 'holds';
  return interval.high <= above || interval.low >= below ? 'does not hold' : 'inconclusive';
}

/**
 * @param {Check} check @param {Cell} cell @param {Cell[]} cells
 * @returns {Judgement}
 */
function judgeCell(check, cell, cells) {
  const metric = metricNamed(check.metric);
  const sample = sampleOf(cell, metric);
  if (sample.values.length === 0) return NOT_RUN;
  const subject = `${metric.label} of ${nameCell(cell)}`;
  const oneRepeat = sample.values.length < 2 ? ' in one repeat' : '';
  if (!check.over) {
    const { mean, margin } = estimate(sample.values);
    const interval = margin === undefined ? null : { low: mean - margin, high: mean + margin };
    return {
      ruling: rule(interval, check),
      evidence: `${subject} is ${formatQuantity(mean, metric.dimension, margin)}${oneRepeat}`,
    };
  }
  const { target = cell.target, sweep, ...changes } = check.over;
  const selector =
    sweep === undefined ? { sweep: cell.point.sweep, ...cell.point.values, ...changes } : { sweep, ...changes };
  const other = cells.find((candidate) => candidate.target === target && isAt(candidate.point, selector));
  const reference = other && other !== cell && sampleOf(other, metric);
  if (!reference || reference.values.length === 0) return NOT_RUN;
  const { ratio, interval } = compareSamples(sample, reference, 0);
  const whose = [
    target !== cell.target && `of ${target}`,
    sweep && `in ${sweep}`,
    Object.keys(changes).length > 0 && `at ${formatSettings(changes)}`,
  ]
    .filter(Boolean)
    .join(' ');
  if (ratio === null) return { ruling: 'inconclusive', evidence: `${subject}, or that ${whose}, is zero` };
  const number = (/** @type {number} */ value) => formatQuantity(value, 'number');
  const evidence = `${subject} is ${number(ratio)}×${interval ? ` (${number(interval.low)} to ${number(interval.high)})` : ''} that ${whose}${oneRepeat}`;
  const ruling = rule(interval, check);
  // A rig that sets the pace makes proxies look alike: it can hide a difference, but not make one up.
  const mayHide = dependsOnPace(metric) && [cell, other].some(({ trials }) => trials.some(isRigBound));
  const admitsLevel = rule({ low: 1, high: 1 }, check) === 'holds';
  if (mayHide && ruling === (admitsLevel ? 'holds' : 'does not hold'))
    return { ruling: 'inconclusive', evidence: `${evidence}, but the rig set the pace` };
  return { ruling, evidence };
}

/**
 * A claim holds where the 95% interval of every check lies within its bounds, and fails where one lies outside.
 * @param {Result} result
 * @param {Field[]} fields
 * @returns {(Judgement & { claim: string })[]}
 */
export function judgeClaims(result, fields) {
  const cells = fields.flatMap((field) => field.cells);
  return result.plan.claims.map(({ claim, checks }) => {
    const judgements = checks.flatMap((check) => {
      const { target } = check.of;
      const chosen = cells.filter(
        (cell) => isAt(cell.point, check.of) && (target === undefined ? !isBare(cell, result) : cell.target === target),
      );
      const subjects = chosen.filter(
        (cell) => !check.over || !(isAt(cell.point, check.over) && (check.over.target ?? cell.target) === cell.target),
      );
      return subjects.length > 0 ? subjects.map((cell) => judgeCell(check, cell, cells)) : [NOT_RUN];
    });
    const telling =
      judgements.find(({ ruling }) => ruling === 'does not hold') ??
      judgements.find(({ ruling }) => ruling === 'inconclusive');
    return { claim, ...(telling ?? judgements[judgements.length - 1]) };
  });
}
