import { figuresOf, isComparable } from '../../analysis/figures.js';
import { endsTlsInNode, isAt } from '../../analysis/groups.js';
import { compareFigures } from '../../analysis/verdicts.js';
import { formatQuantity } from '../../base/quantity.js';
import { metricNamed } from '../../results/metrics.js';
import { formatFigure, formatRatio, legendFor, NO_SAMPLES, NOT_APPLICABLE } from '../wording.js';

/** @import { Figure } from '../../analysis/figures.js' */
/** @import { PointTrials, TrialGroup } from '../../analysis/groups.js' */
/** @import { Result } from '../../results/schema.js' */
/** @import { Block } from '../blocks.js' */
/** @typedef {{ head: string[], of: (group: TrialGroup) => string[] }} Keys The columns that name a row. */

/** @param {number | null | undefined | false} ratio */
const ratioText = (ratio) => (ratio && Number.isFinite(ratio) ? formatRatio(ratio) : NOT_APPLICABLE);

/**
 * @param {Figure} figure
 * @param {Figure | undefined} control
 * @param {Result} result
 */
const measuredRatio = (figure, control, result) =>
  control &&
  [figure, control].every(isComparable) &&
  !endsTlsInNode(control.group, result) &&
  compareFigures(figure, control, result.plan.paired)?.ratio;

/**
 * @param {PointTrials} pointTrials
 * @param {Keys} keys
 * @param {Result} result
 */
function publishedRows({ point, groups }, keys, result) {
  const { published, control } = result.plan;
  return published
    .filter(({ where }) => isAt(point, where))
    .flatMap(({ metric: name, values }) => {
      const metric = metricNamed(name);
      const figures = figuresOf(groups, metric, result);
      const controlFigure = figures.find(({ group }) => group.target === control);
      return figures
        .filter(({ group }) => Object.hasOwn(values, group.target))
        .map((figure) => {
          const value = values[figure.group.target];
          return [
            ...keys.of(figure.group),
            metric.label,
            formatQuantity(value, metric.dimension),
            ratioText(control !== null && value / values[control]),
            figure.isSound ? formatFigure(figure, metric) : NO_SAMPLES,
            ratioText(measuredRatio(figure, controlFigure, result)),
          ];
        });
    });
}

/**
 * Published figures beside the measured ones. The hardware differs, so the ratios to the control are what compares.
 * @param {PointTrials[]} points
 * @param {Keys} keys
 * @param {Result} result
 * @returns {Block}
 */
export function publishedTable(points, keys, result) {
  const rows = points.flatMap((own) => publishedRows(own, keys, result));
  const toControl = `to ${result.plan.control}`;
  const head = [...keys.head, 'Figure', 'Published', toControl, 'Measured', toControl];
  /** @param {string[]} row */
  const used = (row) => row.filter((_, column) => rows.some((other) => other[column] !== NOT_APPLICABLE));
  return { head: used(head), rows: rows.map(used), keyColumns: keys.head.length + 1, legend: legendFor(rows) };
}
