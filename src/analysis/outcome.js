import { sumOf } from '../base/numbers.js';
import { counted } from '../base/quantity.js';
import { metricNamed } from '../results/metrics.js';
import { fieldsOf, valuesOf } from './cells.js';
import { hasTargetFailed, isMeasured, isRigBound } from './severity.js';
import { parseThreshold } from './threshold-grammar.js';
import { applyThresholds, FAILURE_METRICS } from './thresholds.js';

/** @import { Result, Trial } from '../results/schema.js' */
/** @import { Cell } from './cells.js' */
/** @import { Gate } from './thresholds.js' */
/** @typedef {'held' | 'failed' | 'unmeasured'} Status */

const FAILURE_NOUNS = ['failed connection', 'dropped connection', 'lost message'];

/**
 * The failures of some cells, in words, that no threshold has taken charge of.
 * @param {Cell[]} cells
 * @param {Gate[]} gates
 */
export function unexcusedFailures(cells, gates) {
  return FAILURE_METRICS.flatMap((name, i) => {
    const excused = new Set(
      gates.filter(({ metric }) => metric.name === name || metric.name === 'errors.rate').map(({ cell }) => cell),
    );
    const trials = cells.filter((cell) => !excused.has(cell)).flatMap((cell) => cell.trials.filter(isMeasured));
    const count = sumOf(valuesOf(trials, metricNamed(name)), Number);
    return count > 0 ? [counted(count, FAILURE_NOUNS[i])] : [];
  });
}

/**
 * @param {Result} result
 * @returns {{ status: Status, summary: string, gates: Gate[] }}
 */
export function outcomeOf(result, fields = fieldsOf(result)) {
  const { trials, plan, complete } = result;
  // A shard holds only part of the samples; its thresholds wait for the merge.
  const gates = plan.shard && plan.shard.count > 1 ? [] : applyThresholds(result, fields);
  const brokenCount = gates.filter(({ held }) => !held).length;
  const problems = [
    ...unexcusedFailures(
      fields.flatMap(({ cells }) => cells),
      gates,
    ),
    ...(brokenCount > 0 ? [`${counted(brokenCount, 'threshold')} broken`] : []),
  ].join(', ');
  const voidCount = trials.filter((trial) => !isMeasured(trial)).length;
  const also = problems && ` Also: ${problems}.`;
  if (!complete)
    return {
      status: 'unmeasured',
      gates,
      summary: `Incomplete: the run ended early; this is what it had measured.${also}`,
    };
  if (voidCount > 0) {
    const which = trials.length > 1 ? ` ${voidCount} of ${trials.length} trials` : '';
    return { status: 'unmeasured', gates, summary: `Could not measure${which}; the findings say why.${also}` };
  }
  if (problems) return { status: 'failed', gates, summary: `Failed: ${problems}.` };
  return {
    status: 'held',
    gates,
    summary: gates.length > 0 ? 'Passed: every threshold held.' : 'Passed: no failed connection and no lost message.',
  };
}

/**
 * How one step of a capacity search went.
 * @param {Trial} trial
 * @param {Result} result
 * @returns {import('../results/schema.js').Capacity['steps'][number]['outcome']}
 */
export function judgeStep(trial, result) {
  const thresholds = result.plan.thresholds.filter((text) => {
    const { metric, target } = parseThreshold(text);
    const isBare = metric.ofProxy && result.plan.bare.includes(trial.target);
    return metric.name !== 'capacity' && (target ?? trial.target) === trial.target && !isBare;
  });
  const { status } = outcomeOf({ ...result, complete: true, plan: { ...result.plan, thresholds }, trials: [trial] });
  if (status === 'held') return 'held';
  const isLimited = status === 'unmeasured' ? !hasTargetFailed(trial) : isRigBound(trial);
  return isLimited ? 'limited' : 'broke';
}
