import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { spy } from '../../support/fakes.js';
import { frame } from '../../support/frames.js';
import { chunksOf, cuts, holds, range } from '../../support/properties.js';
import { closeFrame, FakeServer, MAX_PAYLOAD, TIMEOUT_MS } from '../../support/transport.js';

function dialed(own) {
  const server = new FakeServer();
  const listener = spy(own);
  return {
    server,
    listener,
    connection: server.connect(listener),
    endings: () => listener.callsTo('onEnd').map(([failure]) => failure?.code ?? null),
    messages: () => listener.callsTo('onMessage').map(([payload, atMs]) => [String(payload), atMs]),
  };
}

function opened(own) {
  const parts = dialed(own);
  parts.server.say(parts.server.acceptance);
  return parts;
}

test('a handshake runs from the dial to the end of the answer, and a message to its last byte', () => {
  const { server, listener, messages } = dialed();
  const message = frame(1, 'hello');
  for (const piece of [server.acceptance.subarray(0, 30), server.acceptance.subarray(30), ...chunksOf(message, [4])]) {
    server.clock.stall(10);
    server.say(piece);
  }
  assert.deepEqual([listener.callsTo('onOpen'), messages()], [[[20, 20]], [['hello', 40]]]);
});

test('texts arrive as they were sent, also where a socket writes them after others of their length', async () => {
  const text = fc.tuple(fc.constantFrom(...'ab\0é€😀'), fc.constantFrom(0, 1, 2, 3, 42, 63, 125, 126, 1000, 1001));
  await holds(fc.array(fc.tuple(text, fc.boolean()), { size: 'medium' }), (sends) => {
    const [slow, quick] = [opened(), opened()];
    const wanted = new Map([slow, quick].map(({ server }) => [server, []]));
    slow.server.socket.isBlocked = true;
    for (const [[letter, count], isSlow] of sends) {
      const { connection, server } = isSlow ? slow : quick;
      const said = letter.repeat(count);
      connection.sendText(said);
      wanted.get(server).push(`text ${said}`);
    }
    for (const [server, texts] of wanted) assert.deepEqual(server.heard, texts);
  });
});

test('messages and pings right behind the answer are kept, wherever the bytes are cut', async () => {
  await holds(cuts, (sizes) => {
    const { server, messages } = dialed();
    const frames = [frame(1, 'a'), frame(1, 'b'.repeat(200), false), frame(9, 'p'), frame(0, 'c')];
    const bytes = Buffer.concat([server.acceptance, ...frames]);
    for (const chunk of chunksOf(bytes, sizes)) server.say(chunk);
    assert.deepEqual(
      messages().map(([text]) => text),
      ['a', `${'b'.repeat(200)}c`],
    );
    assert.deepEqual(server.heard, ['pong p']);
    assert.deepEqual(server.bytes, { received: bytes.length, sent: 7 });
  });
});

test("each connection has a key of its own, and refuses another's answer", () => {
  const all = range(1000).map(() => dialed());
  assert.equal(new Set(all.map(({ server }) => server.keys[0])).size, 1000);
  assert.ok(all.every(({ server: { keys } }) => Buffer.from(keys[0], 'base64').toString('base64') === keys[0]));
  all[0].server.say(all[1].server.acceptance);
  assert.deepEqual([all[0].endings(), all[0].server.socket.destroyed], [['bad-accept'], true]);
});

test('a second dial is timed from its own start', () => {
  const { server, listener, endings } = dialed();
  server.redials = () => true;
  server.clock.stall(300);
  server.reset();
  server.clock.stall(5);
  server.say(server.acceptance);
  assert.deepEqual([server.sockets.length, listener.callsTo('onOpen'), endings()], [2, [[5, 305]], []]);
});

test('the handshake and the close time out, each from its own start, and an open connection does not', () => {
  const silent = dialed();
  silent.connection.checkTimeout(TIMEOUT_MS - 1);
  assert.deepEqual(silent.endings(), []);
  silent.connection.checkTimeout(TIMEOUT_MS);
  assert.deepEqual(silent.endings(), ['handshake-timeout']);

  const { connection, endings } = opened();
  connection.checkTimeout(1e6);
  connection.close(1e6, true);
  connection.checkTimeout(1e6 + TIMEOUT_MS - 1);
  assert.deepEqual(endings(), []);
  connection.checkTimeout(1e6 + TIMEOUT_MS);
  assert.deepEqual(endings(), ['close-timeout']);
});

test('our Close goes once, and the server gets a second to end TCP', () => {
  const { server, connection, listener, endings } = opened();
  connection.send(Buffer.from('a'), false);
  connection.send(Buffer.from('b'), true);
  connection.close(0, true);
  connection.close(0, true);
  server.say(closeFrame(1000));
  connection.checkTimeout(999);
  assert.deepEqual([server.heard, server.socket.written.length], [['text a', 'binary b', 'close 1000'], 3]);
  assert.deepEqual([listener.callsTo('onCloseFrame'), endings()], [[[1000, '']], []]);
  connection.checkTimeout(1000);
  assert.deepEqual([endings(), server.socket.destroyed], [[null], true]);
});

test("the server's Close is answered with its code, and nothing after it counts", () => {
  const { server, listener, endings, messages } = opened();
  server.say(frame(1, 'last'), closeFrame(4001, 'enough'), frame(1, 'too late'));
  server.say(frame(1, 'later still'));
  server.reset();
  assert.deepEqual(listener.callsTo('onCloseFrame'), [[4001, 'enough']]);
  assert.deepEqual([server.heard, messages(), endings()], [['close 4001'], [['last', 0]], [null]]);
});

for (const [code, end] of [
  ['reset', (server) => server.reset()],
  ['hang-up', (server) => server.socket.emit('end')],
  ['invalid-frame', (server) => server.say([0x83, 0])],
  ['message-too-big', (server) => server.say(frame(2, Buffer.alloc(MAX_PAYLOAD + 1)))],
]) {
  test(`${code} ends a connection, once`, async () => {
    const { server, connection, endings } = opened();
    end(server);
    await new Promise(setImmediate);
    server.reset();
    connection.destroy();
    connection.checkTimeout(1e6);
    assert.deepEqual([endings(), server.socket.destroyed], [[code], true]);
  });
}

test('bytes that the listener takes are counted, and not parsed', () => {
  const { server, messages } = opened({ takeBytes: (chunk) => chunk[2] === 0x61 });
  const before = server.bytes.received;
  server.say(frame(1, 'a'));
  server.say(frame(1, 'b'));
  assert.deepEqual([messages(), server.bytes.received - before], [[['b', 0]], 6]);
});

test('while the server does not read, pongs wait and do not pile up', () => {
  const { server, connection, listener } = opened();
  server.socket.isBlocked = true;
  server.clock.stall(7);
  connection.send(Buffer.alloc(1000), true);
  assert.equal(connection.congestedAtMs, 0);
  connection.send(Buffer.alloc(2 ** 17), true);
  for (const i of range(1000)) server.say(frame(9, String(i)));
  assert.deepEqual([connection.congestedAtMs, server.heard.length], [7, 2]);
  server.socket.drain();
  const { heard } = server;
  assert.deepEqual([connection.congestedAtMs, listener.callsTo('onDrain'), heard.at(-1)], [0, [[7]], 'pong 999']);
  assert.ok(heard.length < 200);
});
