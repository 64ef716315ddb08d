import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { privateCa } from '../support/certificates.js';
import { folderWith, measured, needs, ROOT, skipIf, until } from '../support/wsbattle.js';

async function loadInEveryWay(t, [program, ...args]) {
  const { paths } = await privateCa(t);
  for (const scheme of ['ws', 'wss']) {
    const server = spawn(program, [...args, ...(scheme === 'wss' ? [paths.cert, paths.key] : [])], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    t.after(() => server.kill());
    const lines = [];
    createInterface({ input: server.stdout }).on('line', (line) => lines.push(line));
    const port = await until(() => lines.shift());
    for (const deflate of ['', '--deflate']) {
      const { trial } = await measured(
        0,
        '-A 10 -M 10 --pipeline 3 -B 20kB',
        deflate,
        scheme === 'wss' ? ['--ca', paths.ca] : [],
        `${scheme}://localhost:${port}`,
      );
      assert.deepEqual(
        [trial.rtt.count, trial.errors, Boolean(trial.negotiated.extensions)],
        [100, {}, Boolean(deflate)],
      );
      await until(() => lines.length === 100);
      lines.length = 0;
    }
  }
}

const lacksWebsockets = spawnSync('python3', ['-c', 'import websockets']).status !== 0;

test(
  "Python's websockets, with and without compression and TLS",
  skipIf(lacksWebsockets && "Python's websockets is not installed"),
  (t) => loadInEveryWay(t, ['python3', join(ROOT, 'test/servers/echo.py')]),
);

test("Go's gorilla/websocket, with and without compression and TLS", needs('go'), (t) => {
  const program = join(folderWith(t), 'echo');
  execFileSync('go', ['build', '-buildvcs=false', '-o', program], { cwd: join(ROOT, 'test/servers/go') });
  return loadInEveryWay(t, [program]);
});
