import { isSetByRig, marginOfSummary, summarize } from '../analysis/figures.js';
import { formatQuantity } from '../base/quantity.js';
import { isCapacity, metricsIn } from '../results/metrics.js';

/** @import { Figure } from '../analysis/figures.js' */
/** @import { Metric } from '../results/metrics.js' */
/** @import { Trial } from '../results/schema.js' */

export const NO_SAMPLES = 'no samples';
export const NOT_APPLICABLE = '–';
export const UNRANKED_MARK = '†';
const RIG_MARK = '‡';
const RIG_LEGEND = `${RIG_MARK} The generator or backend set this figure, so it has no rank and no ratio.`;
const UNRANKED_LEGEND = `${UNRANKED_MARK} Has a trial that is not ranked: it could not be measured, or over 1% of it failed.`;

/** @param {string[]} names */
export const listed = (names) =>
  names.length < 2 ? names.join('') : `${names.slice(0, -1).join(', ')} and ${names.at(-1)}`;

/** @param {number} ratio */
export const formatRatio = (ratio) =>
  `${ratio < 10 && ratio >= 0.1 ? ratio.toFixed(2) : formatQuantity(ratio, 'number')}×`;

/**
 * Both ends of a ratio's interval. Two or three rounds can leave them many powers of ten apart.
 * @param {import('../analysis/statistics.js').Interval} interval
 */
export const formatInterval = ({ low, high }) =>
  high / low > 1e4 ? 'very wide' : `${formatRatio(low).slice(0, -1)} to ${formatRatio(high).slice(0, -1)}`;

/**
 * @param {string} text
 * @param {boolean} isRigSet
 */
export const markedIf = (text, isRigSet) => (isRigSet ? `${text} ${RIG_MARK}` : text);

/**
 * The summary of some rounds, with its ± where there are several.
 * @param {number[]} values
 * @param {Metric} metric
 */
export const formatRounds = (values, metric) =>
  values.length === 0
    ? NO_SAMPLES
    : formatQuantity(summarize(values, metric), metric.dimension, marginOfSummary(values, metric));

/**
 * @param {Figure} figure
 * @param {Metric} metric
 * @param {{ withMargin?: boolean }} [options]
 */
export function formatFigure({ value, sample, isRigSet }, metric, { withMargin = false } = {}) {
  if (value === null) return NO_SAMPLES;
  if (metric.step && value < sample.step) return `under ${formatQuantity(sample.step, metric.dimension)}`;
  const margin = withMargin ? marginOfSummary(sample.values, metric) : undefined;
  const bound = isRigSet && isCapacity(metric) ? 'at least ' : '';
  return markedIf(bound + formatQuantity(value, metric.dimension, margin), isRigSet);
}

/**
 * What the marks in a table mean, for those that it has.
 * @param {string[][]} rows
 */
export const legendFor = (rows) =>
  [UNRANKED_LEGEND, RIG_LEGEND].filter(([mark]) => rows.flat().some((text) => text.includes(mark))).join(' ');

/**
 * The names of a trial's figures that the rig set, for the formats whose numbers cannot carry a mark.
 * @param {Trial} trial
 */
export const metricsSetByRig = (trial) =>
  metricsIn([trial])
    .filter((metric) => isSetByRig(trial, metric))
    .map(({ name }) => name);
