import { sumOf } from '../base/numbers.js';
import { metricNamed } from '../results/metrics.js';
import { faultsOfStep } from '../results/steps.js';
import { valuesOf } from './groups.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Trial } from '../results/schema.js' */

/** Each kind of failure, and what one of them is called. */
export const FAILURES = [
  ['connections.failed', 'failed connection'],
  ['connections.untried', 'untried connection'],
  ['connections.dropped', 'dropped connection'],
  ['connections.stranded', 'user that never came back', 'users that never came back'],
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
 * A trial's failures of one kind, each counted once: the message that a step loses is that step's failure. What a
 * drill expects is left out.
 * @param {Trial} trial
 * @param {Metric} metric
 * @param {Metric[]} [gated] A threshold on one of these has taken charge of its failures.
 */
export function failuresIn(trial, metric, gated = []) {
  if (gated.includes(metric) || gated.includes(ERROR_RATE)) return 0;
  const { steps, expected } = trial;
  const count = metric.read(trial) ?? 0;
  switch (metric.name) {
    case 'steps.failed':
      return sumOf(Object.entries(steps), ([name, step]) =>
        gated.some((own) => own.name === `step.${name}.failed`) ? 0 : faultsOfStep(step, expected),
      );
    case 'messages.lost':
      return Object.keys(steps).length > 0 ? 0 : count - expected.lost;
    case 'connections.dropped':
      return count - expected.dropped;
    case 'connections.failed':
      return count - expected.failed;
    case 'deliveries.missing':
      return count - (trial.deliveries?.cutOff ?? 0);
    default:
      return count;
  }
}

/** @param {Trial[]} trials */
export const failureCount = (trials) =>
  sumOf(FAILURES, ({ metric }) => sumOf(trials, (trial) => failuresIn(trial, metric)));
