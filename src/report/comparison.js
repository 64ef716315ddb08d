import { nameCell } from '../analysis/cells.js';
import { groupBy } from '../base/numbers.js';
import { formatQuantity } from '../base/quantity.js';
import { formatEstimate, hasContent } from './blocks.js';
import { STATUS_TONES } from './document.js';

/** @param {number} ratio */
const formatChange = (ratio) => `${ratio < 1 ? '-' : '+'}${Math.abs((ratio - 1) * 100).toFixed(1)}%`;

/**
 * @param {import('../analysis/compare.js').Comparison} comparison
 * @returns {import('./blocks.js').Document}
 */
export function describeComparison({ changes, tolerance, notes, status }) {
  const tables = [...groupBy(changes, ({ cell }) => cell)].map(([cell, own]) => ({
    title: nameCell(cell),
    head: ['Metric', 'Base', 'New', 'Change', '95% interval', 'Call'],
    keyColumns: 1,
    rows: own.map(({ metric, before, after, difference, call }) => [
      metric.label,
      formatEstimate(before, metric.dimension),
      formatEstimate(after, metric.dimension),
      difference?.ratio ? formatChange(difference.ratio) : '–',
      difference?.interval
        ? `${formatChange(difference.interval.low)} to ${formatChange(difference.interval.high)}`
        : '–',
      call,
    ]),
  }));
  const counts = [...groupBy(changes, ({ call }) => call)].map(([call, { length }]) => `${length} ${call}`).join(', ');
  const lead = { held: 'No regression', failed: 'Regression', unmeasured: 'Could not compare everything' }[status];
  return {
    title: `Comparison, with a tolerance of ${formatQuantity(tolerance * 100, 'percent')}`,
    outcome: { text: `${lead}${counts && `: ${counts}`}.`, tone: STATUS_TONES[status] },
    conclusions: [{ title: 'Notes', lines: notes.map((text) => ({ text })) }].filter(hasContent),
    tables,
    setUp: [],
  };
}
