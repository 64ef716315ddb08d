import { sumOf } from '../base/numbers.js';
import { counted } from '../base/quantity.js';
import { isCapacity } from '../results/metrics.js';
import { FAILURES, failuresIn } from './failures.js';
import { trialsByPoint } from './groups.js';
import { hasTargetFailed, isMeasured, isRigBound, shortfallsOf } from './severity.js';
import { parseThreshold } from './threshold-grammar.js';
import { applyThresholds } from './thresholds.js';

/** @import { Capacity, Result, Trial } from '../results/schema.js' */
/** @import { TrialGroup } from './groups.js' */
/** @import { Gate } from './thresholds.js' */
/** @typedef {'held' | 'failed' | 'unmeasured'} Status */

/**
 * The failures, in words, that no threshold has taken charge of.
 * @param {TrialGroup[]} groups
 * @param {Gate[]} gates
 */
export function unexcusedFailures(groups, gates) {
  return FAILURES.flatMap(({ metric, noun, plural }) => {
    const count = sumOf(groups, (group) => {
      const gated = gates.filter((gate) => gate.group === group).map((gate) => gate.metric);
      return sumOf(group.trials.filter(isMeasured), (trial) => failuresIn(trial, metric, gated));
    });
    return count > 0 ? [counted(count, noun, plural)] : [];
  });
}

/** @param {Trial[]} trials With no failure but those that a drill expects. */
function describeSound(trials) {
  const dropCount = sumOf(trials, ({ connections }) => connections.dropped);
  if (dropCount === 0) return 'no failed connection and no lost message';
  const lostCount = sumOf(trials, ({ messages, deliveries }) => messages.lost + (deliveries?.missing ?? 0));
  return `every user came back, after ${counted(dropCount, 'drop')} that cost ${counted(lostCount, 'message')}`;
}

/**
 * @param {Result} result
 * @param {string} problems What failed, in words.
 * @param {Gate[]} gates
 * @returns {{ status: Status, summary: string }}
 */
function sumUp({ trials, complete }, problems, gates) {
  const also = problems && ` Also: ${problems}.`;
  if (!complete)
    return { status: 'unmeasured', summary: `Incomplete: the run ended early; this is what it had measured.${also}` };
  const voidCount = trials.filter((trial) => !isMeasured(trial)).length;
  if (voidCount > 0) {
    const which = trials.length > 1 ? ` ${voidCount} of ${trials.length} trials` : '';
    return { status: 'unmeasured', summary: `Could not measure${which}; the findings say why.${also}` };
  }
  if (problems) return { status: 'failed', summary: `Failed: ${problems}.` };
  const undecided = gates.filter(({ state }) => state === 'undecided');
  if (undecided.length > 0) {
    const why = undecided.every(({ doubt }) => doubt)
      ? 'past the limit, but within the noise. More rounds may decide'
      : 'could not be judged';
    return { status: 'unmeasured', summary: `Undecided: ${counted(undecided.length, 'threshold')} ${why}.` };
  }
  return { status: 'held', summary: `Passed: ${gates.length > 0 ? 'every threshold held' : describeSound(trials)}.` };
}

/**
 * @param {Result} result
 * @returns {{ status: Status, summary: string, gates: Gate[] }}
 */
export function outcomeOf(result, points = trialsByPoint(result)) {
  const gates = applyThresholds(result, points);
  const brokenCount = gates.filter(({ state }) => state === 'broken').length;
  const problems = unexcusedFailures(
    points.flatMap(({ groups }) => groups),
    gates,
  );
  problems.push(...new Set(result.trials.filter(isMeasured).flatMap(shortfallsOf)));
  if (brokenCount > 0) problems.push(`${counted(brokenCount, 'threshold')} broken`);
  return { ...sumUp(result, problems.join(', '), gates), gates };
}

/**
 * How one step of a capacity search went.
 * @param {Trial} trial
 * @param {Result} result
 * @returns {Pick<Capacity['steps'][number], 'outcome' | 'cause'>}
 */
export function judgeStep(trial, result) {
  const { plan } = result;
  const thresholds = plan.thresholds.filter((text) => {
    const { metric, target } = parseThreshold(text);
    const hasNoProxy = metric.ofProxy && plan.bare.includes(trial.target);
    return !isCapacity(metric) && (target ?? trial.target) === trial.target && !hasNoProxy;
  });
  const { status, gates } = outcomeOf({ ...result, complete: true, plan: { ...plan, thresholds }, trials: [trial] });
  if (status === 'held' && !trial.findings.some(({ code }) => code === 'backlog')) return { outcome: 'held' };
  const isLimited = status === 'unmeasured' ? !hasTargetFailed(trial) : isRigBound(trial);
  const causes = [
    ...gates.filter(({ state }) => state === 'broken').map(({ text }) => text),
    ...Object.keys(trial.errors),
    ...trial.findings.map(({ code }) => code),
  ];
  return { outcome: isLimited ? 'limited' : 'broke', cause: causes.join(', ') };
}
