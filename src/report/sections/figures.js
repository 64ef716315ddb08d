import { failureCount } from '../../analysis/failures.js';
import { figuresOf } from '../../analysis/figures.js';
import { isBare } from '../../analysis/groups.js';
import { isRankable } from '../../analysis/severity.js';
import { formatCount } from '../../base/quantity.js';
import { formatSetting } from '../../base/settings-text.js';
import { metricNamed } from '../../results/metrics.js';
import { formatFigure, legendFor, NOT_APPLICABLE, UNRANKED_MARK } from '../wording.js';
import { publishedTable } from './published.js';
import { ratiosTable } from './ratios.js';

/** @import { PointTrials, TrialGroup } from '../../analysis/groups.js' */
/** @import { Contest } from '../../analysis/verdicts.js' */
/** @import { Metric } from '../../results/metrics.js' */
/** @import { Result } from '../../results/schema.js' */
/** @import { Block } from '../blocks.js' */
/** @import { Keys } from './published.js' */

/**
 * One metric's figure for each target at each of some points.
 * @param {PointTrials[]} points
 * @param {Metric} metric
 * @param {Result} result
 */
function figureTexts(points, metric, result) {
  const hasProxies = result.trials.some(({ proxy }) => proxy);
  return points
    .flatMap(({ groups }) => figuresOf(groups, metric, result))
    .map((figure) =>
      metric.ofProxy && (isBare(figure.group, result) || !hasProxies)
        ? NOT_APPLICABLE
        : formatFigure(figure, metric, { withMargin: true }),
    );
}

/**
 * @param {PointTrials[]} points All with the same metrics.
 * @param {Keys} keys
 * @param {Result} result
 */
function figuresTable(points, keys, result) {
  const { metrics: names, workload } = points[0].point;
  const metrics = [...(workload.workload === 'http' ? [] : ['connections.opened']), ...names].map(metricNamed);
  const columns = metrics.map((metric) => figureTexts(points, metric, result));
  const rows = points
    .flatMap(({ groups }) => groups)
    .map((group, i) => {
      const [first, ...others] = keys.of(group);
      return [
        group.trials.every(isRankable) ? first : `${first} ${UNRANKED_MARK}`,
        ...others,
        ...columns.map((column) => column[i]),
        formatCount(failureCount(group.trials)),
      ];
    });
  const head = [...keys.head, ...metrics.map(({ label }) => label), 'Failures'];
  return { head, rows, keyColumns: keys.head.length, legend: legendFor(rows) };
}

/**
 * The metrics that are shown and not ranked. Each has a row, since there may be many.
 * @param {PointTrials[]} points
 * @param {Keys} keys
 * @param {Result} result
 * @returns {Block}
 */
function furtherTable(points, keys, result) {
  const rows = result.plan.alsoShown
    .map(metricNamed)
    .map((metric) => [metric.label, ...figureTexts(points, metric, result)]);
  const names = points.flatMap(({ groups }) => groups.map((group) => keys.of(group).join(', ')));
  return { head: ['Figure', ...names], rows, keyColumns: 1, legend: legendFor(rows) };
}

/**
 * Several targets get a table for each point; a single one gets a table for each sweep.
 * @param {Result} result
 * @param {PointTrials[]} points
 * @param {Contest[]} contests
 * @returns {Block[]}
 */
export function figureBlocks(result, points, contests) {
  const { plan } = result;
  /** @type {Keys} */
  const byTarget = { head: [plan.command === 'battle' ? 'Proxy' : 'Target'], of: ({ target }) => [target] };
  if (plan.targets.length > 1) {
    const contestsAt = Map.groupBy(contests, ({ point }) => point);
    return points.flatMap((own) => [
      { title: own.point.label, ...figuresTable([own], byTarget, result) },
      furtherTable([own], byTarget, result),
      ratiosTable(contestsAt.get(own.point) ?? [], result),
      publishedTable([own], byTarget, result),
    ]);
  }
  return [...Map.groupBy(points, ({ point }) => point.sweep)].flatMap(([sweep, own]) => {
    const names = Object.keys(own[0].point.values);
    /** @type {Keys} */
    const bySettings = { head: names, of: ({ point }) => names.map((name) => formatSetting(name, point.values[name])) };
    const keys = names.length > 0 ? bySettings : byTarget;
    const title = [names.length > 0 && plan.targets[0], sweep].filter(Boolean).join(': ');
    return [
      { title, ...figuresTable(own, keys, result) },
      furtherTable(own, keys, result),
      publishedTable(own, keys, result),
    ];
  });
}
