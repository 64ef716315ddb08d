import { sumOf } from '../base/numbers.js';
import { metricNamed } from '../results/metrics.js';
import { failedSteps } from '../results/steps.js';
import { valuesOf } from './groups.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Trial } from '../results/schema.js' */

/** Each kind of failure, and what one of them is called. */
export const FAILURES = [
  ['connections.failed', 'failed connection'],
  ['connections.untried', 'untried connection'],
  ['connections.dropped', 'dropped connection'],
  ['connections.abandoned', 'abandoned connection'],
  ['messages.lost', 'lost message'],
  ['steps.failed', 'failed step'],
  ['deliveries.missing', 'missing delivery', 'missing deliveries'],
].map(([name, noun, plural]) => ({ metric: metricNamed(name), noun, plural }));

/** All kinds together, as a share. */
export const ERROR_RATE = metricNamed('errors.rate');

/** @param {Metric} metric */
export const isFailureMetric = (metric) =>
  metric === ERROR_RATE || /^step\..*\.failed$/.test(metric.name) || FAILURES.some((kind) => kind.metric === metric);

/**
 * @param {Trial[]} trials
 * @param {Metric} metric
 */
export const totalOf = (trials, metric) => sumOf(valuesOf(trials, metric), Number);

/**
 * A trial's failures of one kind, each counted once: the message that a step loses is that step's failure.
 * @param {Trial} trial
 * @param {Metric} metric
 * @param {Metric[]} [gated] A threshold on one of these has taken charge of its failures.
 */
export function failuresIn(trial, metric, gated = []) {
  if (gated.includes(metric) || gated.includes(ERROR_RATE)) return 0;
  if (metric.name === 'steps.failed')
    return failedSteps(trial, (step) => !gated.some(({ name }) => name === `step.${step}.failed`));
  return metric.name === 'messages.lost' && Object.keys(trial.steps).length > 0 ? 0 : (metric.read(trial) ?? 0);
}

/** @param {Trial[]} trials */
export const failureCount = (trials) =>
  sumOf(FAILURES, ({ metric }) => sumOf(trials, (trial) => failuresIn(trial, metric)));
