import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Child, callsTo } from '../../../src/host/child.js';
import { processTree } from '../../../src/host/process-tree.js';
import { makeTls } from '../../../src/rig/certificate.js';
import { needsLinux, ROOT, until } from '../../support/wsbattle.js';
import { echoed, listen } from './support.js';

const { cert, key } = await makeTls({ key: 'ecdsa', version: '1.3' });
const PLAIN = { host: '127.0.0.1', port: 0, tls: null };
const SECURE = { ...PLAIN, tls: { cert, key } };
const NOTHING = { connections: 0, messages: 0, bytes: 0, closes: 0 };

function startBackend(t) {
  const stdio = ['ignore', 'pipe', 'pipe', 'ipc'];
  const child = new Child([process.execPath, join(ROOT, 'src/echo/backend.js')], { stdio });
  t.after(() => child.kill());
  return { pid: child.pid, backend: callsTo(child, { name: 'The backend', patienceMs: 30_000 }) };
}

for (const processes of [1, 2]) {
  test(`with ${processes} serving, each listener has its own TLS and counts, which no rehearsal touches`, async (t) => {
    const { backend, pid } = startBackend(t);
    const ports = await backend.listen([PLAIN, SECURE, PLAIN], processes);
    const rehearsed = await backend.rehearse({ messages: 9, connections: 9, payloadBytes: 10 });
    assert.equal(rehearsed.connections, 9 * processes);
    assert.equal(rehearsed.bytes, 10 * rehearsed.messages);
    for (let i = 0; i < 4; i++) assert.deepEqual(await echoed(`ws://127.0.0.1:${ports[0]}`, ['a', 'bc']), ['a', 'bc']);
    assert.deepEqual(await echoed(`wss://127.0.0.1:${ports[1]}`, ['safe']), ['safe']);
    assert.deepEqual(await backend.served(), [
      { connections: 4, messages: 8, bytes: 12, closes: 4 },
      { connections: 1, messages: 1, bytes: 4, closes: 1 },
      NOTHING,
    ]);
    assert.equal((await processTree([pid])).length, processes === 1 ? 1 : 1 + processes);
  });

  test(`with ${processes} serving, the port that is taken is named`, async (t) => {
    const { port } = await listen(t);
    await assert.rejects(startBackend(t).backend.listen([PLAIN, { ...PLAIN, port }], processes), {
      message: `cannot listen on 127.0.0.1 port ${port}: the port is in use`,
    });
  });
}

test('an endless rehearsal stops by itself, and leaves no socket', { ...needsLinux(), timeout: 60_000 }, async (t) => {
  const { backend, pid } = startBackend(t);
  await backend.listen([PLAIN], 1);
  const openFiles = () => readdirSync(`/proc/${pid}/fd`).length;
  const before = openFiles();
  for (const payloadBytes of [0, 2 ** 26]) await backend.rehearse({ messages: 1e12, connections: 1e9, payloadBytes });
  await until(() => openFiles() === before);
});
