import { sumOf } from '../base/numbers.js';
import { formatQuantity, formatShare } from '../base/quantity.js';
import { dependsOnPace, metricNamed } from '../results/metrics.js';
import { isBare, isLowerBound, sampleOf } from './cells.js';
import { hasTargetFailed, isRigBound } from './severity.js';
import { compareSamples, meanOf, riskForEach } from './statistics.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Result } from '../results/schema.js' */
/** @import { Field } from './cells.js' */
/** @import { Difference } from './statistics.js' */

/**
 * @typedef {object} Verdict One metric at one point.
 * @property {Metric} metric
 * @property {string | null} best The best figure, which need not be a winner.
 * @property {string | null} winner
 * @property {Map<string, Difference>} againstBest
 * @property {Map<string, Difference>} againstControl
 * @property {string | null} sentence Null where there is nothing to rank.
 */

/** A tie across a gap this wide says more about the noise than about the targets. */
const NOTABLE_RATIO = 1.3;

/** @param {string[]} names */
export const listed = (names) =>
  names.length < 2 ? names.join('') : `${names.slice(0, -1).join(', ')} and ${names.at(-1)}`;

/** The best's lead, from the runner-up's ratio to it. @param {Difference} difference @param {Metric} metric */
function describeLead({ ratio, interval }, metric) {
  if (ratio === null || interval === null) return 'ahead of';
  const [lead, ...bounds] = [ratio, interval.low, interval.high].map((value) => Math.abs(1 / value - 1));
  return `${formatShare(lead)} (${bounds
    .sort((a, b) => a - b)
    .map(formatShare)
    .join(' to ')}) ${metric.better} than`;
}

/**
 * @param {string[]} names From the best figure to the worst.
 * @param {string[]} beaten
 * @param {Map<string, Difference>} againstBest
 * @param {Metric} metric
 */
function describeRanking(names, beaten, againstBest, metric) {
  const [best, ...level] = names.filter((name) => !beaten.includes(name));
  if (level.length === 0)
    return `${best} wins, ${describeLead(/** @type {Difference} */ (againstBest.get(beaten[0])), metric)} ${beaten[0]}.`;
  const last = level[level.length - 1];
  const ratio = againstBest.get(last)?.ratio ?? 1;
  const doubt =
    Math.max(ratio, 1 / ratio) > NOTABLE_RATIO
      ? ` ${last} measured ${formatQuantity(ratio, 'number')}× ${best}; more repeats may part them.`
      : '';
  return `a tie between ${listed([best, ...level])}${beaten.length > 0 ? `; ${best} is ahead of ${listed(beaten)}` : ''}.${doubt}`;
}

/**
 * @param {Field} field @param {Metric} metric @param {Result} result @param {number} risk
 * @returns {Verdict}
 */
function judgeMetric({ cells }, metric, result, risk) {
  // A target that failed in some repeats must not be judged on the others.
  const failing = cells.filter((cell) => cell.trials.some(hasTargetFailed));
  const sampled = cells
    .filter((cell) => !failing.includes(cell))
    .map((cell) => ({ cell, name: cell.target, sample: sampleOf(cell, metric) }))
    .filter(({ sample }) => sample.values.length > 1);
  const direction = metric.better === 'higher' ? -1 : 1;
  const ranked = sampled
    .filter(({ cell }) => metric.better !== null && !isBare(cell, result))
    .sort((a, b) => direction * (meanOf(a.sample.values) - meanOf(b.sample.values)));
  /** @param {typeof sampled} entries @param {typeof sampled[number] | undefined} reference */
  const against = (entries, reference) =>
    new Map(
      entries.flatMap((entry) =>
        reference && entry !== reference ? [[entry.name, compareSamples(entry.sample, reference.sample, risk)]] : [],
      ),
    );
  const control = sampled.find(({ name }) => name === result.plan.control);
  const againstBest = against(ranked, ranked[0]);
  const verdict = {
    metric,
    best: null,
    winner: null,
    againstBest,
    againstControl: against(sampled, control),
    sentence: null,
  };
  if (ranked.length < 2) return verdict;

  const names = ranked.map(({ name }) => name);
  const beaten = names.filter((name, i) => againstBest.get(name)?.isReal && !isLowerBound(ranked[i].cell, metric));
  const sentences = [
    `${metric.label}: ${describeRanking(names, beaten, againstBest, metric)}`,
    dependsOnPace(metric) &&
      ranked.some(({ cell }) => cell.trials.some(isRigBound)) &&
      'The generator or backend shaped this figure.',
    failing.length > 0 && `Not ranked, for failing: ${listed(failing.map(({ target }) => target))}.`,
  ];
  return {
    ...verdict,
    best: names[0],
    winner: beaten.length === names.length - 1 ? names[0] : null,
    sentence: sentences.filter(Boolean).join(' '),
  };
}

/**
 * @param {Result} result
 * @param {Field[]} fields
 * @returns {Verdict[][]} For each field, one for each of its metrics.
 */
export function judgeFields(result, fields) {
  // The best is picked from the data, so every pair counts as a comparison.
  const risk = riskForEach(
    sumOf(fields, ({ point, cells }) =>
      sumOf(point.metrics, (name) => {
        const count = cells.filter((cell) => sampleOf(cell, metricNamed(name)).values.length > 1).length;
        return (count * (count - 1)) / 2;
      }),
    ),
  );
  return fields.map((field) => field.point.metrics.map((name) => judgeMetric(field, metricNamed(name), result, risk)));
}
