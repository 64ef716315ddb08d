import { sumOf } from '../base/numbers.js';
import { metricNamed } from '../results/metrics.js';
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
].map(([name, noun]) => ({ metric: metricNamed(name), noun }));

/** All kinds together, as a share. */
export const ERROR_RATE = metricNamed('errors.rate');

/** @param {Metric} metric */
export const isFailureMetric = (metric) => metric === ERROR_RATE || FAILURES.some((kind) => kind.metric === metric);

/**
 * @param {Trial[]} trials
 * @param {Metric} metric
 */
export const totalOf = (trials, metric) => sumOf(valuesOf(trials, metric), Number);

/** @param {Trial[]} trials */
export const failureCount = (trials) => sumOf(FAILURES, ({ metric }) => totalOf(trials, metric));
