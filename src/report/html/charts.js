import { fieldsOf, valuesOf } from '../../analysis/cells.js';
import { meanOf } from '../../analysis/statistics.js';
import { groupBy } from '../../base/numbers.js';
import { formatSettings } from '../../base/settings-text.js';
import { visible } from '../../base/visible.js';
import { Distribution } from '../../results/distribution.js';
import { metricNamed } from '../../results/metrics.js';
import { shownTrials } from '../sections/figures.js';

/** @import { Cell, Field } from '../../analysis/cells.js' */
/** @import { Result, Trial } from '../../results/schema.js' */
/** @typedef {[x: number, y: number][]} Curve */
/** @typedef {{ label: string, scale: 'linear' | 'logarithmic' | 'percentile' }} Axis */
/** @typedef {{ title: string, x: Axis, y: Axis, series: { name: string, color: number, points: Curve }[] }} Chart */

/** Steps along the percentile axis, as the number of nines: 1 is p90, 2 is p99. */
const NINES = Array.from({ length: 41 }, (_, i) => i / 8);
/** @type {Axis} */
const SECONDS = { label: 'seconds', scale: 'linear' };
/** @type {Record<string, [unit: string, worth: number]>} */
const PLOT_UNITS = {
  time: ['ms', 1],
  bytes: ['MB', 1e6],
  rate: ['per second', 1],
  percent: ['%', 1],
  bandwidth: ['Gbit/s', 1e9],
};
/** @type {Record<string, [unit: string, worth: number]>} For figures that would be all zeros in those. */
const SMALL_UNITS = { time: ['µs', 0.001], bytes: ['kB', 1e3] };

/** @param {Trial[]} trials @param {'rtt' | 'handshake'} name @returns {Curve} */
function percentileCurve(trials, name) {
  const pooled = new Distribution();
  for (const trial of trials) pooled.add(trial[name]);
  // A percentile that no sample is beyond would only repeat the maximum.
  return NINES.filter((nines) => 10 ** nines <= pooled.count).map((nines) => [
    nines,
    Math.max(0.001, pooled.percentileMs(100 - 100 / 10 ** nines)),
  ]);
}

/** @param {Trial} trial @param {(second: Trial['series'][number]) => number | undefined} read @returns {Curve} */
const wholeSeconds = ({ series, elapsedMs }, read) =>
  series.flatMap((entry) => {
    const value = read(entry);
    return value !== undefined && (entry.second + 1) * 1000 <= elapsedMs
      ? [/** @type {[number, number]} */ ([entry.second + 1, value])]
      : [];
  });

/** @type {[title: string, unit: string, curve: (trial: Trial) => Curve][]} */
const OVER_TIME = [
  [
    'Proxy CPU',
    '% of a core',
    ({ proxy }) => proxy?.series.map(({ atMs, cpuPercent }) => [atMs / 1000, cpuPercent]) ?? [],
  ],
  [
    'Proxy memory',
    'MB',
    ({ proxy }) => proxy?.series.map(({ atMs, memoryBytes }) => [atMs / 1000, memoryBytes / 1e6]) ?? [],
  ],
  ['Throughput', 'replies per second', (trial) => wholeSeconds(trial, ({ answered }) => answered)],
  ['Latency (p99)', 'ms', (trial) => wholeSeconds(trial, ({ rtt }) => rtt?.p99Ms)],
  ['Open connections', 'connections', (trial) => wholeSeconds(trial, ({ open }) => open)],
  ['Generator CPU', '% of a core', (trial) => wholeSeconds(trial, ({ generatorCpuMs }) => generatorCpuMs / 10)],
];

/** @param {Field} field @param {string[]} targets @returns {Chart[]} */
function pointCharts({ cells }, targets) {
  /** @param {(trials: Trial[]) => Curve} curveOf */
  const seriesOf = (curveOf) =>
    cells.map((cell) => ({
      name: cell.target,
      color: targets.indexOf(cell.target),
      points: curveOf(cells.length > 1 ? shownTrials(cell) : cell.trials),
    }));
  /** @param {string} title @param {'rtt' | 'handshake'} name @returns {Chart} */
  const byPercentile = (title, name) => ({
    title,
    x: { label: 'percentile', scale: 'percentile' },
    y: { label: 'ms', scale: 'logarithmic' },
    series: seriesOf((trials) => percentileCurve(trials, name)),
  });
  const suffix = cells.some(({ trials }) => trials.length > 1) ? ', first repeat' : '';
  return [
    byPercentile('Latency by percentile', 'rtt'),
    byPercentile('Handshake by percentile', 'handshake'),
    ...OVER_TIME.map(([title, label, curve]) => ({
      title: `${title} over time${suffix}`,
      x: SECONDS,
      y: /** @type {Axis} */ ({ label, scale: 'linear' }),
      series: seriesOf(([trial]) => (trial ? curve(trial) : [])),
    })),
  ];
}

/** Each metric along the swept number that has the most values. @param {Field[]} fields @param {string[]} targets @returns {Chart[]} */
function sweepCharts(fields, targets) {
  const { values, metrics } = fields[0].point;
  /** @param {string} name */
  const stepsOf = (name) => [...new Set(fields.map(({ point }) => Number(point.values[name])))];
  const [axis] = Object.keys(values)
    .filter((name) => typeof values[name] === 'number')
    .sort((a, b) => stepsOf(b).length - stepsOf(a).length);
  if (!axis) return [];
  const steps = stepsOf(axis);
  const isWide = Math.min(...steps) > 0 && Math.max(...steps) / Math.min(...steps) > 60;
  /** @param {Cell} cell */
  const curveName = ({ target, point }) => {
    const { [axis]: _, ...others } = point.values;
    return [target, formatSettings(others)].filter(Boolean).join(', ');
  };
  const curves = [
    ...groupBy(
      fields.flatMap(({ cells }) => cells),
      curveName,
    ),
  ];
  return metrics.map(metricNamed).map((metric) => {
    const [unit, worth] = (/Per[A-Z]/.test(metric.name) && metric.better === 'lower' ? SMALL_UNITS : PLOT_UNITS)[
      metric.dimension
    ] ?? ['', 1];
    /** @param {Cell} cell @returns {Curve} */
    const plot = (cell) => {
      const figures = valuesOf(shownTrials(cell), metric);
      return figures.length > 0 ? [[Number(cell.point.values[axis]), meanOf(figures) / worth]] : [];
    };
    return {
      title: `${metric.label} by ${axis}`,
      x: {
        label: axis + ({ buffer: ' (bytes)', interval: ' (ms)' }[axis] ?? ''),
        scale: isWide ? 'logarithmic' : 'linear',
      },
      y: { label: unit, scale: 'linear' },
      series: curves.map(([name, cells], i) => ({
        name,
        color: targets.includes(name) ? targets.indexOf(name) : i,
        points: cells.flatMap(plot).sort(([a], [b]) => a - b),
      })),
    };
  });
}

/**
 * @param {Result} result
 * @returns {{ title: string, isFolded: boolean, charts: Chart[] }[]}
 */
export function chartGroups(result) {
  const { targets } = result.plan;
  const fields = fieldsOf(result);
  const groups = [
    ...[...groupBy(fields, ({ point }) => point.sweep)].map(([sweep, own]) => ({
      title: sweep ? `Sweep: ${sweep}` : 'Sweep',
      isFolded: false,
      charts: sweepCharts(own, targets),
    })),
    ...fields.map((field) => ({
      title: field.point.label ? `Charts at ${field.point.label}` : 'Charts',
      isFolded: fields.length > 2,
      charts: pointCharts(field, targets),
    })),
  ];
  /** @param {Chart} chart */
  const withCurves = (chart) => ({
    ...chart,
    series: chart.series
      .filter(({ points }) => points.length > 0)
      .map((series) => ({ ...series, name: visible(series.name) })),
  });
  return groups
    .map((group) => ({
      ...group,
      charts: group.charts.map(withCurves).filter(({ series }) => series.some(({ points }) => points.length > 1)),
    }))
    .filter(({ charts }) => charts.length > 0);
}
