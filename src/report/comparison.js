import { formatQuantity } from '../base/quantity.js';
import { metricNamed } from '../results/metrics.js';
import { hasContent, STATUS_TONES } from './blocks.js';
import { formatRounds, legendFor, markedIf, NOT_APPLICABLE } from './wording.js';

/** @param {number} ratio */
const formatChange = (ratio) => `${ratio < 1 ? '-' : '+'}${Math.abs((ratio - 1) * 100).toFixed(1)}%`;

/** @param {import('../analysis/changes.js').Change} change */
function rowOf({ metric: name, before, after, setByRig, difference, call }) {
  const metric = metricNamed(name);
  const { ratio, interval } = difference ?? {};
  return [
    metric.label,
    markedIf(formatRounds(before, metric), setByRig.before),
    markedIf(formatRounds(after, metric), setByRig.after),
    ratio ? formatChange(ratio) : NOT_APPLICABLE,
    interval ? `${formatChange(interval.low)} to ${formatChange(interval.high)}` : NOT_APPLICABLE,
    call,
  ];
}

/**
 * @param {import('../analysis/compare.js').Comparison} comparison
 * @returns {import('./blocks.js').Document}
 */
export function describeComparison({ changes, tolerance, notes, status, outcome }) {
  const byTitle = Map.groupBy(changes, ({ target, point }) => (point ? `${target} (${point})` : target));
  return {
    title: `Comparison, with a tolerance of ${formatQuantity(tolerance * 100, 'percent')}`,
    outcome: { text: outcome.summary, tone: STATUS_TONES[status] },
    conclusions: [{ title: 'Notes', lines: notes.map((text) => ({ text })) }].filter(hasContent),
    tables: [...byTitle].map(([title, own]) => {
      const rows = own.map(rowOf);
      const head = ['Metric', 'Base', 'New', 'Change', 'Interval', 'Call'];
      return { title, head, keyColumns: 1, rows, legend: legendFor(rows) };
    }),
    setUp: [],
  };
}
