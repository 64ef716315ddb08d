import { blame, UsageError } from '../base/errors.js';
import { LOAD_FLAGS } from './load-flags.js';
import { parseSetting } from './settings.js';

/** @typedef {{ answers: string[][], beat: { everyMs: number, text: string } | null }} HeartbeatPlan */

const LEAST_BEAT_MS = 10;

/**
 * @param {string} typed
 * @param {string} example
 */
function splitPair(typed, example) {
  const pair = /^([^=]+)=(.*)$/s.exec(typed)?.slice(1);
  if (!pair) throw new UsageError(`${example.split(' ')[0]} must read like ${example}`);
  return pair;
}

/**
 * @param {import('./settings.js').Settings} settings
 * @returns {HeartbeatPlan | null}
 */
export function planHeartbeat({ answer = [], heartbeat }) {
  const answers = answer.map((/** @type {string} */ typed) => splitPair(typed, '--answer 2=3'));
  if (heartbeat === undefined) return answers.length > 0 ? { answers, beat: null } : null;
  const [time, text] = splitPair(heartbeat, '--heartbeat 25s=TEXT');
  const everyMs = blame('--heartbeat', () => parseSetting({ ...LOAD_FLAGS.hold, min: LEAST_BEAT_MS }, time, ''));
  return { answers, beat: { everyMs: Number(everyMs), text } };
}
