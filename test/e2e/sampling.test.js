import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sumOf } from '../../src/base/numbers.js';
import { readProc } from '../../src/host/proc.js';
import { processTree } from '../../src/host/process-tree.js';
import { echoCommand } from '../support/servers.js';
import { measured, needsLinux, refused } from '../support/wsbattle.js';

test("--pid samples a whole process tree, within 5% of the kernel's own accounting", needsLinux(), async (t) => {
  const echo = await echoCommand(t, '-W 2');
  const kernelCpuMs = async () =>
    sumOf(
      await processTree([echo.pid]),
      (pid) => 10 * sumOf(readProc(`${pid}/stat`).split(') ')[1].split(' ').slice(11, 13), Number),
    );
  const beforeMs = await kernelCpuMs();
  const { trial } = await measured(0, `-A 50 -M 4000 --pid ${echo.pid}`, echo.url);
  const usedMs = (await kernelCpuMs()) - beforeMs;
  assert.ok(Math.abs(trial.proxy.cpuMs / usedMs - 1) < 0.05, `${trial.proxy.cpuMs} ms against ${usedMs} ms`);
  assert.deepEqual([trial.proxy.processes, trial.proxy.memoryKind], [3, 'pss']);
  assert.ok(trial.proxy.peakMemoryBytes > 1e7 && trial.proxy.cpuPercent.count > 0 && trial.proxy.memoryKiB.hdr);
  await echo.stop();
  await refused(/no process/, `--pid ${echo.pid}`, echo.url);
});
