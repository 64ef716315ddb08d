// Cuts a plan down to what a person can read: one user of each kind, for a few messages.
import { UsageError } from '../../base/errors.js';
import { sumOf } from '../../base/numbers.js';
import { isDirect, takesPart } from '../../plan/experiment-plan.js';
import { holdsOpen, isPaced, paceOf } from '../../plan/schedule.js';
import { describeWorkload } from '../../plan/workload.js';

/** @import { ExperimentPlan } from '../../plan/experiment-plan.js' */
/** @import { LoadPlan } from '../../plan/load-plan.js' */

const MOST_PASSES = 3;
const LONGEST_WINDOW_MS = 10_000;
/** Where the load keeps its connections open, this shows what the server says to one that is idle. */
const USUAL_HOLD_MS = 1000;
export const LONGEST_HOLD_MS = 60_000;

/**
 * One user's share of a pace. Any quicker, and a server's limits could refuse what they take from the real load.
 * @param {Pick<LoadPlan, 'messagesPerSecond' | 'intervalMs'> | null} pace
 * @param {number} userCount
 */
const intervalOf = (pace, userCount) =>
  pace?.messagesPerSecond ? (1000 * userCount) / pace.messagesPerSecond : (pace?.intervalMs ?? null);

/**
 * A delivery takes two, so a kind that has nobody else to publish to keeps a second user.
 * @param {import('../../plan/script.js').Script} script
 */
function userCounts({ roles, hasDeliveries }) {
  const joiners = roles.filter((role) => [role, ...role.setup].some(({ joins }) => joins !== undefined));
  const talksToItself = (/** @type {(typeof roles)[number]} */ role) =>
    hasDeliveries &&
    joiners.length === 1 &&
    joiners[0] === role &&
    (role.modulePath || role.loop.some((step) => step.publishes));
  return roles.map((role) => (talksToItself(role) ? Math.min(2, role.count) : 1));
}

/**
 * @param {LoadPlan} load
 * @returns {LoadPlan}
 */
function narrowLoad(load) {
  const { script, data, urls, amount, messages, durationMs, holdMs } = load;
  const counts = script ? userCounts(script) : [1];
  // Each gets the row of --data that the first of its kind would.
  const numbers = script?.roles.flatMap(({ firstNumber }, i) => [firstNumber, firstNumber + 1].slice(0, counts[i])) ?? [
    0,
  ];
  const rowNumbers = urls.flatMap((_, i) => numbers.map((number) => i * amount + number));
  const isTimed = durationMs !== null || isPaced(load);
  return {
    ...load,
    amount: numbers.length,
    workers: 1,
    clientCount: 1,
    concurrent: null,
    connectionsPerSecond: null,
    maxOpen: null,
    messages: Math.min(messages ?? MOST_PASSES, MOST_PASSES),
    messagesPerSecond: null,
    intervalMs: script ? null : intervalOf(load, amount),
    warmupMs: 0,
    stages: [],
    // Looking at a conversation must not deploy anything.
    events: [],
    reconnectMs: null,
    durationMs: isTimed ? Math.min(durationMs ?? LONGEST_WINDOW_MS, LONGEST_WINDOW_MS) : null,
    holdMs: holdsOpen(load) ? Math.min(holdMs ?? USUAL_HOLD_MS, LONGEST_HOLD_MS) : null,
    data: data && { ...data, rows: rowNumbers.map((number) => data.rows[number % data.rows.length]) },
    script: script && {
      ...script,
      opensAfterMs: null,
      trialId: Date.now().toString(36),
      roles: script.roles.map((role, i) => ({
        ...role,
        firstNumber: sumOf(counts.slice(0, i), Number),
        count: counts[i],
        intervalMs: intervalOf(paceOf(load, role), role.count),
      })),
    },
  };
}

/**
 * A run keeps its URLs. A battle keeps its first proxy, at the first point that it takes part in.
 * @param {ExperimentPlan} plan
 * @returns {ExperimentPlan}
 */
export function narrowPlan(plan) {
  if (plan.httpBackend) throw new UsageError('--trace shows WebSockets, and this scenario sends HTTP requests');
  const proxy = plan.targets.find((target) => !isDirect(target) && target.name !== plan.described.control);
  const targets = plan.command === 'run' ? plan.targets : [proxy ?? plan.targets[0]];
  const [point] = plan.points.filter((own) => takesPart(targets[0], own));
  const load = narrowLoad(point.load);
  const described = { ...point.described, workload: describeWorkload(load), fitted: false };
  return {
    ...plan,
    described: { title: plan.described.title, thresholds: [] },
    targets,
    points: [{ ...point, described, load, order: 'together', search: null, atLowerRate: null }],
    repeats: 1,
    shard: null,
    startAtEpochMs: null,
    hosts: { ...plan.hosts, load: [] },
  };
}
