import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertFindings } from '../support/findings.js';
import { wsServer } from '../support/servers.js';
import { assertWithin, folderWith, HELD_OR_LATE, measured } from '../support/wsbattle.js';

const say = (socket, value, delayMs = 0) => setTimeout(() => socket.send(JSON.stringify(value)), delayMs);

test('pushes from a server that never answers give no round trips', async (t) => {
  const onConnection = (socket) => {
    const timer = setInterval(() => socket.send('price'), 40);
    socket.on('close', () => clearInterval(timer));
  };
  const { trial } = await measured(
    3,
    '-A 3 -M 5 --message buy --timeout 1s',
    (await wsServer(t, { onConnection, onMessage() {} })).url,
  );
  assertFindings(trial, { has: 'unpaired-replies' });
  assert.deepEqual([trial.rtt, trial.strayExample], [null, 'price']);
});

test('a late greeting is not timed as the reply', async (t) => {
  const { url } = await wsServer(t, {
    onConnection: (socket) => say(socket, 'hello', 150),
    onMessage: (socket) => say(socket, 'sold', 600),
  });
  const { trial } = await measured(3, '-A 3 --message buy --timeout 1s', url);
  assertFindings(trial, { has: 'unpaired-replies' });
  assert.equal(trial.rtt, null);
  assertWithin((await measured(0, '-A 3 --message buy --expect sold', url)).trial.rtt.minMs, 595, 1e4);
});

test('replies with an error fail the run and are not timed, unless --expect asks for them', async (t) => {
  const { url } = await wsServer(t, { onMessage: (socket) => say(socket, { id: 7, error: { reason: 'denied' } }) });
  const flags = '-A 2 -M 2 --message {"id":7}';
  const { trial } = await measured(1, flags, url);
  assert.deepEqual([trial.messages.lost, trial.rtt], [4, null]);
  assert.equal((await measured(0, flags, '--expect denied', url)).trial.rtt.count, 4);
});

test("a cell is escaped in a JSON message and in --expect, which then picks each user's own line", async (t) => {
  const names = ['a.c', 'abc', 'say "hi"', 'DOM\\ann', '(x+'];
  const cwd = folderWith(t, {
    'users.csv': `name\n${names.map((name) => `"${name.replaceAll('"', '""')}"\n`).join('')}`,
  });
  const [sockets, heard] = [[], []];
  const { url } = await wsServer(t, {
    onConnection: (socket) => sockets.push(socket),
    onMessage(sender, data) {
      heard.push(JSON.parse(data).name);
      for (const socket of sockets) say(socket, { from: heard.at(-1) }, socket === sender ? 150 : 0);
    },
  });
  const flags = '-A 5 -M 1 --rate 100 --data users.csv --message {"name":"{{name}}"} --expect "from":"{{name}}"';
  const { trial } = await measured(HELD_OR_LATE, flags, url, { cwd });
  assert.deepEqual([heard.sort(), trial.rtt.count], [names.toSorted(), 5]);
  assertWithin(trial.rtt.minMs, 145, 1e4);
});

test("the shortest numbered message of another worker's connection is no echo", async (t) => {
  const sockets = [];
  const { url } = await wsServer(t, {
    onConnection: (socket) => sockets.push(socket),
    onMessage: (sender, data) =>
      sockets.map((socket) => setTimeout(() => socket.send(String(data)), socket === sender ? 150 : 0)),
  });
  const { trial } = await measured(HELD_OR_LATE, '-A 3 -W 3 -B 8 -M 6 --interval 30ms', url);
  assert.deepEqual([trial.rtt.count, trial.rtt.minMs > 145], [18, true]);
});

test('each first message waits for the acknowledgement of the one before it', async (t) => {
  const story = [];
  const onMessage = (socket, data) => {
    story.push(String(data));
    setTimeout(() => story.push('ack') && socket.send('ack'), 80);
  };
  const flags = '-A 1 --first-message hello --first-message login --first-message join --message work';
  const { trial } = await measured(0, flags, (await wsServer(t, { onMessage })).url);
  assert.equal(story.join(' '), 'hello ack login ack join ack work ack');
  assert.deepEqual([trial.rtt.count, trial.rtt.minMs > 75], [1, true]);
  assertFindings(trial, { lacks: 'first-message-unanswered' });
});

test('--expect holds a listener to the answer that its first message gets', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data) => say(socket, String(data) === 'lobby' ? 'joined' : 'full'),
  });
  const flags = '-A 2 -M 0 --hold 200ms --timeout 1s --expect joined --first-message';
  await measured(0, flags, 'lobby', url);
  await measured(1, flags, 'vault', url);
});

test('one id on several messages in flight gives no times, since the server may answer them in any order', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, _data, _binary, nth) => setTimeout(() => socket.send('{"id":1,"result":1}'), nth % 2 ? 200 : 1),
  });
  const load = ['-A 1 -M 6 --message {"id":1}', url];
  const { trial } = await measured(0, '--pipeline 2', ...load);
  assertFindings(trial, { has: 'repeated-id' });
  assert.deepEqual([trial.messages.answered, trial.rtt], [6, null]);
  assert.ok((await measured(0, ...load)).trial.rtt.maxMs > 190);
});
