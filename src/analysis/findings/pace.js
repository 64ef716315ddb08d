import { clamp, sumOf } from '../../base/numbers.js';
import { counted, formatCount, formatQuantity, formatTime } from '../../base/quantity.js';
import { metricNamed } from '../../results/metrics.js';
import { GENERATOR_FINDINGS } from './generator.js';

/** @import { Point, Trial } from '../../results/schema.js' */
/** @import { FindingKind } from './kind.js' */

/** A rate within this share of the plan's has been reached. */
const REACHED_SHARE = 0.95;
/** Being late is told elsewhere, and a little of it costs a short run a large share. */
const START_SLACK_MS = 200;
/** A backlog is worth the name once it holds this much of the window's load, or this long. */
const BACKLOG_SHARE = 0.02;
const LEAST_BACKLOG_MS = 50;
/** Users who come this much after their time have not carried their stage's load. */
const STAGE_SLACK_MS = 1000;
/** By chance alone, a count differs from another by about its square root. */
const CHANCE_FACTOR = 3;

/** @param {number} perSecond */
const formatRate = (perSecond) => formatQuantity(perSecond, 'rate');

/**
 * Replies that are merely uneven also trail on. Only a queue makes even the quickest ever later, or holds ever more.
 * @param {Trial['series']} series
 * @param {number} behindMs
 */
function isQueueGrowing(series, behindMs) {
  // The last second of sending is not whole, and those after it hold only the stragglers.
  const whole = series.slice(
    0,
    Math.max(
      0,
      series.findLastIndex(({ sent }) => sent > 0),
    ),
  );
  const times = whole.flatMap(({ rtt }) => rtt ?? []);
  if (times.length < 2) return true;
  if (times[times.length - 1].minMs - times[0].p50Ms > behindMs / 4) return true;
  const [halfway, atEnd] = [whole.slice(0, -Math.floor(times.length / 2)), whole].map((seconds) =>
    sumOf(seconds, ({ sent, answered }) => sent - answered),
  );
  return atEnd - halfway > CHANCE_FACTOR * Math.sqrt(Math.max(1, halfway));
}

/** @type {NonNullable<FindingKind['check']>} */
function backlog(trial, { duration }) {
  const { rtt, plannedToSent, window, series, turns } = trial;
  const carried = metricNamed('messages.rate').read(trial);
  if (!rtt || !plannedToSent || !carried) return null;
  // Lost messages are failures, and no backlog. Without a window, sending ended a round trip before the last reply.
  const sendingMs = duration ? window.elapsedMs : window.elapsedMs - rtt.maxMs;
  const offered = (1000 * rtt.count) / sendingMs;
  const behindMs = (1000 * rtt.count) / carried - sendingMs;
  return (
    behindMs > Math.max(BACKLOG_SHARE * sendingMs, LEAST_BACKLOG_MS) &&
    sendingMs > 0 &&
    (turns > 0 || (rtt.p50Ms - rtt.minMs > behindMs / 4 && isQueueGrowing(series, behindMs))) &&
    `The target fell behind: it answered ${formatRate(carried)} of the ${formatRate(offered)} that it was sent, and its slowest reply took ${formatTime(rtt.maxMs)}.`
  );
}

/**
 * How many users the stages plan for some time.
 * @param {Trial['stages']} stages
 * @param {number} atMs
 */
const usersDueAt = (stages, atMs) =>
  sumOf([...stages.entries()], ([i, { users, startMs, durationMs }]) => {
    const progress = durationMs > 0 ? clamp((atMs - startMs) / durationMs, 0, 1) : Number(atMs >= startMs);
    return (users - (stages[i - 1]?.users ?? 0)) * progress;
  });

/**
 * The first stage that ended with fewer users than were due a while before, in words.
 * @param {Trial} trial
 * @param {Point['workload']} workload
 * @param {number} slackMs
 */
function shortStage({ stages: all, window }, { duration, share = 1 }, slackMs) {
  const stages = window.elapsedMs + 1 < Number(duration) ? all.slice(0, -1) : all;
  let errorCount = 0;
  const index = stages.findIndex(({ users, open, startMs, durationMs, errors }) => {
    // Each failure may have cost a user, and has its own place in the report.
    errorCount += sumOf(Object.values(errors), Number);
    const dueCount = Math.min(users, usersDueAt(stages, startMs + durationMs - slackMs));
    return durationMs > 0 && open + errorCount + 1 < REACHED_SHARE * Number(share) * dueCount;
  });
  if (index === -1) return null;
  const { users, open } = stages[index];
  return `Stage ${index + 1} ended with ${formatCount(open)} of its ${counted(Math.round(Number(share) * users), 'user')} connected, as handshakes fell behind.`;
}

/** @type {Record<string, FindingKind>} Ways in which the load that was carried falls short of the plan. */
export const PACE_FINDINGS = {
  'rate-not-reached': {
    severity: 'warning',
    check({ messages, window, rtt, plannedToSent, findings }, { rate, duration, users }) {
      // With steps, the rate is that of passes.
      const sentCount = users ? (plannedToSent?.count ?? 0) : messages.sent - messages.warmup;
      const sendingMs = window.elapsedMs - (duration ? 0 : (rtt?.maxMs ?? 0));
      return (
        sentCount > 0 &&
        sentCount + 1 < (REACHED_SHARE * Number(rate) * (sendingMs - START_SLACK_MS)) / 1000 &&
        !findings.some(({ code }) => code === 'schedule-missed') &&
        `Only ${formatRate((1000 * sentCount) / sendingMs)} of the ${formatRate(Number(rate))} were sent, for lack of open connections to send on.`
      );
    },
  },
  'connect-rate-not-reached': {
    severity: 'warning',
    check({ spans: { connections: span }, connections }, { 'connect-rate': rate }) {
      if (!span || !rate) return null;
      const plannedMs = (1000 * (connections.attempted - connections.warmup)) / Number(rate);
      const tookMs = span.toMs - span.fromMs;
      return (
        REACHED_SHARE * (tookMs - START_SLACK_MS) > plannedMs &&
        `Connections opened at ${formatRate((1000 * span.count) / tookMs)}, and not at the ${formatRate(Number(rate))} that was planned.`
      );
    },
    remedy: 'Unless -C, --max-open or the generator held them back, that is all that the target takes.',
  },
  'stage-not-carried': {
    severity: 'warning',
    fails: 'a stage whose users did not get in',
    check: (trial, workload) =>
      !trial.findings.some(({ code }) => code in GENERATOR_FINDINGS) && shortStage(trial, workload, STAGE_SLACK_MS),
  },
  'stage-not-reached': {
    severity: 'warning',
    check: (trial, workload) =>
      !trial.findings.some(({ code }) => code === 'stage-not-carried') && shortStage(trial, workload, START_SLACK_MS),
  },
  'mostly-cut-off': {
    severity: 'warning',
    fails: 'more messages cut off than answered',
    check: ({ expected, messages }) =>
      expected.lost > messages.answered + messages.oneWay &&
      `Drops cost ${counted(expected.lost, 'message')}, while ${formatCount(messages.answered)} got an answer.`,
  },
  backlog: { severity: 'warning', check: backlog },
};
