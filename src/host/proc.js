import { readFileSync } from 'node:fs';

export const IS_LINUX = process.platform === 'linux';

/**
 * A file under Linux's /proc, or undefined where it is not to be had: another system, or a process that is gone.
 * @param {string} path
 */
export function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return undefined;
  }
}
