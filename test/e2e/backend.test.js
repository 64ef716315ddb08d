import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { processState } from '../../src/host/process-tree.js';
import { stepped, testFile } from '../support/applications.js';
import { assertFindings } from '../support/findings.js';
import { folderWith, HELD_OR_LATE, measured, needsLinux, refused } from '../support/wsbattle.js';

/** Takes its time to listen, answers only at /rpc, and notes each connection and message in a file named for its pid. */
const APP = `
import { appendFileSync } from 'node:fs';
import { WebSocketServer } from ${JSON.stringify(import.meta.resolve('ws'))};
const note = (letter) => appendFileSync('record-' + process.pid, letter);
await new Promise((resolve) => setTimeout(resolve, 300));
new WebSocketServer({ port: process.argv[2] ?? process.env.PORT, host: '127.0.0.1', path: '/rpc' }).on('connection', (socket) => {
  note('c');
  socket.on('error', () => {}).on('message', (data) => {
    note('m');
    socket.send(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(data).id, result: 'ok' }));
  });
});`;
const USERS = {
  protocol: 'json-rpc',
  amount: 10,
  workers: 1,
  users: [{ name: 'user', loop: [{ name: 'ask', request: { method: 'ask' } }] }],
};

const recordsIn = (folder) =>
  readdirSync(folder)
    .filter((name) => name.startsWith('record-'))
    .map((name) => ({ pid: Number(name.slice(7)), text: readFileSync(join(folder, name), 'utf8') }));
const countOf = (records, letter) => records.flatMap(({ text }) => [...text]).filter((own) => own === letter).length;

describe('--backend', { concurrency: 2 }, () => {
  test(
    'a test file goes through each proxy to a fresh application, which is sampled',
    needsLinux('nginx'),
    async (t) => {
      const keys = { ...USERS, url: 'ws://127.0.0.1:1/rpc', backend: 'node app.mjs {{port}}', messages: 3 };
      const file = testFile(t, keys, { 'app.mjs': APP });
      const { result } = await stepped(0, 'battle', file, '--proxies control,nginx');
      assertFindings(result, { has: 'backend-uncounted' });
      const records = recordsIn(dirname(file[0]));
      assert.deepEqual(
        records.map((record) => [countOf([record], 'c'), countOf([record], 'm'), processState(record.pid)]),
        [
          [10, 30, undefined],
          [10, 30, undefined],
        ],
      );
      for (const { steps, backend } of result.trials)
        assert.ok(steps.ask.count === 30 && backend.cpuMs > 0 && backend.peakMemoryBytes > 1e7);
    },
  );

  test('it is started once for each backend, and one can be killed', needsLinux('nginx'), async (t) => {
    const cwd = folderWith(t, { 'app.mjs': APP });
    const file = testFile(t, {
      ...USERS,
      interval: '100ms',
      duration: '1500ms',
      reconnect: '100ms',
      at: '300ms:kill-backend',
    });
    const flags = ['--backend', 'MODE=test node app.mjs', '--path', '/rpc', '--backends', '2', '--proxies', 'nginx'];
    const { trial } = await stepped(HELD_OR_LATE, 'battle', file, flags, { cwd });
    assert.deepEqual(
      recordsIn(cwd)
        .map((record) => countOf([record], 'c'))
        .sort(),
      [10, 5],
    );
    assert.deepEqual([trial.events[0].dropped, trial.connections.reconnected], [5, 5]);
  });

  test('one that does not start is no fault of the proxy, and its log is shown', async () => {
    const { trial } = await measured(3, 'battle --proxies http-proxy -A 1', ['--backend', 'node no-such-app.js']);
    assertFindings(trial, { has: 'backend-did-not-start', lacks: 'proxy-did-not-start' });
    assert.match(trial.findings[0].message, /The backend node exited with code 1. Its log ends/);
  });

  test('a command that cannot be run is refused', async () => {
    await refused(/--backend: there is no \{\{prot\}\}/, 'battle', ['--backend', 'node app.js {{prot}}']);
    await refused(/not run by a shell/, 'battle', ['--backend', 'cd app && npm start']);
  });
});
