import { existsSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { IS_LINUX, readProc, statFields, threadFolders } from './proc.js';

/** @typedef {{ pid: number, ppid?: number }} Member */

/** Reading this is a hundred times cheaper than running `ps`, but only some Linux kernels have it. */
const KERNEL_LISTS_CHILDREN = existsSync(`/proc/self/task/${process.pid}/children`);

/**
 * @param {number} pid
 * @param {number} [ppid]
 * @returns {Member[]}
 */
function listedTree(pid, ppid) {
  const threads = threadFolders(pid);
  if (threads.length === 0) return [];
  const children = threads.flatMap((thread) => readProc(`${thread}/children`)?.match(/\d+/g) ?? []);
  return [{ pid, ppid }, ...children.flatMap((child) => listedTree(Number(child), pid))];
}

/**
 * @param {number} pid
 * @returns {Promise<Member[]>}
 */
async function membersOf(pid) {
  if (KERNEL_LISTS_CHILDREN) return listedTree(pid);
  const { default: pidtree } = await import('pidtree');
  return pidtree(pid, { root: true, advanced: true }).catch(() => []);
}

/**
 * The processes and all their descendants, each once, parents first.
 * @param {number[]} roots
 */
export async function processTree(roots) {
  const members = (await Promise.all(roots.map(membersOf))).flat();
  return [...new Set(members.map(({ pid }) => pid))];
}

/**
 * How many processes of a tree have no child: a master's workers, or 1 for a lone process.
 * @param {number} pid
 */
export async function countLeaves(pid) {
  const members = (await membersOf(pid)).filter((member) => !hasEnded(member.pid));
  const parents = new Set(members.map(({ ppid }) => ppid));
  return members.filter((member) => !parents.has(member.pid)).length;
}

/**
 * The kernel's letter for a process: T is stopped, Z has ended. Undefined outside Linux.
 * @param {number} pid
 */
export const processState = (pid) => statFields(pid).at(0);

/**
 * Whether a process is known to be gone, which it never is outside Linux.
 * @param {number} pid
 */
export const hasEnded = (pid) => IS_LINUX && (processState(pid) ?? 'Z') === 'Z';

/**
 * Whether any thread of a process is running, or waits for a CPU or a disk. False outside Linux.
 * @param {number} pid
 */
export const hasWork = (pid) => threadFolders(pid).some((thread) => ['R', 'D'].includes(statFields(thread)[0]));

/**
 * The processes that work in a folder, as a daemon does that was started there. None outside Linux.
 * @param {string} folder
 */
export function processesIn(folder) {
  const realFolder = realpathSync(folder);
  return (IS_LINUX ? readdirSync('/proc') : []).map(Number).filter((pid) => {
    try {
      return pid > 0 && readlinkSync(`/proc/${pid}/cwd`) === realFolder;
    } catch {
      return false;
    }
  });
}
