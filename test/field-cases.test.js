import assert from 'node:assert/strict';
import { test } from 'node:test';
import { privateCa } from './support/certificates.js';
import { echoBack, echoCommand, rawServer, upgradeResponse, wsServer } from './support/servers.js';
import { findingCodes, folderWith, HELD_OR_LATE, measured, refused, wsbattle } from './support/wsbattle.js';

test('a server that upgrades and never replies loses the messages, in bounded time', async (t) => {
  const server = await wsServer(t, { onMessage() {} });
  const { trial } = await measured(1, '-A 3 -M 1000 --timeout 1s', server.url);
  assert.deepEqual(trial.errors, { 'reply-timeout': server.messages });
  assert.deepEqual([trial.messages.lost, trial.rtt, trial.connections.dropped], [6, null, 0]);
});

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

test('frames are masked by default, with a mask that is not zero', async (t) => {
  let frame;
  const url = await rawServer(t, (socket, request) => {
    socket.write(upgradeResponse(request));
    socket.once('data', (data) => {
      frame = data;
      socket.end();
    });
  });
  await measured(1, '-A 1 -B 10', url);
  assert.equal(frame[1], 0x80 | 10);
  assert.notEqual(frame.readUInt32BE(2), 0);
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

test('429, 503 and silence are each counted, and each frees its -C slot', async (t) => {
  const url = await rawServer(
    t,
    (socket, _, nth) => nth % 3 < 2 && socket.end(`HTTP/1.1 ${[429, 503][nth % 3]} No\r\n\r\n`),
  );
  const { trial } = await measured(1, '-A 6 -C 1 --timeout 1s', url);
  assert.deepEqual([trial.errors, trial.handshake], [{ 'http-429': 2, 'http-503': 2, 'handshake-timeout': 2 }, null]);
});

const BAD_ANSWERS = [
  ['http-200', () => 'HTTP/1.1 200 OK\r\n\r\nhello', /web page/],
  [
    'http-301',
    () => 'HTTP/1.1 301 Moved\r\nLocation: wss://localhost/new\r\n\r\n',
    /redirects.*wss:\/\/localhost\/new/,
  ],
  ['bad-accept', () => upgradeResponse('Key: other'), /Sec-WebSocket-Accept/],
  ['bad-upgrade', (request) => upgradeResponse(request).replace('websocket', 'h2c'), /Upgrade/],
  [
    'bad-extension',
    (request) => upgradeResponse(request, 'Sec-WebSocket-Extensions: permessage-deflate\r\n'),
    /not offered/,
  ],
  ['bad-subprotocol', (request) => upgradeResponse(request, 'Sec-WebSocket-Protocol: chat\r\n'), /subprotocol/],
  ['not-http', () => 'SSH-2.0-OpenSSH\r\n', /not HTTP/],
  ['tls-expected', () => Buffer.from([0x15, 3, 3, 0, 2, 2, 70]), /wss:\/\//],
];
for (const [code, answer, hint] of BAD_ANSWERS) {
  test(`an upgrade that fails as ${code} names the likely cause`, async (t) => {
    const { trial } = await measured(1, '-A 2', await rawServer(t, (socket, request) => socket.write(answer(request))));
    assert.deepEqual(trial.errors, { [code]: 2 });
    assert.match(trial.errorDetails[code], hint);
  });
}

test('the wrong scheme, either way, names the right one', async (t) => {
  const [plain, secure] = [await wsServer(t), await wsServer(t, { tls: (await privateCa(t)).server })];
  assert.match((await wsbattle('-A 1', secure.url.replace('wss', 'ws'))).stdout, /wss:\/\//);
  assert.match((await wsbattle('-A 1', plain.url.replace('ws', 'wss'))).stdout, /use ws:\/\//);
});

test('a dead server gives a report and exit 1', async (t) => {
  const echo = await echoCommand(t);
  await echo.stop();
  assert.deepEqual((await measured(1, '-A 50', echo.url)).trial.errors, { refused: 50 });
});

test('a cookie, an Origin and a subprotocol all arrive', async (t) => {
  const server = await wsServer(t);
  await measured(0, '-A 1 --origin https://app.test --subprotocol chat', ['-H', 'Cookie: a=1; b=2'], server.url);
  const { cookie, origin, 'sec-websocket-protocol': subprotocol } = server.requests[0].headers;
  assert.deepEqual([cookie, origin, subprotocol], ['a=1; b=2', 'https://app.test', 'chat']);
});

test("a private CA's certificate is refused with a message that names --ca and -k, and both work", async (t) => {
  const { server, paths } = await privateCa(t);
  const url = `wss://localhost:${(await wsServer(t, { tls: server })).port}`;
  assert.match((await measured(1, '-A 1', url)).trial.errorDetails['tls-untrusted'], /--ca.*-k/);
  await measured(0, '-A 2', ['--ca', paths.ca], url);
  await measured(0, '-A 2 -k', url);
});

test('a reply that is no echo fails, and the message names --reply any', async (t) => {
  const { url } = await wsServer(t, { onMessage: (socket, data) => socket.send(`${data.subarray(0, -1)}!`) });
  const { code, stdout } = await wsbattle('-A 2 --timeout 1s', url);
  assert.equal(code, 1);
  assert.match(stdout, /--reply\s+any/);
  await measured(0, '-A 2 --reply any', url);
});

test('a close before any reply reads "no samples", and is null in JSON', async (t) => {
  const { url } = await wsServer(t, { onConnection: (socket) => socket.close(1011), onMessage() {} });
  assert.equal((await measured(1, '-A 2', url)).trial.rtt, null);
  const { stdout } = await wsbattle('-A 2', url);
  assert.match(stdout, /no samples/);
  assert.doesNotMatch(stdout, /NaN|undefined|Infinity/);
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

test('each row of --data is used once over several workers, and too few rows are refused', async (t) => {
  const tokens = Array.from({ length: 23 }, (_, i) => `t ${i}&é`);
  const cwd = folderWith(t, { 'users.csv': `token\n${tokens.join('\n')}\n` });
  const server = await wsServer(t);
  const url = `${server.url}/{{id}}?token={{token}}`;
  await refused(/23 rows for 24 connections/, '-A 24 --data users.csv', url, { cwd });
  await measured(0, '-A 23 -W 4 --data users.csv', url, { cwd });
  assert.deepEqual(
    server.requests.map((request) => request.url).sort(),
    tokens.map((token, id) => `/${id}?token=${encodeURIComponent(token)}`).sort(),
  );
});

test('no more requests overlap than --pipeline allows', async (t) => {
  for (const pipeline of [1, 4]) {
    let waiting = 0;
    let most = 0;
    const onMessage = (socket, data) => {
      most = Math.max(most, ++waiting);
      setTimeout(() => waiting-- && echoBack(socket, data, false), 10);
    };
    await measured(0, `-A 1 -M 21 --pipeline ${pipeline}`, (await wsServer(t, { onMessage })).url);
    assert.equal(most, pipeline);
  }
});

test('a second in which the server does not read shows in the percentiles', async (t) => {
  const onMessage = (socket, data, binary, nth) => {
    echoBack(socket, data, binary);
    if (nth === 100) socket.pause() ?? setTimeout(() => socket.resume(), 1000);
  };
  const server = await wsServer(t, { onMessage });
  const { trial } = await measured(HELD_OR_LATE, '-A 1 -B 64KiB --rate 200 --duration 2s', server.url);
  assert.ok(trial.rtt.p99Ms > 900, `p99 is ${trial.rtt.p99Ms} ms`);
  assert.equal(server.messages, 400);
});

test('bytes 0 to 255 from a file arrive as one binary frame', async (t) => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, i) => i));
  const frames = [];
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary) => frames.push([data, binary]) && echoBack(socket, data, binary),
  });
  const cwd = folderWith(t, { all: bytes });
  await measured(0, '-A 1 -b --message @all', url, { cwd });
  assert.deepEqual(frames, [[bytes, true]]);
  await refused(/-b sends bytes/, '--message @all', url, { cwd });
});

test('server and report both see a peak of 200 held connections', async (t) => {
  const server = await wsServer(t);
  const { trial } = await measured(0, '-A 200 -C 10 -W 3 --hold 100ms', server.url);
  assert.deepEqual([server.peak, trial.connections.peak], [200, 200]);
});

test('101 connections on 4 workers are 101, and -M 5 is five messages', async (t) => {
  const server = await wsServer(t);
  const { trial } = await measured(0, '-A 101 -W 4 -M 5', server.url);
  assert.deepEqual([server.connections, server.messages, trial.rtt.count], [101, 505, 505]);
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

test('too few ports are named before the run', async (t) => {
  const server = await wsServer(t);
  const { code, stderr } = await wsbattle('-A 70000 --hold 1s --local-address 127.0.0.1', server.url);
  assert.deepEqual([code, server.connections], [3, 0]);
  assert.match(stderr, /ephemeral ports.*--local-address/);
});

test('a server that falls silent is not tried for ever, even while other connections are held', async (t) => {
  const url = await rawServer(t, (socket, request, nth) => nth < 3 && socket.write(upgradeResponse(request)));
  const { trial } = await measured(1, '-A 1000 -C 1 -M 0 --timeout 1s --hold 0', url);
  assert.deepEqual(
    [trial.connections.opened, trial.connections.failed < 30, findingCodes(trial).includes('gave-up')],
    [3, true, true],
  );
});
