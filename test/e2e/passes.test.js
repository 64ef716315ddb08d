import assert from 'node:assert/strict';
import { test } from 'node:test';
import { run } from '../../src/index.js';
import { battleOf, editedNginx } from '../support/battles.js';
import { assertFindings } from '../support/findings.js';
import { echoAfter, echoBack, wsServer } from '../support/servers.js';
import { FAILED_OR_LATE, folderWith, measured, needs, until, wsbattle } from '../support/wsbattle.js';

test('a server that stops taking handshakes fails, though few of those that were tried did', async (t) => {
  let count = 0;
  const { url } = await wsServer(t, { verifyClient: (_, accept) => ++count <= 500 && accept(true) });
  const { trial } = await measured(1, '-A 5000 -C 1 --timeout 1s --threshold errors.rate<10%', url);
  const { opened, failed, untried } = trial.connections;
  assert.deepEqual([opened, failed < 30, opened + failed + untried], [500, true, 5000]);
  assertFindings(trial, { has: 'gave-up' });
});

test('a server that falls silent early in a long window fails, though few messages were lost', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary, nth) => nth < 50 && echoBack(socket, data, binary),
  });
  const { trial } = await measured(
    FAILED_OR_LATE,
    '-A 3 --duration 1m --timeout 1s --threshold messages.lost<100',
    url,
  );
  assert.deepEqual([trial.connections.abandoned, trial.messages.lost], [3, 6]);
  assertFindings(trial, { has: 'connections-abandoned' });
});

test('connections that are frozen during a hold, or reset as it ends, are drops', async (t) => {
  const frozen = await wsServer(t, { onConnection: (socket) => socket.pause() });
  assert.deepEqual((await measured(1, '-A 4 -M 0 --hold 300ms --timeout 1s', frozen.url)).trial.errors, {
    unresponsive: 4,
  });
  // As a middlebox does that has forgotten an idle connection.
  const onConnection = (_, { socket }) => socket.prependOnceListener('data', () => socket.resetAndDestroy());
  const { trial } = await measured(1, '-A 4 -M 0 --hold 300ms', (await wsServer(t, { onConnection })).url);
  assert.deepEqual([trial.errors, trial.connections.dropped], [{ reset: 4 }, 4]);
});

test('messages that are refused fail a run that awaits no reply', async (t) => {
  const { url } = await wsServer(t, { maxPayload: 500, onMessage() {} });
  assert.deepEqual((await measured(1, '-A 6 -B 501 --reply none', url)).trial.errors, { 'closed-1009': 6 });
  await measured(0, '-A 6 -B 500 --reply none', url);
});

test('one slow repeat breaks a threshold on the maximum', async (t) => {
  const server = await wsServer(t, {
    onMessage: (...message) => echoAfter(server.messages === 2 ? 900 : 0)(...message),
  });
  await measured(1, '-A 1 --repeat 3 --threshold rtt.max<600ms', server.url);
});

test('new drops are a regression at any tolerance', async (t) => {
  let isFlaky = false;
  const server = await wsServer(t, {
    onMessage: (socket, ...rest) =>
      isFlaky && server.messages % 150 === 0 ? socket.close(1011) : echoBack(socket, ...rest),
  });
  const saved = async () => JSON.stringify(await run({ url: server.url, amount: 150, workers: 1, repeat: 2 }));
  const good = await saved();
  isFlaky = true;
  const cwd = folderWith(t, { good, bad: await saved() });
  assert.equal((await wsbattle('compare good bad --tolerance 900%', { cwd })).code, 1);
  assert.equal((await wsbattle('compare good good --tolerance 900%', { cwd })).code, 0);
});

test('a config that drops the Upgrade header fails', needs('nginx'), async (t) => {
  const proxies = [editedNginx(t, 'forgetful', /proxy_set_header Upgrade .*/g, '')];
  assert.equal((await battleOf(t, 1, { proxies, amount: 5 })).trial.connections.failed, 5);
});

test('a config that answers HTTP by itself does not pass', needs('nginx', 'wrk'), async (t) => {
  const proxies = [editedNginx(t, 'closed', /proxy_pass .*/g, 'return 200 closed;')];
  const { trial } = await battleOf(t, 3, { proxies, workload: 'http', amount: 2, duration: '1s' });
  assertFindings(trial, { has: 'count-mismatch' });
});

for (const [flags, expected] of [
  ['', 100],
  ['-C 0', 250],
]) {
  test(`${expected} handshakes are in flight with ${flags || 'no flag'}, each with its own key and a User-Agent`, async (t) => {
    const waiting = [];
    let isOpen = false;
    const server = await wsServer(t, { verifyClient: (_, accept) => (isOpen ? accept(true) : waiting.push(accept)) });
    const done = measured(0, '-A 250 -W 3', flags, server.url);
    await until(() => waiting.length >= expected);
    await new Promise((resolve) => setTimeout(resolve, 300));
    isOpen = true;
    for (const accept of waiting) accept(true);
    await done;
    const distinct = (name) => [...new Set(server.requests.map(({ headers }) => headers[name]))];
    assert.deepEqual([waiting.length, distinct('sec-websocket-key').length], [expected, 250]);
    assert.match(distinct('user-agent').join(), /^wsbattle\/[\d.]+$/);
  });
}
