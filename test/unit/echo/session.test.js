import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { clientFrame, closePayload, OPCODE } from '../../../src/wire/frames.js';
import { until } from '../../support/wsbattle.js';
import { echoed, exchange, frame, listen, readFrames, request } from './support.js';

const PLAIN = request();
const COMPRESSED = request({ 'Sec-WebSocket-Extensions': 'permessage-deflate' });
const text = (words, windowBits) => clientFrame(OPCODE.text, Buffer.from(words), windowBits);
const close = (code, reason = []) => frame(0x88, [...closePayload(code), ...reason]);
const SURROGATE = [0xed, 0xa0, 0x80];

/** The numbers are those of the Autobahn suite's cases of the same kind. */
const ENDINGS = [
  ['a ping of 126 bytes (2.5)', clientFrame(OPCODE.ping, Buffer.alloc(126)), 1002],
  ['a reserved bit (3)', frame(0xa1), 1002],
  ['a reserved opcode (4)', frame(0x83), 1002],
  ['a continuation of nothing (5)', frame(0x80), 1002],
  ['no mask', [0x81, 0], 1002],
  ['a surrogate in a text (6.3)', frame(0x81, SURROGATE), 1007],
  ['bad UTF-8 across fragments (6.4)', [...frame(0x01, [0xf4]), ...frame(0x80, [0x90, 0x80, 0x80])], 1007],
  ['a text cut in mid-character (6.6)', frame(0x81, [0xce]), 1007],
  ['an overlong character (6.17)', frame(0x81, [0xc0, 0xaf]), 1007],
  ['a close with no code (7.3.1)', frame(0x88), 1005],
  ['a close of one byte (7.3.2)', frame(0x88, [3]), 1002],
  ['bad UTF-8 in a close reason (7.5)', close(1000, SURROGATE), 1007],
  ["an application's close code (7.7)", close(4000), 4000],
  ['a reserved close code (7.9)', close(1006), 1002],
  ['a message of 4 GiB', [0x82, 0xff, 0, 0, 0, 1, 0, 0, 0, 0], 1009],
];
for (const [name, bytes, code] of ENDINGS) {
  test(`${name} closes with ${code}, after the earlier echo and with no later one`, async (t) => {
    const { port } = await listen(t);
    for (const [upgrade, windowBits] of [
      [PLAIN, 0],
      [COMPRESSED, 15],
    ]) {
      const { rest } = await exchange(port, upgrade, text('before', windowBits), bytes, text('after'));
      assert.deepEqual(await readFrames(rest), ['before', code]);
    }
  });
}

test('compressed data that is broken, too big or was not agreed on closes the connection', async (t) => {
  const { port } = await listen(t);
  const answer = async (...pieces) => readFrames((await exchange(port, ...pieces)).rest);
  assert.deepEqual(await answer(COMPRESSED, frame(0xc2, [0xff, 0xff])), [1007]);
  assert.deepEqual(await answer(COMPRESSED, text(Buffer.alloc(65 * 2 ** 20), 15)), [1009]);
  assert.deepEqual(await answer(PLAIN, text('hello', 15)), [1002]);
});

test('compressed replies keep their order among plain messages and pings, up to a FIN', async (t) => {
  const { port, served } = await listen(t);
  const long = 'long '.repeat(100_000);
  const { rest } = await exchange(port, COMPRESSED, text(long, 15), frame(0x89), text('plain'), text('', 15));
  assert.deepEqual(await readFrames(rest), [long, 'pong', 'plain', '']);
  assert.ok(rest.length < long.length / 100);
  assert.deepEqual(served, { connections: 1, messages: 3, bytes: long.length + 5, closes: 0 });
});

test('a ws client that keeps its context, or wants a small window, gets its messages back', async (t) => {
  const { port } = await listen(t);
  const messages = Array.from({ length: 50 }, (_, i) =>
    randomBytes(1000)
      .toString('hex')
      .repeat(1 + (i % 20)),
  );
  for (const options of [{}, { serverMaxWindowBits: 9, clientNoContextTakeover: true }])
    assert.deepEqual(await echoed(`ws://127.0.0.1:${port}`, messages, { perMessageDeflate: options }), messages);
});

test('connections that are lost while a message is inflated do not block later ones', {
  timeout: 60_000,
}, async (t) => {
  const { port, sockets } = await listen(t);
  const bytes = Buffer.concat([Buffer.from(COMPRESSED), text(Buffer.alloc(2 ** 21), 15)]);
  for (let i = 0; i < 12; i++) {
    const client = net.connect(port, '127.0.0.1').on('error', () => {});
    client.write(bytes);
    await once(client, 'data');
    sockets[i].destroy();
    client.destroy();
  }
  assert.deepEqual(await readFrames((await exchange(port, COMPRESSED, text('still', 15))).rest), ['still']);
});

for (const [name, upgrade, windowBits] of [
  ['plain', PLAIN, 0],
  ['compressed', COMPRESSED, 15],
]) {
  test(`a ${name} client that does not read is not read from, until it does`, async (t) => {
    const { port, served, sockets } = await listen(t);
    const message = clientFrame(OPCODE.binary, randomBytes(2 ** 17), windowBits);
    const count = 200;
    const client = net.connect(port, '127.0.0.1');
    t.after(() => client.destroy());
    client.write(upgrade);
    for (let i = 0; i < count; i++) client.write(message);
    await until(() => sockets[0]?.writableLength > 2 ** 20);
    await sleep(300);
    assert.ok(sockets[0].writableLength < 2 ** 22 && served.messages < count, `${sockets[0].writableLength} bytes`);
    client.resume();
    await until(() => served.messages === count);
  });
}
