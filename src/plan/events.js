import { didYouMean } from '../base/nearest.js';
import { parseQuantity } from '../base/quantity.js';

/**
 * @typedef {object} PlannedEvent
 * @property {number} atMs From the window's start.
 * @property {'reload' | 'restart' | 'kill-backend' | 'run'} action
 * @property {string} command For `run`. It may hold a secret, so no result has it.
 */

export const MOST_EVENTS = 100;
const RIG_ACTIONS = ['reload', 'restart', 'kill-backend'];

/**
 * @param {string} typed
 * @returns {PlannedEvent}
 */
export function parseEvent(typed) {
  const [, time, name, command] = /^\s*([^:]+?)\s*:\s*([^:]+?)\s*(?::(.*))?$/s.exec(typed) ?? [];
  if (!time) throw new Error('it must read TIME:ACTION, such as 5s:reload');
  const action = /** @type {PlannedEvent['action']} */ (name.toLowerCase());
  if (action === 'run' && !command?.trim()) throw new Error('run needs a command, as in 5s:run:./deploy.sh');
  if (action !== 'run' && (!RIG_ACTIONS.includes(action) || command !== undefined)) {
    const hint = command === undefined && !/\s/.test(action) ? didYouMean(action, RIG_ACTIONS) : '';
    throw new Error(`the actions are ${RIG_ACTIONS.join(', ')} and run:COMMAND${hint}`);
  }
  return { atMs: parseQuantity(time, 'time'), action, command: command ?? '' };
}

/**
 * Whether the rig's own programs are acted on, which a server that was running already has none of.
 * @param {PlannedEvent} event
 */
export const needsRig = ({ action }) => action !== 'run';
