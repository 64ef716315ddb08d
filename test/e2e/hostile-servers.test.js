import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { constants, deflateRawSync } from 'node:zlib';
import { Receiver } from 'ws';
import { Sampler } from '../../src/host/sampler.js';
import { serverFramePieces } from '../../src/wire/frames.js';
import { rawServer, upgradeResponse } from '../support/servers.js';
import { start } from '../support/wsbattle.js';

const MEMORY_CAP_BYTES = 500e6;

/** Runs under a cap on the heap and on time, and checks all its memory against another. */
async function underCaps(url, flags) {
  const run = start('-A 2 -W 1 --timeout 2s --json', flags, url, {
    env: { NODE_OPTIONS: '--max-old-space-size=128' },
    timeout: 60_000,
  });
  const sampler = new Sampler([run.child.pid]);
  await sampler.start();
  const { trial, code } = await run.done;
  const { peakMemoryBytes } = await sampler.finish();
  assert.ok(peakMemoryBytes < MEMORY_CAP_BYTES, `it took ${peakMemoryBytes} bytes`);
  assert.ok(
    trial && !trial.findings.some((finding) => finding.code === 'generator-lost'),
    'it ended without a whole result',
  );
  return { ...trial, code };
}

function pourForEver(socket, chunk) {
  new Readable({
    read() {
      setImmediate(() => this.push(chunk));
    },
  }).pipe(socket);
}

const afterUpgrade = (t, act, headers) =>
  rawServer(t, (socket, request) => {
    socket.write(upgradeResponse(request, headers));
    act(socket);
  });

test('an endless header fails the connection', async (t) => {
  const url = await rawServer(
    t,
    (socket) => socket.write('HTTP/1.1 101 OK\r\n') && pourForEver(socket, 'X-More: more\r\n'.repeat(1000)),
  );
  assert.deepEqual((await underCaps(url, '')).errors, { 'header-too-long': 2 });
});

const BAD_FRAMES = [
  ['a frame that claims gigabytes', [0x82, 127, 0, 0, 0, 2, 0, 0, 0, 0], 'message-too-big'],
  ['an unknown opcode', [0x83, 0], 'invalid-frame'],
  ['a masked frame', [0x81, 0x80, 1, 2, 3, 4], 'invalid-frame'],
  ['text that is not UTF-8', [0x81, 2, 0xc3, 0x28], 'invalid-frame'],
];
for (const [what, bytes, cause] of BAD_FRAMES) {
  test(`${what} drops the connection`, async (t) => {
    const { errors, code } = await underCaps(await afterUpgrade(t, (socket) => socket.write(Buffer.from(bytes))), '');
    assert.deepEqual([errors, code], [{ [cause]: 2 }, 1]);
  });
}

test('a flood of pings from a server that reads nothing ends at the timeout', async (t) => {
  const pings = Buffer.alloc(60_000, Buffer.from([0x89, 1, 65]));
  const { messages } = await underCaps(await afterUpgrade(t, (socket) => pourForEver(socket.pause(), pings)), '');
  assert.deepEqual([messages.lost, messages.answered], [2, 0]);
});

test('a compression bomb is not unpacked', async (t) => {
  const block = deflateRawSync(Buffer.alloc(2 ** 24), { finishFlush: constants.Z_SYNC_FLUSH });
  const [header, body] = serverFramePieces(2, Buffer.concat(Array(128).fill(block)));
  header[0] |= 0x40;
  const url = await afterUpgrade(
    t,
    (socket) => socket.write(Buffer.concat([header, body])),
    'Sec-WebSocket-Extensions: permessage-deflate\r\n',
  );
  assert.deepEqual((await underCaps(url, '--deflate --timeout 20s')).errors, { 'message-too-big': 2 });
});

test('a server that sends a byte at a time is measured like any other', async (t) => {
  const url = await rawServer(t, (socket, request) => {
    let queue = Promise.resolve();
    const drip = (bytes) => {
      for (const byte of bytes) queue = queue.then(() => socket.write(Buffer.of(byte))).then(nextTurn);
    };
    drip(Buffer.from(upgradeResponse(request)));
    const receiver = new Receiver({ isServer: true });
    receiver
      .on('message', (data) => drip(Buffer.concat(serverFramePieces(1, data))))
      .on('conclude', () => socket.end());
    socket.pipe(receiver);
  });
  const { rtt, code } = await underCaps(url, '-M 4 --pipeline 2 -B 200 --timeout 20s');
  assert.deepEqual([rtt.count, code], [8, 0]);
});

for (const flags of ['', '--reply none']) {
  test(`a server that never reads leaves memory bounded, at gigabytes a second ${flags}`, async (t) => {
    const { errors, messages } = await underCaps(
      await afterUpgrade(t, (socket) => socket.pause()),
      `--rate 5000 -B 1MiB --duration 20s ${flags}`,
    );
    assert.deepEqual(Object.keys(errors), [flags ? 'send-timeout' : 'reply-timeout']);
    assert.ok(messages.sent > 5000);
  });
}
