import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assignableCpus } from '../../src/host/placement.js';
import { processTree } from '../../src/host/process-tree.js';
import { echoCommand } from '../support/servers.js';
import { measured, needsLinux, until } from '../support/wsbattle.js';

test('wsbattle echo compresses for a run, and leaves health checks out of its counts', async (t) => {
  const echo = await echoCommand(t, '--workers 2');
  assert.equal((await fetch(`${echo.url.replace('ws', 'http')}/health`)).status, 200);
  const { trial } = await measured(0, '-A 10 -M 5 -B 2000 --deflate', echo.url);
  assert.match(trial.negotiated.extensions, /permessage-deflate/);
  assert.deepEqual(await echo.stop(), { connections: 10, messages: 50, bytes: 100_000 });
});

test('wsbattle echo adds a process when one nears its open-file limit', needsLinux('taskset'), async (t) => {
  const echo = await echoCommand(t, { shell: `ulimit -n 200; exec taskset -c ${assignableCpus()[0]} "$@"` });
  await measured(0, '-A 100 --hold 500ms', echo.url);
  await until(async () => (await processTree([echo.pid])).length === 3);
  assert.equal((await echo.stop()).connections, 100);
});
