/** @import { Metric } from '../results/metrics.js' */
/** @import { Point, Result, Selector, Trial } from '../results/schema.js' */
/** @typedef {{ point: Point, target: string, trials: Trial[] }} TrialGroup The rounds of one target at one point. */
/** @typedef {{ point: Point, groups: TrialGroup[] }} PointTrials All targets at one point. */

/**
 * @param {Result} result
 * @returns {PointTrials[]} In the plan's order, and only where there are trials.
 */
export function trialsByPoint({ plan, trials }) {
  const byPoint = Map.groupBy(trials, (trial) => trial.point);
  return plan.points
    .map((point) => {
      const byTarget = Map.groupBy(byPoint.get(point.label) ?? [], (trial) => trial.target);
      return {
        point,
        groups: plan.targets
          .filter((target) => byTarget.has(target))
          .map((target) => ({ point, target, trials: byTarget.get(target) ?? [] })),
      };
    })
    .filter(({ groups }) => groups.length > 0);
}

/** @param {Result} result */
export const trialGroups = (result) => trialsByPoint(result).flatMap(({ groups }) => groups);

/**
 * @param {Trial[]} trials
 * @param {Metric} metric
 */
export const valuesOf = (trials, metric) => trials.map(metric.read).filter((value) => typeof value === 'number');

/**
 * Whether the target is the backend with no proxy before it.
 * @param {TrialGroup} group
 * @param {Result} result
 */
export const isBare = ({ target }, { plan }) => plan.bare.includes(target);

/**
 * Such a target measures Node's TLS, which a proxy takes off the backend. So it is no baseline for a proxy.
 * @param {TrialGroup} group
 * @param {Result} result
 */
export const endsTlsInNode = (group, result) => isBare(group, result) && Boolean(group.point.workload.tls);

/**
 * @param {Point} point
 * @param {Selector} selector
 */
export const isAt = (point, { target: _, sweep = point.sweep, ...settings }) =>
  sweep === point.sweep &&
  Object.entries(settings).every(([name, value]) => ({ ...point.workload, ...point.values })[name] === value);

/** @param {{ target: string, point: Point }} group */
export const nameGroup = ({ target, point }) => (point.label ? `${target} (${point.label})` : target);
