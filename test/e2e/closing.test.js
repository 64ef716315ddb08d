import assert from 'node:assert/strict';
import { test } from 'node:test';
import { echoBack, rawServer, upgradeResponse, wsServer } from '../support/servers.js';
import { measured, wsbattle } from '../support/wsbattle.js';

test('a Close after reply 2 of 10 is answered, and is one dropped connection with its code', async (t) => {
  let answeredWith;
  const { url } = await wsServer(t, {
    onConnection: (socket) => socket.on('close', (code) => (answeredWith = code)),
    onMessage(socket, data, binary, nth) {
      if (nth <= 2) echoBack(socket, data, binary);
      if (nth === 2) socket.close(4001, 'enough');
    },
  });
  const { trial } = await measured(1, '-A 1 -M 10', url);
  assert.deepEqual(
    [trial.errors, trial.connections.dropped, trial.messages.answered, answeredWith],
    [{ 'closed-4001': 1 }, 1, 2, 4001],
  );
  assert.match(trial.errorDetails['closed-4001'], /enough/);
});

test('a Close right after the last reply is no drop, but a reset before it is', async (t) => {
  const polite = await wsServer(t, { onMessage: (socket, data) => echoBack(socket, data, false) ?? socket.close() });
  await measured(0, '-A 20', polite.url);
  const { trial } = await measured(1, '-A 5', (await wsServer(t, { onMessage: (socket) => socket.terminate() })).url);
  assert.deepEqual([trial.connections.dropped, trial.messages.lost], [5, 5]);
});

test('a Close that is never answered is waited for no longer than the timeout', async (t) => {
  const url = await rawServer(t, (socket, request) => socket.write(upgradeResponse(request)));
  const { trial } = await measured(0, '-A 2 -M 0 --timeout 1s', url);
  assert.deepEqual(trial.errors, { 'close-timeout': 2 });
});

test('pings during a hold get pongs with the same payload, and are no replies', async (t) => {
  const pongs = [];
  const { url } = await wsServer(t, {
    onConnection: (socket) =>
      socket.on('pong', (data) => pongs.push(String(data)) < 3 && socket.ping(`n${pongs.length}`)).ping('n0'),
  });
  const { trial } = await measured(0, '-A 1 --hold 1s', url);
  assert.deepEqual([pongs, trial.messages.answered, trial.messages.unsolicited], [['n0', 'n1', 'n2'], 1, 0]);
});

test('a close before any reply reads "no samples", and is null in JSON', async (t) => {
  const { url } = await wsServer(t, { onConnection: (socket) => socket.close(1011), onMessage() {} });
  assert.equal((await measured(1, '-A 2', url)).trial.rtt, null);
  const { stdout } = await wsbattle('-A 2', url);
  assert.match(stdout, /no samples/);
  assert.doesNotMatch(stdout, /NaN|undefined|Infinity/);
});
