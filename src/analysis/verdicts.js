import { sumOf } from '../base/numbers.js';
import { formatShare } from '../base/quantity.js';
import { metricNamed } from '../results/metrics.js';
import { isBareControl, sampleOf } from './cells.js';
import { isRigBound } from './severity.js';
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
 * @param {Field} field @param {Metric} metric @param {Result} result @param {number} risk
 * @returns {Verdict}
 */
function judgeMetric({ cells }, metric, result, risk) {
  const sampled = cells
    .map((cell) => ({ cell, name: cell.target, sample: sampleOf(cell, metric) }))
    .filter(({ sample }) => sample.values.length > 1);
  const direction = metric.better === 'higher' ? -1 : 1;
  const ranked = sampled
    .filter(({ cell }) => metric.better !== null && !isBareControl(cell, result))
    .sort((a, b) => direction * (meanOf(a.sample.values) - meanOf(b.sample.values)));
  /** @param {typeof sampled} entries @param {typeof sampled[number] | undefined} reference */
  const against = (entries, reference) =>
    new Map(
      reference
        ? entries
            .filter((entry) => entry !== reference)
            .map(({ name, sample }) => [name, compareSamples(sample, reference.sample, risk)])
        : [],
    );
  const againstBest = against(ranked, ranked[0]);
  const verdict = {
    metric,
    best: null,
    winner: null,
    againstBest,
    againstControl: against(
      sampled,
      sampled.find(({ name }) => name === result.plan.control),
    ),
  };
  if (ranked.length < 2) return { ...verdict, sentence: null };

  const best = ranked[0].name;
  // A capacity that is only a lower bound may be the greater one in truth.
  const isLowerBound = (/** @type {typeof ranked[number]} */ { cell }) =>
    metric.name === 'capacity' && cell.trials.some(({ capacity }) => capacity?.atLeast);
  const beaten = ranked
    .filter((entry) => againstBest.get(entry.name)?.isReal && !isLowerBound(entry))
    .map(({ name }) => name);
  const level = ranked.map(({ name }) => name).filter((name) => !beaten.includes(name));
  const caveat =
    !metric.ofProxy && ranked.some(({ cell }) => cell.trials.some(isRigBound))
      ? ' The generator or backend shaped this figure.'
      : '';
  if (level.length > 1) {
    const rest = beaten.length > 0 ? `; ${best} is ahead of ${listed(beaten)}` : '';
    return { ...verdict, best, sentence: `${metric.label}: a tie between ${listed(level)}${rest}.${caveat}` };
  }
  const lead = describeLead(/** @type {Difference} */ (againstBest.get(beaten[0])), metric);
  return { ...verdict, best, winner: best, sentence: `${metric.label}: ${best} wins, ${lead} ${beaten[0]}.${caveat}` };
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
