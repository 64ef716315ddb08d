import assert from 'node:assert/strict';
import { readdirSync, readlinkSync } from 'node:fs';
import { readProc } from '../../src/host/proc.js';
import { processState, processTree } from '../../src/host/process-tree.js';
import { until } from './wsbattle.js';

export const commandOf = (pid) => readProc(`${pid}/cmdline`)?.replaceAll('\0', ' ') ?? '';

/** The descendants of a process whose command line matches. */
export const descendants = async (pid, pattern) =>
  (await processTree([pid])).filter((other) => other !== pid && pattern.test(commandOf(other)));

const [ESTABLISHED, LISTENING] = ['01', '0A'];

/** The state of each IPv4 socket of a process. */
function socketStates(pid) {
  try {
    const links = new Set(readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`)));
    const rows = readProc(`${pid}/net/tcp`)
      .split('\n')
      .map((line) => line.trim().split(/\s+/));
    return rows.filter((row) => links.has(`socket:[${row[9]}]`)).map((row) => row[3]);
  } catch {
    return [];
  }
}

/** Waits until a worker of this run has connections to its target, and returns all the run's processes. */
export async function midTrial({ child }, socketCount = 10) {
  await until(async () => {
    const [worker] = await descendants(child.pid, /load\/worker\.js/);
    const states = socketStates(worker);
    // A worker listens only while it rehearses against itself.
    return !states.includes(LISTENING) && states.filter((state) => state === ESTABLISHED).length >= socketCount;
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
