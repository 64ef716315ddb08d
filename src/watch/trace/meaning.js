import { formatTime } from '../../base/quantity.js';
import { OPENING_STEP } from '../../plan/script.js';

/**
 * @typedef {object} Counted What the real code did with one message from the server.
 * @property {boolean} [reachedUser] Else --answer or --heartbeat kept it.
 * @property {boolean} [isInLogin] It came before the last --first-message was through.
 * @property {boolean} [isOpening] It came during a protocol's opening.
 * @property {boolean} [isAnswered] Something was written back at once.
 * @property {string} [step]
 * @property {number | null} [tookMs] Set where it was taken for an answer.
 * @property {boolean} [isByOrder]
 * @property {'push' | 'stray' | 'lookalike'} [unsolicited]
 * @property {string} [delivery]
 * @property {string} [error]
 */

const UNSOLICITED = {
  push: 'push',
  stray: 'push, or a reply that could not be paired',
  lookalike: 'looks like a reply, but none was due',
};

/** @param {Counted} counted */
function roleOf({ reachedUser, isInLogin, isOpening, isAnswered, step, tookMs, unsolicited, error }) {
  if (!reachedUser) return 'heartbeat';
  if (step === OPENING_STEP) return `reply to the opening (${step})`;
  if (step) return unsolicited ? `push that ${step} waited for` : `reply to ${step}`;
  if (tookMs !== undefined) return 'reply';
  if (unsolicited) return isInLogin ? 'greeting or acknowledgement' : UNSOLICITED[unsolicited];
  if (error) return 'error';
  return isAnswered && !isOpening ? 'heartbeat' : "the protocol's own";
}

/**
 * What a message was taken for, in words.
 * @param {Counted} counted
 */
export function meaningOf(counted) {
  const { tookMs, isByOrder, delivery, error } = counted;
  const parts = [
    roleOf(counted),
    isByOrder && 'by its order alone',
    typeof tookMs === 'number' && formatTime(tookMs),
    delivery,
    error && `FAILED: ${error}`,
  ];
  return parts.filter(Boolean).join(', ');
}
