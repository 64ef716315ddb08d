import { stringify } from 'csv-stringify/sync';
import { isRankable } from '../../analysis/severity.js';
import { visible } from '../../base/visible.js';
import { metricsIn } from '../../results/metrics.js';
import { metricsSetByRig } from '../wording.js';

const UNITS = {
  time: ' (ms)',
  bytes: ' (bytes)',
  count: '',
  rate: ' (/s)',
  percent: ' (%)',
  bandwidth: ' (bit/s)',
  number: '',
};

/**
 * A row for each trial, and a column for each metric that any trial has.
 * @param {import('../../results/schema.js').Result} result
 */
export default function renderCsv({ trials, plan }) {
  const metrics = metricsIn(trials);
  const swept = [...new Set(plan.points.flatMap(({ values }) => Object.keys(values)))];
  const points = new Map(plan.points.map((point) => [point.label, point]));
  const head = [
    'target',
    'sweep',
    ...swept,
    'repeat',
    'ranked',
    'set by the rig',
    ...metrics.map(({ name, dimension }) => name + UNITS[dimension]),
    'errors',
    'findings',
  ];
  const rows = trials.map((trial) => {
    const point = points.get(trial.point);
    return [
      trial.target,
      point?.sweep,
      ...swept.map((name) => point?.values[name] ?? point?.workload[name]),
      trial.repeat,
      isRankable(trial),
      metricsSetByRig(trial).join(' '),
      ...metrics.map((metric) => metric.read(trial)),
      Object.entries(trial.errors)
        .map(([code, count]) => `${code}: ${count}`)
        .join('; '),
      trial.findings.map(({ code, message }) => `${code}: ${message}`).join('; '),
    ];
  });
  /** @param {string} text */
  const asText = (text) => visible(text).replace(/^\s*[=+\-@＝＋－＠]/, "'$&");
  return stringify([head, ...rows], {
    cast: { string: asText, boolean: String, number: (value) => String(Number(value.toPrecision(12))) },
  });
}
