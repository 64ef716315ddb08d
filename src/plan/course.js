// What changes in the course of a load: its number of users, and what is done to its target.
import { UsageError } from '../base/errors.js';
import { maxOf, sumOf } from '../base/numbers.js';
import { formatTime, parseTimeRange } from '../base/quantity.js';
import { MOST_EVENTS, parseEvent } from './events.js';
import { DAY_MS } from './load-flags.js';
import { MOST_STAGES, planStages } from './stages.js';

/** @import { Settings } from './settings.js' */

/**
 * @param {string[]} typed
 * @returns {{ stages: import('./stages.js').Stage[], amount?: number, durationMs?: number }}
 */
function planRamp(typed) {
  if (typed.length === 0) return { stages: [] };
  if (typed.length > MOST_STAGES) throw new UsageError(`--stage is limited to ${MOST_STAGES} stages`);
  const stages = planStages(typed);
  const amount = maxOf(stages, ({ users }) => users);
  const durationMs = sumOf(stages, (stage) => stage.durationMs);
  if (amount === 0) throw new UsageError('--stage: no stage has a user');
  if (durationMs < 1) throw new UsageError('--stage: the stages take no time; add one that holds, such as 10s:1000');
  if (durationMs > DAY_MS) throw new UsageError('--stage: the stages take longer than the limit of a day');
  return { stages, amount, durationMs };
}

/** @param {Settings} settings */
export function planCourse({ stage = [], at = [], reconnect, duration, hold }) {
  const ramp = planRamp(stage);
  const windowMs = ramp.durationMs ?? duration ?? hold;
  if (at.length > MOST_EVENTS) throw new UsageError(`--at is limited to ${MOST_EVENTS} events`);
  if (!windowMs && (at.length > 0 || reconnect !== undefined))
    throw new UsageError(
      `--${at.length > 0 ? 'at' : 'reconnect'} needs a time in which the users stay: --duration, --stage or --hold`,
    );
  const events = /** @type {string[]} */ (at).map(parseEvent).sort((a, b) => a.atMs - b.atMs);
  const late = events.find(({ atMs }) => atMs >= windowMs);
  if (late) throw new UsageError(`--at ${formatTime(late.atMs)} is not within the load's ${formatTime(windowMs)}`);
  return { ...ramp, events, reconnectMs: reconnect === undefined ? null : parseTimeRange(reconnect, DAY_MS) };
}
