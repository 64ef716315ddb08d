// What the system says of single processes at one moment.
import { requirePackage } from '../base/require.js';
import { IS_LINUX, readProc, statFields, threadFolders } from './proc.js';

/**
 * @typedef {object} ProcessStats
 * @property {number} pid
 * @property {number} ppid
 * @property {string} identity Differs for a later process with the same pid, where the system can tell.
 * @property {string} [state] The kernel's letter.
 * @property {number} tickCpuMs Of all its threads, ended ones too, rounded down to ticks.
 * @property {number} reapedCpuMs The same, of the children that it has waited for.
 * @property {Map<string, number>} threadCpuMs Of each living thread, to the nanosecond. Empty where there is no such count.
 */

export const TICK_MS = 10;

/**
 * @param {number} pid
 * @returns {ProcessStats[]} None where it is gone.
 */
function statsFromProc(pid) {
  // Ticks are read first, so that they can exceed the threads' sum only by what ended threads have used.
  const fields = statFields(pid);
  if (fields.length === 0) return [];
  const [userMs, systemMs, reapedUserMs, reapedSystemMs] = fields.slice(11, 15).map((ticks) => TICK_MS * Number(ticks));
  const threadCpuMs = new Map();
  for (const thread of threadFolders(pid)) {
    const nanoseconds = Number.parseInt(readProc(`${thread}/schedstat`) ?? '', 10);
    // A kernel that keeps no count has no such file, or zeros in it.
    if (nanoseconds > 0) threadCpuMs.set(thread, nanoseconds / 1e6);
  }
  const [state, ppid] = fields;
  const startTick = fields[19];
  return [
    {
      pid,
      ppid: Number(ppid),
      identity: `${pid}@${startTick}`,
      state,
      tickCpuMs: userMs + systemMs,
      reapedCpuMs: reapedUserMs + reapedSystemMs,
      threadCpuMs,
    },
  ];
}

/**
 * What `ps` says of those processes that are still there.
 * @param {number[]} pids
 * @returns {Promise<import('pidusage').Status[]>}
 */
export async function askPs(pids) {
  // With no history, pidusage keeps no timer. It rejects when no process is left, and gives null for one that has gone.
  const found = await requirePackage('pidusage')(pids, { usePs: true, maxage: 0 }).catch(() => ({}));
  return Object.values(found).filter(Boolean);
}

/**
 * @param {number[]} pids
 * @returns {Promise<ProcessStats[]>}
 */
export const statsFromPs = async (pids) =>
  (await askPs(pids)).map(({ pid, ppid, ctime }) => ({
    pid,
    ppid,
    identity: String(pid),
    tickCpuMs: ctime,
    reapedCpuMs: 0,
    threadCpuMs: new Map(),
  }));

/**
 * Leaves out the processes that are gone.
 * @param {number[]} pids
 */
export const readProcessStats = async (pids) => (IS_LINUX ? pids.flatMap(statsFromProc) : statsFromPs(pids));
