import assert from 'node:assert/strict';
import { test } from 'node:test';
import { echoBack, wsServer } from '../support/servers.js';
import { FAILED_OR_LATE, findingCodes, HELD_OR_LATE, measured, wsbattle } from '../support/wsbattle.js';

const DELAY_MS = 60;
const later = (act) => setTimeout(act, DELAY_MS);

/** Anything that passed for a reply before the real one would be quicker than the server's delay. */
function assertUnspoiled({ rtt, messages }, count, unsolicited) {
  assert.deepEqual([rtt.count, messages.unsolicited], [count, unsolicited]);
  assert.ok(rtt.minMs > DELAY_MS - 5, `the quickest took ${rtt.minMs} ms`);
}

for (const deflate of ['', '--deflate']) {
  test(`fragments, pings, greetings and pushes spoil no echo ${deflate}`, async (t) => {
    const { url } = await wsServer(t, {
      perMessageDeflate: { threshold: 0 },
      onConnection: (socket) => socket.send('welcome'),
      onMessage(socket, data) {
        socket.send('push');
        later(() => {
          socket.send(data.subarray(0, 100), { binary: false, fin: false });
          socket.ping();
          socket.send(data.subarray(100), { binary: false });
        });
      },
    });
    const { trial } = await measured(0, '-A 4 -M 3', deflate, url);
    assertUnspoiled(trial, 12, 16);
    assert.equal(Boolean(trial.negotiated.extensions), Boolean(deflate));
  });
}

test('a greeting and a late acknowledgement do not pass for replies to --message', async (t) => {
  const { url } = await wsServer(t, {
    onConnection: (socket) => socket.send('welcome'),
    onMessage: (socket, data) =>
      String(data) === 'login' ? setTimeout(() => socket.send('ack'), 20) : later(() => socket.send('done')),
  });
  const { trial } = await measured(0, '-A 4 -M 3 --first-message login --message work', url);
  assertUnspoiled(trial, 12, 8);
  assert.ok(!findingCodes(trial).includes('ambiguous-replies'));
});

test('a first message that is never acknowledged holds nothing up for long', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, _data, _binary, nth) => nth > 1 && later(() => socket.send('done')),
  });
  assertUnspoiled((await measured(0, '-A 2 -M 2 --first-message login --message work', url)).trial, 4, 0);
});

test('--expect picks the reply from among pushes, and without it the doubt is a finding', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket) => socket.send('{"type":"tick"}') ?? later(() => socket.send('{"type":"done"}')),
  });
  assertUnspoiled((await measured(0, '-A 2 -M 3 --message work --expect "done"', url)).trial, 6, 6);
  const unpaired = await measured(3, '-A 2 -M 3 --message work --hold 300ms', url);
  assert.deepEqual([findingCodes(unpaired.trial).includes('unpaired-replies'), unpaired.trial.rtt], [true, null]);
  assert.match(unpaired.trial.findings.at(-1).message, /"type".*--expect/);
  const { trial } = await measured(0, '-A 2 -M 3 --message work --hold 300ms --reply any', url);
  assert.ok(findingCodes(trial).includes('ambiguous-replies'));
});

for (const pace of ['--pipeline 1', '--pipeline 4', '--interval 300ms']) {
  test(`a skipped echo is one lost message and shifts nothing, with ${pace}`, async (t) => {
    const { url } = await wsServer(t, {
      onMessage: (socket, data, binary, nth) => nth !== 2 && echoBack(socket, data, binary),
    });
    const { trial } = await measured(FAILED_OR_LATE, '-A 1 -M 8 --timeout 1s', pace, url);
    assert.deepEqual([trial.messages.answered, trial.messages.lost], [7, 1]);
    assert.ok(trial.rtt.p50Ms < 250);
  });
}

test('echoes out of order are each paired with their own message', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary, nth) => setTimeout(() => echoBack(socket, data, binary), nth === 1 ? 900 : 0),
  });
  const { trial } = await measured(HELD_OR_LATE, '-A 1 -M 5 --interval 100ms', url);
  assert.deepEqual([trial.rtt.count, trial.rtt.maxMs > 890, trial.rtt.p50Ms < 95], [5, true, true]);
});

test('an echo that comes after its timeout answers no later message', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary, nth) => setTimeout(() => echoBack(socket, data, binary), nth === 1 ? 1400 : 600),
  });
  const { trial } = await measured(1, '-A 1 -M 2 --timeout 1s', url);
  assert.deepEqual([trial.messages.lost, trial.messages.unsolicited, trial.rtt.minMs > 590], [1, 1, true]);
});

test('text that comes back in a binary frame is still an echo', async (t) => {
  const { url } = await wsServer(t, { onMessage: (socket, data) => socket.send(data) });
  assert.equal((await measured(0, '-A 2 -M 3', url)).trial.rtt.count, 6);
});

test('--reply none sends everything, and times nothing', async (t) => {
  const server = await wsServer(t, { onMessage() {} });
  const { trial } = await measured(0, '-A 3 -M 200 -B 32KiB --reply none', server.url);
  assert.deepEqual([server.messages, trial.messages.sent, trial.messages.lost, trial.rtt], [600, 600, 0, null]);
});

test('placeholders are filled in messages, for each connection', async (t) => {
  const texts = [];
  const { url } = await wsServer(t, { onMessage: (socket, data) => texts.push(String(data)) && socket.send('ok') });
  await measured(0, '-A 2 -W 2 --first-message in:{{id}} --message hi:{{id}}', url);
  assert.deepEqual(texts.sort(), ['hi:0', 'hi:1', 'in:0', 'in:1']);
});

for (const flags of ['--rate 50 --duration 1s', '-M 3 --pipeline 2', '-M 3 --deflate']) {
  test(`a broadcast of another connection's message is no echo, with ${flags}`, async (t) => {
    const sockets = [];
    const { url } = await wsServer(t, {
      perMessageDeflate: { threshold: 0 },
      onConnection: (socket) => sockets.push(socket),
      onMessage(sender, data) {
        for (const socket of sockets) if (socket !== sender) echoBack(socket, data, false);
        later(() => echoBack(sender, data, false));
      },
    });
    const { trial } = await measured(HELD_OR_LATE, '-A 10 -W 1', flags, url);
    assert.ok(
      trial.messages.unsolicited > 0 && trial.rtt.minMs > DELAY_MS - 5,
      `the quickest took ${trial.rtt.minMs} ms`,
    );
  });
}

test('messages that wait for a slow reader keep their own stamps', async (t) => {
  const { url } = await wsServer(t, {
    onConnection: (socket) => socket.pause() ?? setTimeout(() => socket.resume(), 500),
  });
  const { trial } = await measured(HELD_OR_LATE, '-A 3 -W 1 -B 100KiB --rate 1000 -M 150 --timeout 10s', url);
  assert.deepEqual([trial.rtt.count, trial.messages.unsolicited], [450, 0]);
});

test('a long stretch of skipped echoes shifts nothing, and where messages look alike the doubt is a finding', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary, nth) => (nth < 5 || nth > 54) && echoBack(socket, data, binary),
  });
  const flags = '-A 1 --rate 100 --duration 1s --timeout 2s';
  const { trial } = await measured(FAILED_OR_LATE, flags, '-B 64KiB', url);
  assert.deepEqual(
    [trial.messages.lost, trial.rtt.p50Ms < 400, findingCodes(trial).includes('replies-may-be-shifted')],
    [50, true, false],
  );
  const alike = await measured(FAILED_OR_LATE, flags, '--message hi --reply echo', url);
  assert.ok(findingCodes(alike.trial).includes('replies-may-be-shifted'));
});

test('connections that are given up count against errors.rate', async (t) => {
  const { url } = await wsServer(t, { onMessage: (socket, _data, _binary, nth) => nth !== 300 && socket.send('ok') });
  const { trial } = await measured(1, '-A 2 -M 1000 --message hi --timeout 1s --threshold errors.rate<1%', url);
  assert.deepEqual([trial.connections.abandoned, trial.messages.lost], [2, 2]);
});

test('a login that is refused fails a run that only listens', async (t) => {
  const { url } = await wsServer(t, { onMessage: (socket) => socket.close(1008) });
  assert.deepEqual((await measured(1, '-A 3 -M 0 --first-message bad', url)).trial.errors, { 'closed-1008': 3 });
});

test('a server that upgrades and never replies loses the messages, in bounded time', async (t) => {
  const server = await wsServer(t, { onMessage() {} });
  const { trial } = await measured(1, '-A 3 -M 1000 --timeout 1s', server.url);
  assert.deepEqual(trial.errors, { 'reply-timeout': server.messages });
  assert.deepEqual([trial.messages.lost, trial.rtt, trial.connections.dropped], [6, null, 0]);
});

test('a reply that is no echo fails, and the message names --reply any', async (t) => {
  const { url } = await wsServer(t, { onMessage: (socket, data) => socket.send(`${data.subarray(0, -1)}!`) });
  const { code, stdout } = await wsbattle('-A 2 --timeout 1s', url);
  assert.equal(code, 1);
  assert.match(stdout, /not-an-echo[\s\S]*--reply\s+any/);
  await measured(0, '-A 2 --reply any', url);
});

test('pushes after a subscription are counted, and invent no latency', async (t) => {
  let pushCount = 0;
  const onMessage = (socket) => {
    const timer = setInterval(() => socket.readyState === socket.OPEN && ++pushCount && socket.send('tick'), 100);
    socket.on('close', () => clearInterval(timer));
  };
  const { trial } = await measured(
    0,
    '-A 3 --first-message subscribe -M 0 --hold 1s',
    (await wsServer(t, { onMessage })).url,
  );
  assert.ok(pushCount > 0);
  assert.deepEqual([trial.messages.unsolicited, trial.messages.sent, trial.rtt], [pushCount, 0, null]);
});
