import { sumOf } from '../base/numbers.js';
import { hasPasses } from './script.js';
import { numberInWhole, shareOf, WHOLE } from './split.js';
import { arrivalCount, stayOf } from './stages.js';

/** @import { LoadPlan } from './load-plan.js' */
/** @import { Part } from './split.js' */

/** @param {LoadPlan} plan */
const hasOwnPace = (plan) => plan.messagesPerSecond !== null || plan.intervalMs !== null;

/** @param {LoadPlan} plan */
export const isPaced = (plan) => hasOwnPace(plan) || Boolean(plan.script?.roles.some(({ intervalMs }) => intervalMs));

/**
 * The pace of one role. Those that have none of their own share the plan's, by their numbers.
 * @param {LoadPlan} plan
 * @param {import('./script.js').Role} role
 * @returns {Pick<LoadPlan, 'messagesPerSecond' | 'intervalMs'> | null}
 */
export function paceOf(plan, role) {
  if (role.intervalMs !== null) return { messagesPerSecond: null, intervalMs: role.intervalMs };
  if (!hasOwnPace(plan) || !hasPasses(role)) return null;
  const sharerCount = sumOf(plan.script?.roles ?? [], (own) =>
    own.intervalMs === null && hasPasses(own) ? own.count : 0,
  );
  const { messagesPerSecond, intervalMs } = plan;
  return { messagesPerSecond: messagesPerSecond && (messagesPerSecond * role.count) / sharerCount, intervalMs };
}

/**
 * Whether no user starts sending of its own accord.
 * @param {LoadPlan} plan
 */
export const isAllPaced = (plan) =>
  isPaced(plan) && (plan.script?.roles ?? []).every((role) => !hasPasses(role) || paceOf(plan, role) !== null);

/**
 * Each paced group of users, as a load of its own whose numbers start from 0.
 * @param {LoadPlan} plan
 * @param {Part} part
 * @returns {{ plan: LoadPlan, part: Part, firstNumber: number }[]}
 */
export function pacedGroups(plan, part) {
  if (!plan.script) return isPaced(plan) ? [{ plan, part, firstNumber: 0 }] : [];
  return plan.script.roles.flatMap((role) => {
    const { firstNumber, count } = role;
    const pace = paceOf(plan, role);
    const index = (((part.index - firstNumber) % part.count) + part.count) % part.count;
    return pace ? [{ plan: { ...plan, ...pace, amount: count }, part: { ...part, index }, firstNumber }] : [];
  });
}

/** Connections that may be open at once. @param {LoadPlan} plan */
export const mostOpen = (plan) => Math.min(plan.amount, plan.maxOpen ?? plan.amount);

/**
 * Whether timed messages wait until the connections are open, then start together. They don't in a closed loop
 * with -M, in stages, or where connections arrive over time and each keeps its own interval.
 * @param {LoadPlan} plan
 */
export function startsTogether(plan) {
  if (plan.stages.length > 0) return false;
  if (plan.durationMs !== null || plan.messagesPerSecond !== null || plan.script?.hasDeliveries) return true;
  return isPaced(plan) && plan.connectionsPerSecond === null && mostOpen(plan) === plan.amount;
}

/** Whether a finished connection stays open for the others. @param {LoadPlan} plan */
export const holdsOpen = (plan) =>
  plan.holdMs !== null || plan.durationMs !== null || Boolean(plan.script?.hasDeliveries);

/** The most parts that a plan can have with each cap still above zero in all of them. @param {LoadPlan} plan */
export const mostParts = (plan) =>
  Math.min(mostOpen(plan), (plan.isConcurrentDefault ? null : plan.concurrent) ?? plan.amount);

/**
 * How many connections to make room for, per URL, and whether the plan is certain to reach that number.
 * @param {LoadPlan} plan
 */
export function expectedPeak(plan) {
  const ceiling = mostOpen(plan);
  if (holdsOpen(plan) || startsTogether(plan)) return { connections: ceiling, certain: true };
  if (plan.concurrent === null || isPaced(plan)) return { connections: ceiling, certain: false };
  // Handshake, each round trip and the close take about equally long; four times their number covers unevenness.
  const stages = Math.ceil((plan.messages ?? 0) / plan.pipeline) + 2;
  return { connections: Math.min(ceiling, 4 * stages * plan.concurrent), certain: false };
}

/**
 * How many connections a part is to open, reconnects aside.
 * @param {LoadPlan} plan @param {Part} part
 */
export const connectionCount = ({ stages, amount }, part) =>
  stages.length > 0 ? arrivalCount(stages, part) : shareOf(amount, part);

/**
 * When a part's `own`th connection is due, from the start of the run.
 * @param {LoadPlan} plan @param {Part} part @param {number} own
 */
export function connectionDueMs({ stages, connectionsPerSecond }, part, own) {
  if (stages.length > 0) return stayOf(stages, part, own).fromMs;
  return connectionsPerSecond === null ? 0 : (numberInWhole(own, part) * 1000) / connectionsPerSecond;
}

/**
 * Whether connections open by the clock, and not as fast as they may.
 * @param {LoadPlan} plan
 */
export const opensOnSchedule = (plan) => plan.connectionsPerSecond !== null || plan.stages.length > 0;

/**
 * Whether drops are what the load is there to measure.
 * @param {LoadPlan} plan
 */
export const isDrill = (plan) => plan.reconnectMs !== null || plan.events.length > 0;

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

/**
 * The time from one connection of the whole schedule to the next, and from one message to the next; 0 for no pace.
 * @param {LoadPlan} plan
 */
export function stepsOf(plan) {
  const connectionStepMs = plan.connectionsPerSecond === null ? 0 : 1000 / plan.connectionsPerSecond;
  const perMs = sumOf(pacedGroups(plan, WHOLE), ({ plan: own }) =>
    own.messagesPerSecond === null ? mostOpen(own) / Number(own.intervalMs) : own.messagesPerSecond / 1000,
  );
  const ownStepMs = perMs === 0 ? 0 : 1 / perMs;
  return { connectionStepMs, messageStepMs: startsTogether(plan) ? ownStepMs : Math.max(ownStepMs, connectionStepMs) };
}

/**
 * How long a load's schedule is, where it can be cut into turns: paced messages on connections that are open, or
 * paced connections that are soon gone. Null for any other load.
 * @param {LoadPlan} plan
 */
export function scheduleMs(plan) {
  const { amount, messages, durationMs, warmupMs } = plan;
  const { connectionStepMs, messageStepMs } = stepsOf(plan);
  // A pass can outlast its turn, and would then be timed during another target's.
  if (plan.holdMs !== null || mostOpen(plan) < amount || plan.script || isDrill(plan)) return null;
  if (isPaced(plan) && startsTogether(plan))
    return durationMs === null ? amount * (messages ?? 0) * messageStepMs : warmupMs + durationMs;
  const isPassing = !isPaced(plan) && messages !== null && messages <= 1 && durationMs === null;
  return isPassing && connectionStepMs > 0 ? amount * connectionStepMs : null;
}

/**
 * How much of a load to rehearse: enough for V8 to compile its code, and no more than the load itself.
 * Null where its own warm-up does that.
 * @param {LoadPlan} plan
 * @param {Part} part
 */
export function rehearsalSize(plan, part) {
  const ownAmount = shareOf(plan.amount, part) * plan.urls.length;
  const { messageStepMs } = stepsOf(plan);
  const warmupCount = plan.warmupMs && (plan.warmupMs / messageStepMs) * plan.urls.length;
  if (warmupCount >= (plan.durationMs === null ? 1 : 1000)) return null;
  const perConnection = plan.messages ?? (plan.durationMs ?? 0) / messageStepMs / plan.amount;
  return {
    connections: Math.min(ownAmount, 1000),
    messages: Math.ceil(Math.min(ownAmount * perConnection, 10_000)),
    payloadBytes: plan.payloadBytes,
  };
}
