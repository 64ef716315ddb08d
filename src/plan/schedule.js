import { numberInWhole, shareOf } from './split.js';

/** @import { LoadPlan } from './load-plan.js' */
/** @import { Part } from './split.js' */

/** @param {LoadPlan} plan */
export const isPaced = (plan) => plan.messagesPerSecond !== null || plan.intervalMs !== null;

/** Connections that may be open at once. @param {LoadPlan} plan */
export const mostOpen = (plan) => Math.min(plan.amount, plan.maxOpen ?? plan.amount);

/**
 * Whether timed messages wait until the connections are open, then start together. They don't in a closed loop
 * with -M, nor where connections arrive over time and each keeps its own interval.
 * @param {LoadPlan} plan
 */
export function startsTogether(plan) {
  if (plan.durationMs !== null || plan.messagesPerSecond !== null) return true;
  return plan.intervalMs !== null && plan.connectionsPerSecond === null && mostOpen(plan) === plan.amount;
}

/** Whether a finished connection stays open for the others. @param {LoadPlan} plan */
export const holdsOpen = (plan) => plan.holdMs !== null || plan.durationMs !== null;

/** The most parts that a plan can have with each cap still above zero in all of them. @param {LoadPlan} plan */
export const mostParts = (plan) => Math.min(mostOpen(plan), plan.concurrent ?? plan.amount);

/**
 * How many connections to make room for, per URL, and whether the plan is certain to reach that number.
 * @param {LoadPlan} plan
 */
export function expectedPeak(plan) {
  const ceiling = mostOpen(plan);
  if (holdsOpen(plan) || startsTogether(plan)) return { connections: ceiling, certain: true };
  if (plan.concurrent === null || isPaced(plan)) return { connections: ceiling, certain: false };
  // Handshake, each round trip and the close take about a turn each; four times that covers uneven turns.
  const turns = Math.ceil((plan.messages ?? 0) / plan.pipeline) + 2;
  return { connections: Math.min(ceiling, 4 * turns * plan.concurrent), certain: false };
}

/**
 * When a part's `own`th connection is due, from the start of the run.
 * @param {LoadPlan} plan @param {Part} part @param {number} own
 */
export const connectionDueMs = (plan, part, own) =>
  plan.connectionsPerSecond === null ? 0 : (numberInWhole(own, part) * 1000) / plan.connectionsPerSecond;

/**
 * When a part's `own`th paced message is due, from the start of sending. Messages go round all connections at
 * even steps, so the parts' schedules interleave into exactly the whole.
 * @param {LoadPlan} plan @param {Part} part @param {number} own
 */
export function messageDueMs(plan, part, own) {
  const ownAmount = shareOf(plan.amount, part);
  const number = Math.floor(own / ownAmount) * plan.amount + numberInWhole(own % ownAmount, part);
  if (plan.messagesPerSecond !== null) return (number * 1000) / plan.messagesPerSecond;
  return (number * (plan.intervalMs ?? 0)) / plan.amount;
}
