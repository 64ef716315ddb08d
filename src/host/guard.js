import { spawn } from 'node:child_process';

/**
 * Has a shell run `script` should this process end, even by SIGKILL, without calling the guard off.
 * The shell waits on a pipe that only this process holds open.
 * @param {string} script
 * @param {string} argument The script's $1.
 * @returns {() => void} Calls it off.
 */
export function guard(script, argument) {
  const shell = spawn('/bin/sh', ['-c', `read _; ${script}`, 'wsbattle-guard', argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => {}).unref();
  return () => shell.kill('SIGKILL');
}

/**
 * Has a process group killed should this process end.
 * @param {number} pid Its leader.
 */
export const guardGroup = (pid) => guard('kill -s KILL -- "-$1"', String(pid));
