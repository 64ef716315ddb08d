import { numberInWhole, shareOf } from '../plan/split.js';
import { seatingOf, stayOf } from '../plan/stages.js';

const FOREVER = Number.POSITIVE_INFINITY;

/**
 * Who each of a worker's arrivals at one target is.
 * @param {Pick<import('./worker-job.js').WorkerJob, 'plan' | 'part'>} job
 * @param {number} targetIndex
 * @returns {(arrival: number, dueAtMs: number) => import('../users/kind.js').Identity}
 */
export function rosterOf({ plan, part }, targetIndex) {
  const { data, amount, env, stages, script } = plan;
  const group = plan.sharesUsers ? 0 : targetIndex;
  const seating = script && stages.length > 0 ? seatingOf(script.roles, part) : null;
  return (arrival, dueAtMs) => {
    const stay = stages.length > 0 ? stayOf(stages, part, arrival) : null;
    const own = stay ? (seating?.[stay.own] ?? stay.own) : arrival;
    const number = numberInWhole(own, part);
    const row = data?.rows[group * shareOf(amount, part) + own];
    return {
      number,
      serial: targetIndex * amount + number,
      values: (name) => row?.[data?.columns.indexOf(name) ?? -1] ?? env[name] ?? String(group * amount + number),
      dueAtMs,
      leavesAfterMs: stay && stay.untilMs < FOREVER ? stay.untilMs : null,
      listens: dueAtMs === FOREVER,
    };
  };
}
