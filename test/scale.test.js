import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sumOf } from '../src/base/numbers.js';
import { openFileLimit } from '../src/host/limits.js';
import { readProc } from '../src/host/proc.js';
import { processTree } from '../src/host/process-tree.js';
import { echoCommand } from './support/servers.js';
import { measured, needsLinux, refused, skipIf, wsbattle } from './support/wsbattle.js';

const roomy = skipIf(
  (process.platform !== 'linux' || openFileLimit() < 10_000) && 'it needs Linux and 10,000 open files',
);

test('50,000 connections are held at once, with no tuning flags', roomy, async (t) => {
  const echo = await echoCommand(t);
  const { trial } = await measured([0, 3], '-A 50000 --hold 500ms --timeout 90s', echo.url);
  assert.deepEqual([trial.connections.peak, trial.errors], [50_000, {}]);
  assert.equal((await echo.stop()).messages, 50_000);
});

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

test('doctor names the limits, their remedies and the proxies', async () => {
  const { code, stdout } = await wsbattle('doctor', { shell: 'ulimit -n 512' });
  assert.equal(code, 0);
  for (const pattern of [
    /Open files per process +512 +ulimit -n/,
    /ip_local_port_range/,
    /http-proxy +\d/,
    /can hold about [\d,]+ connections/,
  ])
    assert.match(stdout, pattern);
});
