import { groupBy, maxOf } from '../base/numbers.js';
import { isRankable } from './severity.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Point, Result, Selector, Trial } from '../results/schema.js' */
/** @typedef {{ point: Point, target: string, trials: Trial[] }} Cell The repeats of one target at one point. */
/** @typedef {{ point: Point, cells: Cell[] }} Field All targets at one point. */

/**
 * @param {Result} result
 * @returns {Field[]} In the plan's order, and only where there are trials.
 */
export function fieldsOf({ plan, trials }) {
  const byPoint = groupBy(trials, (trial) => trial.point);
  return plan.points
    .map((point) => {
      const byTarget = groupBy(byPoint.get(point.label) ?? [], (trial) => trial.target);
      return {
        point,
        cells: plan.targets
          .filter((target) => byTarget.has(target))
          .map((target) => ({ point, target, trials: byTarget.get(target) ?? [] })),
      };
    })
    .filter(({ cells }) => cells.length > 0);
}

/** @param {Trial[]} trials @param {Metric} metric */
export const valuesOf = (trials, metric) => trials.map(metric.read).filter((value) => typeof value === 'number');

/** The values that may be ranked. @param {Cell} cell @param {Metric} metric */
export function sampleOf({ trials }, metric) {
  const rankable = trials.filter(isRankable);
  return { values: valuesOf(rankable, metric), step: maxOf(rankable, (trial) => metric.step?.(trial) ?? 0) };
}

/** Whether a cell is the backend with no proxy before it. @param {Cell} cell @param {Result} result */
export const isBare = ({ target }, { plan }) => plan.bare.includes(target);

/** Whether a figure may be greater in truth. @param {Cell} cell @param {Metric} metric */
export const isLowerBound = ({ trials }, metric) =>
  metric.name === 'capacity' && trials.some(({ capacity }) => capacity?.atLeast && capacity.rate !== null);

/** @param {Point} point @param {Selector} selector */
export const isAt = (point, { target: _, sweep = point.sweep, ...settings }) =>
  sweep === point.sweep &&
  Object.entries(settings).every(([name, value]) => ({ ...point.workload, ...point.values })[name] === value);

/** @param {{ target: string, point: Point }} cell */
export const nameCell = ({ target, point }) => (point.label ? `${target} (${point.label})` : target);
