import { scheduleMs } from '../plan/schedule.js';

/**
 * @typedef {object} Stretch A part of the schedule, or all of it.
 * @property {number} atMs When it starts.
 * @property {number} openingMs How long the trial had run when its schedule began.
 * @property {number} fromMs
 * @property {number | null} toMs Null to play to the end.
 */

/**
 * Lays a stretch on the worker's clock.
 * @param {import('../plan/load-plan.js').LoadPlan} plan
 * @param {Stretch} stretch
 */
export function placeStretch(plan, { atMs, openingMs, fromMs, toMs }) {
  const { warmupMs, durationMs } = plan;
  /** When the schedule began, had it never paused. */
  const zeroAtMs = atMs - fromMs;
  /** Where on the schedule it ends. */
  const untilMs = toMs ?? (durationMs === null ? Number.POSITIVE_INFINITY : warmupMs + durationMs);
  const isWhole = fromMs === 0 && toMs === null;
  /** @type {import('../results/rate-meter.js').Turn} */
  const turn = {
    startMs: atMs,
    startReadingMs: openingMs + fromMs,
    measureFromMs: untilMs > warmupMs ? zeroAtMs + warmupMs : Number.POSITIVE_INFINITY,
    windowEndMs: durationMs === null ? null : zeroAtMs + untilMs,
    plannedEndMs: isWhole ? null : zeroAtMs + (toMs ?? scheduleMs(plan) ?? 0),
  };
  return { zeroAtMs, untilMs, isWhole, turn };
}
