import { figureOf, shownTrials } from '../../analysis/figures.js';
import { trialsByPoint } from '../../analysis/groups.js';
import { formatSettings } from '../../base/settings-text.js';
import { visible } from '../../base/visible.js';
import { Distribution } from '../../results/distribution.js';
import { metricNamed } from '../../results/metrics.js';
import { markedIf } from '../wording.js';

/** @import { TrialGroup, PointTrials } from '../../analysis/groups.js' */
/** @import { Result, Trial } from '../../results/schema.js' */
/** @typedef {[x: number, y: number][]} Curve */
/** @typedef {{ label: string, scale: 'linear' | 'logarithmic' | 'percentile' }} Axis */
/** @typedef {{ title: string, x: Axis, y: Axis, series: { name: string, color: number, points: Curve }[], marks?: Mark[] }} Chart */
/** @typedef {{ x: number, label: string }} Mark A line across a chart. */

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

/**
 * @param {Trial[]} trials
 * @param {'rtt' | 'handshake'} name
 * @returns {Curve}
 */
function percentileCurve(trials, name) {
  const pooled = new Distribution();
  for (const trial of trials) pooled.add(trial[name]);
  // A percentile that no sample is beyond would only repeat the maximum.
  return NINES.filter((nines) => 10 ** nines <= pooled.count).map((nines) => [
    nines,
    Math.max(0.001, pooled.percentileMs(100 - 100 / 10 ** nines)),
  ]);
}

/**
 * @param {Trial} trial
 * @param {(second: Trial['series'][number]) => number | undefined} read
 * @returns {Curve}
 */
const wholeSeconds = ({ series, elapsedMs }, read) =>
  series.flatMap((entry) => {
    const value = read(entry);
    return value !== undefined && (entry.second + 1) * 1000 <= elapsedMs
      ? [/** @type {[number, number]} */ ([entry.second + 1, value])]
      : [];
  });

/** @param {Curve} curve */
const unlessFlat = (curve) => (curve.some(([, y]) => y > 0) ? curve : []);

/**
 * A figure of each second, against the users that were open in it, up to their peak.
 * @param {Trial} trial
 * @param {Parameters<typeof wholeSeconds>[1]} read
 * @returns {Curve}
 */
function byUsers({ stages, series, connections }, read) {
  if (stages.length === 0) return [];
  const lastAtPeak = series.findLastIndex(({ leastOpen }) => leastOpen >= connections.peak);
  const firstAtPeak = series.findIndex(({ open }) => open >= connections.peak);
  const endMs = stages[stages.length - 1].startMs + stages[stages.length - 1].durationMs;
  return series
    .slice(0, Math.max(lastAtPeak, firstAtPeak) + 1 || undefined)
    .filter((entry) => read(entry) !== undefined && entry.second * 1000 < endMs)
    .sort((a, b) => a.open - b.open)
    .map((entry) => [entry.open, Number(read(entry))]);
}

/**
 * The events of a trial, or else the starts of its stages.
 * @param {Trial} trial
 * @returns {Mark[]}
 */
const marksOf = ({ events, stages }) =>
  events.length > 0
    ? events.map(({ trialMs, action }) => ({ x: trialMs / 1000, label: action }))
    : stages.flatMap(({ startMs, durationMs }, i) =>
        durationMs > 0 ? { x: startMs / 1000, label: `stage ${i + 1}` } : [],
      );

/** @type {[title: string, y: Axis, read: Parameters<typeof wholeSeconds>[1], metric?: string][]} */
const BY_USERS = [
  [
    'Latency (p99)',
    { label: 'ms', scale: 'logarithmic' },
    ({ rtt }) => (rtt ? Math.max(0.001, rtt.p99Ms) : undefined),
    'rtt.p99',
  ],
  ['Errors', { label: 'per second', scale: 'linear' }, ({ errors }) => errors],
];

/** @type {[title: string, unit: string, curve: (trial: Trial) => Curve, metric?: string][]} */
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
  ['Throughput', 'replies per second', (trial) => wholeSeconds(trial, ({ answered }) => answered), 'messages.rate'],
  ['Latency (p99)', 'ms', (trial) => wholeSeconds(trial, ({ rtt }) => rtt?.p99Ms), 'rtt.p99'],
  ['Open connections', 'connections', (trial) => wholeSeconds(trial, ({ open }) => open)],
  ['Drops', 'per second', (trial) => unlessFlat(wholeSeconds(trial, ({ dropped }) => dropped))],
  ['Reconnects', 'per second', (trial) => unlessFlat(wholeSeconds(trial, ({ reconnected }) => reconnected))],
  ['Generator CPU', '% of a core', (trial) => wholeSeconds(trial, ({ generatorCpuMs }) => generatorCpuMs / 10)],
];

/**
 * @param {PointTrials} own
 * @param {string[]} targets
 * @returns {Chart[]}
 */
function pointCharts({ groups }, targets) {
  /**
   * @param {(trials: Trial[]) => Curve} curveOf
   * @param {string} [metric] The curve is marked where the rig set this.
   */
  const seriesOf = (curveOf, metric) =>
    groups.map((group) => ({
      name: markedIf(group.target, metric !== undefined && figureOf(group, metricNamed(metric)).isRigSet),
      color: targets.indexOf(group.target),
      points: curveOf(groups.length > 1 ? shownTrials(group) : group.trials),
    }));
  /**
   * @param {string} title
   * @param {'rtt' | 'handshake'} name
   * @returns {Chart}
   */
  const byPercentile = (title, name) => ({
    title,
    x: { label: 'percentile', scale: 'percentile' },
    y: { label: 'ms', scale: 'logarithmic' },
    series: seriesOf((trials) => percentileCurve(trials, name), `${name}.p50`),
  });
  const suffix = groups.some(({ trials }) => trials.length > 1) ? ', first round' : '';
  return [
    ...BY_USERS.map(([title, y, read, metric]) => ({
      title: `${title} by open users${suffix}`,
      x: /** @type {Axis} */ ({ label: 'open users', scale: 'linear' }),
      y,
      series: seriesOf(([trial]) => (trial ? byUsers(trial, read) : []), metric),
    })),
    byPercentile('Latency by percentile', 'rtt'),
    byPercentile('Handshake by percentile', 'handshake'),
    ...OVER_TIME.map(([title, label, curve, metric]) => ({
      title: `${title} over time${suffix}`,
      x: SECONDS,
      y: /** @type {Axis} */ ({ label, scale: 'linear' }),
      series: seriesOf(([trial]) => (trial ? curve(trial) : []), metric),
      marks: marksOf(groups[0].trials[0]),
    })),
  ];
}

/**
 * Each metric along the swept number that has the most values.
 * @param {PointTrials[]} points
 * @param {string[]} targets
 * @returns {Chart[]}
 */
function sweepCharts(points, targets) {
  const { values, metrics } = points[0].point;
  /** @param {string} name */
  const stepsOf = (name) => [...new Set(points.map(({ point }) => Number(point.values[name])))];
  const [axis] = Object.keys(values)
    .filter((name) => typeof values[name] === 'number')
    .sort((a, b) => stepsOf(b).length - stepsOf(a).length);
  if (!axis) return [];
  const steps = stepsOf(axis);
  const isWide = Math.min(...steps) > 0 && Math.max(...steps) / Math.min(...steps) > 60;
  /** @param {TrialGroup} group */
  const curveName = ({ target, point }) => {
    const { [axis]: _, ...others } = point.values;
    return [target, formatSettings(others)].filter(Boolean).join(', ');
  };
  const curves = [
    ...Map.groupBy(
      points.flatMap(({ groups }) => groups),
      curveName,
    ),
  ];
  return metrics.map(metricNamed).map((metric) => {
    const [unit, worth] = (/Per[A-Z]/.test(metric.name) && metric.better === 'lower' ? SMALL_UNITS : PLOT_UNITS)[
      metric.dimension
    ] ?? ['', 1];
    /**
     * @param {TrialGroup} group
     * @returns {Curve}
     */
    const plot = (group) => {
      const { value } = figureOf(group, metric);
      return value === null ? [] : [[Number(group.point.values[axis]), value / worth]];
    };
    return {
      title: `${metric.label} by ${axis}`,
      x: {
        label: axis + ({ buffer: ' (bytes)', interval: ' (ms)' }[axis] ?? ''),
        scale: isWide ? 'logarithmic' : 'linear',
      },
      y: { label: unit, scale: 'linear' },
      series: curves.map(([name, groups], i) => ({
        name: markedIf(
          name,
          groups.some((group) => figureOf(group, metric).isRigSet),
        ),
        color: targets.includes(name) ? targets.indexOf(name) : i,
        points: groups.flatMap(plot).sort(([a], [b]) => a - b),
      })),
    };
  });
}

/**
 * @param {Result} result
 * @returns {{ title: string, isFolded: boolean, charts: Chart[] }[]}
 */
export function chartSections(result) {
  const { targets } = result.plan;
  const points = trialsByPoint(result);
  const sections = [
    ...[...Map.groupBy(points, ({ point }) => point.sweep)].map(([sweep, own]) => ({
      title: sweep ? `Sweep: ${sweep}` : 'Sweep',
      isFolded: false,
      charts: sweepCharts(own, targets),
    })),
    ...points.map((own, i) => ({
      title: own.point.label ? `Charts at ${own.point.label}` : 'Charts',
      isFolded: i > 0 && points.length > 2,
      charts: pointCharts(own, targets),
    })),
  ];
  /** @param {Chart} chart */
  const withCurves = (chart) => ({
    ...chart,
    series: chart.series
      .filter(({ points }) => points.length > 0)
      .map((series) => ({ ...series, name: visible(series.name) })),
  });
  return sections
    .map((section) => ({
      ...section,
      charts: section.charts.map(withCurves).filter(({ series }) => series.some(({ points }) => points.length > 1)),
    }))
    .filter(({ charts }) => charts.length > 0);
}
