import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { askFileLimit, openFileLimit } from '../../src/host/limits.js';
import { needsNamespaces, networkNamespace } from '../support/namespaces.js';
import { echoCommand, rawServer, upgradeResponse, wsServer } from '../support/servers.js';
import { findingCodes, folderWith, HELD_OR_LATE, measured, skipIf, wsbattle } from '../support/wsbattle.js';

test('server and report both see a peak of 200 held connections', async (t) => {
  const server = await wsServer(t);
  const { trial } = await measured(0, '-A 200 -C 10 -W 3 --hold 100ms', server.url);
  assert.deepEqual([server.peak, trial.connections.peak], [200, 200]);
});

test('a low open-file limit adds workers where that is enough, and is named before the run where it is not', async (t) => {
  const server = await wsServer(t);
  const { code, stderr } = await wsbattle('-A 100000 --hold 1s', server.url, { shell: 'ulimit -n 256' });
  assert.deepEqual([code, server.connections], [3, 0]);
  assert.match(stderr, /limit of 256.*ulimit -n/);
  const { trial } = await measured(0, '-A 700 -W 1 --hold 0', server.url, { shell: 'ulimit -n 256' });
  assert.deepEqual([server.peak, trial.workers.length], [700, 4]);
  assert.ok(!findingCodes(trial).includes('local-limit'));
});

test('a limit too low for its own code is named in one line', async () => {
  const { code, stderr } = await wsbattle('ws://127.0.0.1:1', { shell: 'ulimit -n 32' });
  assert.equal(code, 3);
  assert.match(stderr, /^wsbattle: .*ulimit -n.*\n$/);
});

test('a Node that is too old is named before any load', async (t) => {
  const server = await wsServer(t);
  const folder = folderWith(t, { 'old.cjs': "Object.defineProperty(process.versions, 'node', { value: '24.9.0' });" });
  const { code, stderr } = await wsbattle(server.url, { env: { NODE_OPTIONS: `--require "${folder}/old.cjs"` } });
  assert.deepEqual([code, server.connections], [3, 0]);
  assert.match(stderr, /Node 24\.9\.0; install Node 26/);
});

test('too few ports are named before the run', async (t) => {
  const server = await wsServer(t);
  const { code, stderr } = await wsbattle('-A 70000 --hold 1s --local-address 127.0.0.1', server.url);
  assert.deepEqual([code, server.connections], [3, 0]);
  assert.match(stderr, /ephemeral ports.*--local-address/);
});

test(
  'a chain of proxies holds more connections than one hop has ports',
  needsNamespaces('hitch', 'haproxy'),
  async (t) => {
    const namespace = await networkNamespace(t);
    namespace.run(['sh', '-c', 'echo 40000 40399 > /proc/sys/net/ipv4/ip_local_port_range']);
    const { trial } = await measured(0, 'battle --proxies haproxy-hitch --tls --tls-key ecdsa -A 500 --hold 0', {
      shell: namespace.shell,
    });
    assert.deepEqual([trial.connections.peak, trial.served.connections], [500, 500]);
  },
);

test("outside Linux, the open-file limit is the lesser of the shell's and the kernel's", (t) => {
  const folder = folderWith(t, { sysctl: '#!/bin/sh\n[ "$2" = kern.maxfilesperproc ] && echo 77' });
  assert.equal(askFileLimit() > 77, true);
  chmodSync(join(folder, 'sysctl'), 0o755);
  const { PATH } = process.env;
  t.after(() => Object.assign(process.env, { PATH }));
  process.env.PATH = `${folder}:${PATH}`;
  assert.equal(askFileLimit(), 77);
});

test('a server that falls silent is not tried for ever, even while other connections are held', async (t) => {
  const url = await rawServer(t, (socket, request, nth) => nth < 3 && socket.write(upgradeResponse(request)));
  const { trial } = await measured(1, '-A 1000 -C 1 -M 0 --timeout 1s --hold 0', url);
  assert.deepEqual(
    [trial.connections.opened, trial.connections.failed < 30, findingCodes(trial).includes('gave-up')],
    [3, true, true],
  );
});

const roomy = skipIf(
  (process.platform !== 'linux' || openFileLimit() < 10_000) && 'it needs Linux and 10,000 open files',
);

test('50,000 connections are held at once, with no tuning flags', roomy, async (t) => {
  const echo = await echoCommand(t);
  const { trial } = await measured(HELD_OR_LATE, '-A 50000 --hold 500ms --timeout 90s', echo.url);
  assert.deepEqual([trial.connections.peak, trial.errors], [50_000, {}]);
  assert.equal((await echo.stop()).messages, 50_000);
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
