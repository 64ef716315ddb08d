import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { readProc } from '../../src/host/proc.js';
import { processState, processTree } from '../../src/host/process-tree.js';
import { until } from './wsbattle.js';

export const commandOf = (pid) => readProc(`${pid}/cmdline`)?.replaceAll('\0', ' ') ?? '';

/** The descendants of a process whose command line matches. */
export const descendants = async (pid, pattern) =>
  (await processTree([pid])).filter((other) => other !== pid && pattern.test(commandOf(other)));

/** Waits until a worker of this run has connections open, and returns all its processes. */
export async function midTrial({ child }, socketCount = 10) {
  await until(async () => {
    const [worker] = await descendants(child.pid, /load\/worker\.js/);
    try {
      return readdirSync(`/proc/${worker}/fd`).length >= 18 + socketCount;
    } catch {
      return false;
    }
  });
  return processTree([child.pid]);
}

/** Insists that within five seconds none of these processes is left, and the folder is empty. */
export async function assertNothingLeft(pids, folder) {
  const leftOver = () => [
    ...pids.filter((pid) => !['Z', undefined].includes(processState(pid))).map(commandOf),
    ...readdirSync(folder),
  ];
  await until(() => leftOver().length === 0, 5000).catch(() => assert.deepEqual(leftOver(), []));
}
