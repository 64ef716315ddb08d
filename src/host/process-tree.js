import { existsSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import pidtree from 'pidtree';
import { sumOf } from '../base/numbers.js';
import { IS_LINUX, readProc } from './proc.js';

const TICK_MS = 10;
/** Reading this is a hundred times cheaper than running `ps`, but only some Linux kernels have it. */
const KERNEL_LISTS_CHILDREN = existsSync(`/proc/self/task/${process.pid}/children`);

/** @param {number} pid @returns {number[]} */
function listedTree(pid) {
  let threads;
  try {
    threads = readdirSync(`/proc/${pid}/task`);
  } catch {
    return [];
  }
  const children = threads.flatMap((thread) => readProc(`${pid}/task/${thread}/children`)?.match(/\d+/g) ?? []);
  return [pid, ...children.map(Number).flatMap(listedTree)];
}

/**
 * The processes and all their descendants, each once.
 * @param {number[]} roots
 */
export async function processTree(roots) {
  const trees = roots.map((pid) =>
    KERNEL_LISTS_CHILDREN ? listedTree(pid) : pidtree(pid, { root: true }).catch(() => []),
  );
  return [...new Set((await Promise.all(trees)).flat())];
}

/** The fields of /proc/PID/stat from the third on. @param {number} pid */
const statFields = (pid) => /.*\) (.*)/s.exec(readProc(`${pid}/stat`) ?? '')?.[1].split(' ') ?? [];

/** The kernel's letter for a process: T is stopped, Z has ended. Undefined outside Linux. @param {number} pid */
export const processState = (pid) => statFields(pid).at(0);

/** CPU time of the children that a process has waited for. 0 outside Linux. @param {number} pid */
export const reapedCpuMs = (pid) => TICK_MS * sumOf(statFields(pid).slice(13, 15), Number);

/** The processes that work in a folder, as a daemon does that was started there. None outside Linux. @param {string} folder */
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

/** Memory with shared pages divided among their users. Undefined outside Linux or without permission. @param {number} pid */
export function proportionalMemoryBytes(pid) {
  const kibibytes = /^Pss:\s+(\d+)/m.exec(readProc(`${pid}/smaps_rollup`) ?? '')?.[1];
  return kibibytes === undefined ? undefined : Number(kibibytes) * 1024;
}
