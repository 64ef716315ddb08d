import { readdirSync, readFileSync } from 'node:fs';

export const IS_LINUX = process.platform === 'linux';

/**
 * A file of the kernel's, or undefined where it is not to be had: another system, or a process that is gone.
 * @param {string} path
 */
export function readKernelFile(path) {
  try {
    return readFileSync(path, 'latin1');
  } catch {
    return undefined;
  }
}

/** @param {string} path Under /proc. */
export const readProc = (path) => readKernelFile(`/proc/${path}`);

/**
 * The folders of a process's threads, as `readProc` takes them. None where it is gone.
 * @param {number} pid
 */
export function threadFolders(pid) {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`);
  } catch {
    return [];
  }
}

/**
 * The fields of a `stat` file from the third on, which follow a name that may hold anything.
 * @param {number | string} folder A pid, or a thread's folder.
 */
export const statFields = (folder) => /.*\) (.*)/s.exec(readProc(`${folder}/stat`) ?? '')?.[1].split(' ') ?? [];
