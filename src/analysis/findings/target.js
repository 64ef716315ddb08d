import { counted } from '../../base/quantity.js';

/** @import { Trial } from '../../results/schema.js' */
/** @import { FindingKind } from './kind.js' */

/** Fewer replies than this lie beyond p99, however they are paired. */
const SHARED_ID_SHARE = 0.01;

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
  'deflate-declined': {
    severity: 'warning',
    check: ({ negotiated, connections }, { deflate }) =>
      Boolean(deflate) &&
      connections.opened > 0 &&
      !negotiated.extensions &&
      'The server declined --deflate, so nothing was compressed.',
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
};
