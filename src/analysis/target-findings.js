import { counted, formatQuantity, formatTime } from '../base/quantity.js';

/** @import { Check } from './findings.js' */

/** @param {number} count @param {number} elapsedMs */
const formatRate = (count, elapsedMs) => formatQuantity((1000 * count) / elapsedMs, 'rate');

/** @type {Record<string, Check>} Ways in which a target's behaviour changes what the figures mean. */
export const TARGET_CHECKS = {
  'not-an-echo': ({ messages }, { reply }) =>
    reply !== 'any' &&
    messages.lost > 0 &&
    messages.answered === 0 &&
    messages.stray > 0 &&
    `The server sent ${counted(messages.stray, 'message')}, but none ${reply === 'echo' ? 'was an echo. If any message is a reply, use --reply any; if only some are, --expect REGEX' : 'matched --expect'}.`,
  'ambiguous-replies': ({ messages }, { reply }) =>
    reply === 'any' &&
    messages.stray > 0 &&
    `${counted(messages.stray, 'message')} came when no reply was due, so others like them may have passed for replies. Pick the replies with --expect REGEX or --reply echo.`,
  'replies-may-be-shifted': ({ messages }) =>
    messages.unplaced > 0 &&
    messages.answered > 0 &&
    'Some replies are missing, and the others could be paired with messages only by their order, so later times on those connections may be too long. Echoes of messages that differ, as those of -B 8 or more do, have no such doubt.',
  'connections-abandoned': ({ connections }) =>
    connections.abandoned > 0 &&
    `${counted(connections.abandoned, 'connection')} got no more replies and sent no more messages, so the load was lighter than planned.`,
  'maybe-undelivered': ({ errors }, { reply }) =>
    reply === 'none' &&
    'close-timeout' in errors &&
    'The server did not answer our Close, so it may not have read the messages before it.',
  'rate-not-reached': ({ messages, window, rtt, findings }, { rate, duration }) => {
    const sentCount = messages.sent - messages.warmup;
    const sendingMs = window.elapsedMs - (duration ? 0 : (rtt?.maxMs ?? 0));
    // Being late is told elsewhere, and a little of it costs a short run a large share.
    const isShort = sentCount > 0 && sentCount + 1 < (0.95 * Number(rate) * (sendingMs - 200)) / 1000;
    return (
      isShort &&
      !findings.some(({ code }) => code === 'schedule-missed') &&
      `Only ${formatRate(sentCount, sendingMs)} of the ${formatQuantity(Number(rate), 'rate')} were sent, for lack of open connections to send on.`
    );
  },
  backlog: ({ window, rtt, plannedToSent }) =>
    rtt &&
    plannedToSent &&
    window.drainMs > Math.max(0.1 * window.elapsedMs, 2 * rtt.minMs + 200) &&
    `Replies went on for ${formatTime(window.drainMs)} after the window. The rate shown is what was sent and in the end answered; counting that wait, the target managed ${formatRate(rtt.count, window.elapsedMs + window.drainMs)}.`,
  'tls-resumed': ({ negotiated }, { keepalive }) =>
    keepalive === false &&
    negotiated.sessions === 'resumed' &&
    'This server resumes TLS sessions, so most handshakes were short ones, and the trial is not ranked. Turn its session cache and tickets off.',
};
