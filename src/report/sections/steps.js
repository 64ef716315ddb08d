import { figureOf } from '../../analysis/figures.js';
import { nameGroup } from '../../analysis/groups.js';
import { severityOf } from '../../analysis/severity.js';
import { addCounts, maxOf, sumOf } from '../../base/numbers.js';
import { formatCount, formatTime } from '../../base/quantity.js';
import { metricNamed, stepNamesIn } from '../../results/metrics.js';
import { formatFigure, legendFor } from '../wording.js';

/** @import { TrialGroup } from '../../analysis/groups.js' */
/** @import { Block } from '../blocks.js' */

const STATISTICS = ['p50', 'p90', 'p99', 'max'];
const DELIVERY_COUNTS = /** @type {const} */ (['expected', 'received', 'missing', 'duplicated']);

/**
 * @param {TrialGroup} group
 * @param {string} timing
 */
export const timesOf = (group, timing, statistics = STATISTICS) =>
  statistics
    .map((statistic) => metricNamed(`${timing}.${statistic}`))
    .map((metric) => formatFigure(figureOf(group, metric), metric, { withMargin: false }));

/**
 * @param {TrialGroup} group
 * @param {string} name
 */
const stepsNamed = ({ trials }, name) =>
  trials.flatMap(({ steps }) => (Object.hasOwn(steps, name) ? [steps[name]] : []));

/** @param {TrialGroup} group */
const stepRows = (group) =>
  stepNamesIn(group.trials).map((name) => {
    const steps = stepsNamed(group, name);
    const counts = [sumOf(steps, ({ count }) => count), sumOf(steps, ({ failed }) => failed)];
    return [name, ...counts.map(formatCount), ...timesOf(group, `step.${name}`)];
  });

/** @param {TrialGroup} group */
const failureRows = (group) =>
  stepNamesIn(group.trials).flatMap((name) => {
    const steps = stepsNamed(group, name).filter(({ failed }) => failed > 0);
    /** @type {Record<string, number>} */
    const errors = {};
    for (const step of steps) addCounts(errors, step.errors);
    const causes = Object.entries(errors).map(([code, count]) => `${formatCount(count)} ${code}`);
    return steps.length > 0 ? [[name, causes.join(', '), steps[0].example ?? '']] : [];
  });

/** @param {TrialGroup} group */
function deliveryRows(group) {
  const all = group.trials.flatMap(({ deliveries }) => deliveries ?? []);
  if (all.length === 0) return [];
  const counts = DELIVERY_COUNTS.map((name) =>
    all.some((own) => own[name] === null) ? 'see merge' : formatCount(sumOf(all, (own) => Number(own[name]))),
  );
  const errorMs = maxOf(all, ({ clockErrorMs }) => clockErrorMs ?? Number.POSITIVE_INFINITY);
  const error = errorMs === 0 ? 'none' : Number.isFinite(errorMs) ? `±${formatTime(errorMs)}` : 'unknown';
  return [[...counts, ...timesOf(group, 'delivery'), error]];
}

/**
 * The report of a single trial shows all that it measured, even where it was cut short.
 * @param {TrialGroup} group
 * @returns {TrialGroup}
 */
export const asIfWhole = (group) => ({
  ...group,
  trials: group.trials.map((trial) => ({
    ...trial,
    findings: trial.findings.filter((finding) => severityOf(finding) !== 'void'),
  })),
});

/**
 * Counts are of all rounds together.
 * @param {TrialGroup[]} groups
 * @returns {Block[]}
 */
export function stepBlocks(groups) {
  const keys = groups.length > 1 ? ['Target'] : [];
  /** @type {(title: string, head: string[], rowsOf: (group: TrialGroup) => string[][]) => Block & import('../blocks.js').Table} */
  const table = (title, head, rowsOf) => {
    const rows = groups.flatMap((group) => rowsOf(group).map((row) => [...keys.map(() => nameGroup(group)), ...row]));
    const keyColumns = Math.max(1, keys.length + Number(head[0] === 'Step'));
    return { title, head: [...keys, ...head], rows, keyColumns, legend: legendFor(rows) };
  };
  return [
    table('Steps', ['Step', 'Count', 'Failed', ...STATISTICS], stepRows),
    table('Deliveries', ['Expected', 'Received', 'Missing', 'Duplicated', ...STATISTICS, 'Clock error'], deliveryRows),
    { ...table('Failed steps', ['Step', 'Causes', 'Example'], failureRows), hasProse: true },
  ];
}
