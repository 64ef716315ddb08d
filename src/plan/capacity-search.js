import { UsageError } from '../base/errors.js';
import { planLoad } from './load-plan.js';
import { override } from './settings.js';

/** @import { LoadPlan } from './load-plan.js' */
/** @import { Settings } from './settings.js' */
/** @typedef {'rate' | 'users'} Searched */

/** Doubling would otherwise end only with the machine's memory. */
const MOST_USERS = 1e6;

/**
 * The settings of a capacity search's first step.
 * @param {Settings} settings
 * @param {Searched} searched
 */
export function forCapacitySearch(settings, searched) {
  if (settings.stage) throw new UsageError('--find-capacity and --stage exclude each other: both vary the load');
  if (settings.reconnect !== undefined)
    throw new UsageError('--find-capacity and --reconnect exclude each other: a server that sheds users would pass');
  const window = { duration: settings.duration ?? 3000, warmup: settings.warmup ?? 500 };
  if (searched === 'rate') return override({ amount: 100, ...settings }, { rate: settings.rate ?? 1000, ...window });
  // Users that send as fast as they can would fill any server by themselves.
  const hasPace = settings.messages === 0 || ['rate', 'interval', 'pipeline', 'users'].some((name) => name in settings);
  return override({ amount: 100, ...(!hasPace && { interval: 1000 }), ...settings }, window);
}

/**
 * @param {LoadPlan} load The first step's.
 * @param {Settings} settings
 * @param {Searched} searched
 * @returns {{ of: Searched, first: number, loadAt(level: number): LoadPlan | null }} Null where no such load can be
 *   planned, as for lack of --data rows.
 */
export function planSearch(load, settings, searched) {
  if (searched === 'rate')
    return {
      of: searched,
      first: load.messagesPerSecond ?? 0,
      loadAt: (level) => ({ ...load, messagesPerSecond: level }),
    };
  const { urls, sharesUsers, clientCount } = load;
  return {
    of: searched,
    first: load.amount,
    loadAt(amount) {
      try {
        return amount > MOST_USERS ? null : { ...planLoad({ ...settings, amount }, urls), sharesUsers, clientCount };
      } catch (error) {
        if (error instanceof UsageError) return null;
        throw error;
      }
    },
  };
}

/** @param {Searched} searched */
export const metricOfSearch = (searched) => (searched === 'rate' ? 'capacity' : 'capacity.users');
