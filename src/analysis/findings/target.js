import { maxOf } from '../../base/numbers.js';
import { counted, formatCount, formatQuantity, formatTime } from '../../base/quantity.js';
import { metricNamed } from '../../results/metrics.js';

/** @import { Trial } from '../../results/schema.js' */
/** @import { FindingKind } from './kind.js' */

/** A rate within this share of the plan's has been reached. */
const REACHED_SHARE = 0.95;
/** Being late is told elsewhere, and a little of it costs a short run a large share. */
const START_SLACK_MS = 200;
/** A backlog is worth the name once it holds this much of the window's load, or this long. */
const BACKLOG_SHARE = 0.02;
const LEAST_BACKLOG_MS = 50;
/** Fewer replies than this lie beyond p99, however they are paired. */
const SHARED_ID_SHARE = 0.01;

/** @param {number} perSecond */
const formatRate = (perSecond) => formatQuantity(perSecond, 'rate');

/** @param {Trial} trial */
const example = ({ strayExample }) => (strayExample === null ? '' : ` One was: "${strayExample}".`);

/** @param {Trial} trial */
const gotOnlyStrangeMessages = ({ messages, errors, strayExample }) =>
  messages.lost > 0 && messages.answered === 0 && strayExample !== null && 'reply-timeout' in errors;

/** @param {Trial['messages']} messages */
const waits = ({ unacknowledged }) =>
  `Connections waited a second in vain ${counted(unacknowledged, 'time')}, for a pong or for a first message to be acknowledged.`;

/** @param {import('../../results/schema.js').Point['workload']} workload */
const queues = (workload) => Number(workload['max-open']) < Number(workload.amount);

/** @type {NonNullable<FindingKind['check']>} */
function backlog(trial, { duration }) {
  const { rtt, plannedToSent, window, series, turns } = trial;
  const carried = metricNamed('messages.rate').read(trial);
  if (!rtt || !plannedToSent || !carried) return null;
  // Lost messages are failures, and no backlog. Without a window, sending ended a round trip before the last reply.
  const sendingMs = duration ? window.elapsedMs : window.elapsedMs - rtt.maxMs;
  const offered = (1000 * rtt.count) / sendingMs;
  const behindMs = (1000 * rtt.count) / carried - sendingMs;
  // Replies that are merely uneven also trail on; only a queue makes them ever slower.
  const seconds = series.flatMap((second) => second.rtt ?? []);
  // A last second with few replies holds just the stragglers.
  const leastCount = maxOf(seconds, ({ count }) => count) / 2;
  const timesMs = seconds.filter(({ count }) => count >= leastCount).map(({ p50Ms }) => p50Ms);
  const grows = turns > 0 || timesMs.length < 2 || timesMs[timesMs.length - 1] - timesMs[0] > behindMs / 4;
  return (
    behindMs > Math.max(BACKLOG_SHARE * sendingMs, LEAST_BACKLOG_MS) &&
    (turns > 0 || rtt.p50Ms - rtt.minMs > behindMs / 4) &&
    sendingMs > 0 &&
    grows &&
    `The target fell behind: it answered ${formatRate(carried)} of the ${formatRate(offered)} that it was sent, and its slowest reply took ${formatTime(rtt.maxMs)}.`
  );
}

/** @type {Record<string, FindingKind>} Ways in which a target's behaviour changes what the figures mean. */
export const TARGET_FINDINGS = {
  'unpaired-replies': {
    severity: 'void',
    withholdsTimes: true,
    check(trial, { reply }) {
      const { guessed, stray, lookalikes } = trial.messages;
      const isInDoubt =
        lookalikes > 0 || (guessed > 0 && stray > 0) || (reply === 'auto' && gotOnlyStrangeMessages(trial));
      return isInDoubt && `The server sends messages unasked, and they cannot be told from replies.${example(trial)}`;
    },
    remedy: ({ messages }, { reply }) =>
      reply === 'expect'
        ? 'Narrow --expect to one message for each that is sent, or take the next that matches by adding --reply any.'
        : messages.lookalikes > 0
          ? "Make each connection's message its own with {{id}}, and match that in --expect REGEX; or take any message for the reply with --reply any."
          : 'Say what a reply looks like with --expect REGEX or --reply echo, or take any message for one with --reply any.',
  },
  'repeated-id': {
    severity: 'warning',
    withholdsTimes: true,
    check: ({ messages }) =>
      messages.sharedId > SHARED_ID_SHARE * messages.answered &&
      `${counted(messages.sharedId, 'reply', 'replies')} named an id that several messages in flight had. Such a server may answer in any order, so there are no round-trip times.`,
    remedy:
      'Give each message its own id, in a generator or a `request` step; or vouch for the order with --reply any.',
  },
  'ambiguous-replies': {
    severity: 'warning',
    check: (trial, { reply }) =>
      reply === 'any' &&
      trial.messages.stray > 0 &&
      `${counted(trial.messages.stray, 'message')} came when no reply was due, so others like them may have passed for replies.${example(trial)}`,
    remedy: 'Pick the replies with --expect REGEX or --reply echo.',
  },
  'not-an-echo': {
    severity: 'warning',
    check: (trial, { reply }) =>
      (reply === 'echo' || reply === 'expect') &&
      gotOnlyStrangeMessages(trial) &&
      `The server sent ${counted(trial.messages.unsolicited, 'message')}, but none ${reply === 'echo' ? 'was an echo' : 'was a reply by --expect'}.${example(trial)}`,
    remedy: (_, { reply }) =>
      reply === 'echo'
        ? 'If any message is a reply, use --reply any; if only some are, --expect REGEX.'
        : "Check the pattern. If replies have an id that is not the message's, add --reply any.",
  },
  'replies-may-be-shifted': {
    severity: 'warning',
    withholdsTimes: true,
    check: ({ messages }) =>
      messages.unplaced > 0 &&
      messages.answered > 0 &&
      'Some replies are missing, and the others could be paired with messages only by their order, so there are no round-trip times.',
    remedy: 'Messages that differ have no such doubt: those of -B 8 or more, or of a generator that numbers its ids.',
  },
  'first-message-unanswered': {
    severity: 'note',
    check: ({ messages }, workload) =>
      messages.unacknowledged > 0 && !queues(workload) && `${waits(messages)} That is in no rate.`,
  },
  'queued-behind-waits': {
    severity: 'warning',
    withholdsRates: true,
    check: ({ messages }, workload) =>
      messages.unacknowledged > 0 &&
      queues(workload) &&
      `${waits(messages)} Under --max-open others queued behind them, so there are no rates.`,
  },
  'connections-abandoned': {
    severity: 'warning',
    check: ({ connections }) =>
      connections.abandoned > 0 &&
      `${counted(connections.abandoned, 'connection')} got no more replies and sent no more messages, so the load was lighter than planned.`,
  },
  'gave-up': {
    severity: 'warning',
    check: ({ connections }) =>
      connections.untried > 0 &&
      `The server had long answered no handshake, so ${counted(connections.untried, 'connection was', 'connections were')} never tried.`,
  },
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
  'stage-not-reached': {
    severity: 'warning',
    check({ stages: all, window }, { duration }) {
      const stages = window.elapsedMs + 1 < Number(duration) ? all.slice(0, -1) : all;
      const index = stages.findIndex(({ users, open, durationMs }, i) => {
        const risePerMs = Math.max(0, users - (stages[i - 1]?.users ?? 0)) / durationMs;
        return durationMs > 0 && open + 1 < REACHED_SHARE * (users - risePerMs * START_SLACK_MS);
      });
      // Failures have their own place in the report.
      if (index === -1 || stages.slice(0, index + 1).some(({ errors }) => Object.keys(errors).length > 0)) return null;
      const { users, open } = stages[index];
      return `Stage ${index + 1} ended with ${formatCount(open)} of its ${counted(users, 'user')} connected, as handshakes fell behind.`;
    },
  },
  backlog: { severity: 'warning', check: backlog },
};
