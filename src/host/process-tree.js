import { existsSync, readdirSync } from 'node:fs';
import pidtree from 'pidtree';
import { readProc } from './proc.js';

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

/** The kernel's letter for a process: T is stopped, Z has ended. Undefined outside Linux. @param {number} pid */
export const processState = (pid) => /.*\) (\S)/s.exec(readProc(`${pid}/stat`) ?? '')?.[1];

/** Memory with shared pages divided among their users. Undefined outside Linux or without permission. @param {number} pid */
export function proportionalMemoryBytes(pid) {
  const kibibytes = /^Pss:\s+(\d+)/m.exec(readProc(`${pid}/smaps_rollup`) ?? '')?.[1];
  return kibibytes === undefined ? undefined : Number(kibibytes) * 1024;
}
