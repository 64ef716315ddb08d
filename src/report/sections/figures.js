import { isAt, isBare, isLowerBound, sampleOf, valuesOf } from '../../analysis/cells.js';
import { isMeasured, isRankable } from '../../analysis/severity.js';
import { compareSamples, meanOf } from '../../analysis/statistics.js';
import { FAILURE_METRICS } from '../../analysis/thresholds.js';
import { groupBy, maxOf, sumOf } from '../../base/numbers.js';
import { formatCount, formatQuantity } from '../../base/quantity.js';
import { formatSetting } from '../../base/settings-text.js';
import { metricNamed } from '../../results/metrics.js';
import { formatEstimate, formatRatio, NO_SAMPLES } from '../blocks.js';

/** @import { Cell, Field } from '../../analysis/cells.js' */
/** @import { Difference } from '../../analysis/statistics.js' */
/** @import { Verdict } from '../../analysis/verdicts.js' */
/** @import { Metric } from '../../results/metrics.js' */
/** @import { Result } from '../../results/schema.js' */
/** @import { Block } from '../blocks.js' */

/** The repeats that a figure is made from: the sound ones, or else those that were measured at all. @param {Cell} cell */
export const shownTrials = ({ trials }) => trials.filter(trials.some(isRankable) ? isRankable : isMeasured);

/** @param {Cell} cell @param {Metric} metric @param {Result} result */
function figure(cell, metric, result) {
  if (metric.ofProxy && (isBare(cell, result) || result.trials.every(({ proxy }) => !proxy))) return '–';
  const trials = shownTrials(cell);
  const values = valuesOf(trials, metric);
  const step = maxOf(trials, (trial) => metric.step?.(trial) ?? 0);
  if (values.length > 0 && meanOf(values) < step) return `under ${formatQuantity(step, metric.dimension)}`;
  return (isLowerBound(cell, metric) ? 'at least ' : '') + formatEstimate(values, metric.dimension);
}

/**
 * @param {Cell[]} cells All with the same metrics.
 * @param {string[]} keyHead
 * @param {(cell: Cell) => string[]} keysOf
 * @param {Result} result
 */
function figuresTable(cells, keyHead, keysOf, result) {
  const { metrics: names, workload } = cells[0].point;
  const metrics = [...(workload.workload === 'http' ? [] : ['connections.opened']), ...names].map(metricNamed);
  const rows = cells.map((cell) => {
    const [first, ...keys] = keysOf(cell);
    const failures = sumOf(FAILURE_METRICS, (name) => sumOf(valuesOf(cell.trials, metricNamed(name)), Number));
    return [
      cell.trials.every(isRankable) ? first : `${first} †`,
      ...keys,
      ...metrics.map((metric) => figure(cell, metric, result)),
      formatCount(failures),
    ];
  });
  return { head: [...keyHead, ...metrics.map(({ label }) => label), 'Failures'], rows, keyColumns: keyHead.length };
}

/** A row for each metric, since there may be many. @param {Cell[]} cells @param {(cell: Cell) => string[]} keysOf @param {Result} result @returns {Block} */
function furtherTable(cells, keysOf, result) {
  const rows = result.plan.alsoShown
    .map(metricNamed)
    .map((metric) => [metric.label, ...cells.map((cell) => figure(cell, metric, result))]);
  return { head: ['Figure', ...cells.map((cell) => keysOf(cell).join(', '))], rows, keyColumns: 1 };
}

/** @param {Difference | undefined} difference @param {Metric} metric @param {boolean} withGap */
function formatDifference(difference, metric, withGap) {
  if (!difference) return '–';
  const { ratio, gap, isReal } = difference;
  const added = `${gap < 0 ? '-' : '+'}${formatQuantity(Math.abs(gap), metric.dimension)}`;
  return (
    (isReal ? '' : '≈') +
    (ratio === null ? added : formatRatio(ratio) + (withGap && metric.dimension === 'time' ? ` ${added}` : ''))
  );
}

/** @param {Field} field @param {Verdict[]} verdicts @param {string | null} control @returns {Block} */
function ratiosTable({ cells }, verdicts, control) {
  const ranked = verdicts.filter(({ best, againstControl }) => best !== null || againstControl.size > 0);
  const rows = [
    ...cells.map(({ target }) => [
      `${target} to ${control}`,
      ...ranked.map(({ againstControl, metric }) => formatDifference(againstControl.get(target), metric, true)),
    ]),
    ...cells.map(({ target }) => [
      `${target} to best`,
      ...ranked.map(({ againstBest, best, metric }) =>
        best === target ? 'best' : formatDifference(againstBest.get(target), metric, false),
      ),
    ]),
  ];
  return {
    head: ['Ratio', ...ranked.map(({ metric }) => metric.label)],
    rows: rows.filter((row) => row.slice(1).some((text) => text !== '–')),
    keyColumns: 1,
  };
}

/**
 * Published figures beside the measured ones. The hardware differs, so the ratios to the control are what compares.
 * @param {Field} field @param {Result} result
 */
function publishedRows({ point, cells }, { plan }) {
  return plan.published
    .filter(({ where }) => isAt(point, where))
    .flatMap(({ metric: name, values }) => {
      const metric = metricNamed(name);
      /** @param {string | null} target */
      const measured = (target) =>
        cells.filter((cell) => cell.target === target).flatMap((cell) => sampleOf(cell, metric).values);
      /** @param {number[]} sample @param {number[]} control */
      const pair = (sample, control) => {
        if (sample.length === 0) return [NO_SAMPLES, '–'];
        const ratio =
          control.length > 0 && compareSamples({ values: sample, step: 0 }, { values: control, step: 0 }, 0).ratio;
        return [formatQuantity(meanOf(sample), metric.dimension), ratio ? formatRatio(ratio) : '–'];
      };
      /** @param {string | null} target */
      const published = (target) => (target !== null && Object.hasOwn(values, target) ? [values[target]] : []);
      return cells
        .filter(({ target }) => published(target).length > 0)
        .map((cell) => ({
          cell,
          texts: [
            metric.label,
            ...pair(published(cell.target), published(plan.control)),
            ...pair(measured(cell.target), measured(plan.control)),
          ],
        }));
    });
}

/** @param {Field[]} fields @param {string[]} keyHead @param {(cell: Cell) => string[]} keysOf @param {Result} result @returns {Block} */
function publishedTable(fields, keyHead, keysOf, result) {
  const rows = fields
    .flatMap((field) => publishedRows(field, result))
    .map(({ cell, texts }) => [...keysOf(cell), ...texts]);
  const head = [
    ...keyHead,
    'Figure',
    'Published',
    `to ${result.plan.control}`,
    'Measured',
    `to ${result.plan.control}`,
  ];
  const used = (/** @type {string[]} */ row) => row.filter((_, column) => rows.some((other) => other[column] !== '–'));
  return { head: used(head), rows: rows.map(used), keyColumns: keyHead.length + 1 };
}

/**
 * Several targets get a table for each point; a single one gets a table for each sweep.
 * @param {Result} result @param {Field[]} fields @param {Verdict[][]} verdicts
 * @returns {Block[]}
 */
export function figureBlocks(result, fields, verdicts) {
  const { plan } = result;
  const targetHead = plan.command === 'battle' ? 'Proxy' : 'Target';
  if (plan.targets.length > 1) {
    const keysOf = (/** @type {Cell} */ cell) => [cell.target];
    return fields.flatMap((field, i) => [
      { title: field.point.label, ...figuresTable(field.cells, [targetHead], keysOf, result) },
      furtherTable(field.cells, keysOf, result),
      ratiosTable(field, verdicts[i], plan.control),
      publishedTable([field], [targetHead], keysOf, result),
    ]);
  }
  return [...groupBy(fields, ({ point }) => point.sweep)].flatMap(([sweep, ownFields]) => {
    const names = Object.keys(ownFields[0].point.values);
    const keyHead = names.length > 0 ? names : [targetHead];
    const keysOf = (/** @type {Cell} */ { target, point }) =>
      names.length > 0 ? names.map((name) => formatSetting(name, point.values[name])) : [target];
    const title = [names.length > 0 && plan.targets[0], sweep].filter(Boolean).join(': ');
    const cells = ownFields.flatMap((field) => field.cells);
    return [
      { title, ...figuresTable(cells, keyHead, keysOf, result) },
      furtherTable(cells, keysOf, result),
      publishedTable(ownFields, keyHead, keysOf, result),
    ];
  });
}
