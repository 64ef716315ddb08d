import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import fc from 'fast-check';
import WebSocket, { Receiver, Sender } from 'ws';
import { planHandshake } from '../src/plan/handshake-plan.js';
import { PlainInbox } from '../src/transport/inbox.js';
import { newKey, Upgrader, withKey } from '../src/transport/upgrade.js';
import { EchoShortcut } from '../src/users/echo/echo-shortcut.js';
import { FrameRing, numberedPayloads } from '../src/users/echo/frame-ring.js';
import { ReaderPool } from '../src/wire/frame-reader.js';
import { rawServer, upgradeResponse } from './support/servers.js';

const cuts = fc.array(fc.integer({ min: 1, max: 400 }), { minLength: 1 });

function* chunksOf(bytes, sizes) {
  for (let at = 0, i = 0; at < bytes.length; at += sizes[i++ % sizes.length])
    yield bytes.subarray(at, at + sizes[i % sizes.length]);
}

const frame = (opcode, payload, fin = true) => Buffer.concat(Sender.frame(payload, { fin, opcode, mask: false }));

test('the echo shortcut and the shared parser see the messages that ws alone sees', () => {
  const kinds = fc.array(fc.constantFrom('echo', 'echo', 'echo', 'echo', 'damaged', 'ping', 'push', 'fragments'), {
    minLength: 1,
    maxLength: 30,
  });
  const readers = new ReaderPool({ isServer: false, maxPayload: 0 });
  let shortcutCount = 0;
  fc.assert(
    fc.property(kinds, fc.constantFrom(1, 10, 125, 126, 300), cuts, (plan, size, sizes) => {
      const ring = new FrameRing(numberedPayloads(size, 4, false), { binary: false, windowBits: 0, isNumbered: true });
      let number = 0;
      const frames = plan.map((kind) => {
        const payload = Buffer.from(ring.payloadOf(7, number));
        if (kind === 'echo' || kind === 'fragments') number++;
        if (kind === 'fragments')
          return Buffer.concat([frame(1, payload.subarray(0, 1), false), frame(0, payload.subarray(1))]);
        return {
          echo: frame(1, payload),
          damaged: frame(1, Buffer.from(`${payload.subarray(0, -1)}!`)),
          ping: frame(9, Buffer.of(1)),
          push: frame(1, Buffer.from('push')),
        }[kind];
      });
      const expected = [];
      new Receiver()
        .on('message', (data) => expected.push(String(data)))
        .on('ping', () => expected.push('ping'))
        .write(Buffer.concat(frames));

      const seen = [];
      let answered = 0;
      const onMessage = (data) => {
        seen.push(String(data));
        if (data.equals(ring.payloadOf(7, answered))) answered++;
      };
      const inbox = new PlainInbox(readers, { onMessage, onPing: () => seen.push('ping'), onParsed() {} });
      const shortcut = new EchoShortcut(ring, 7, {
        get atFrameBoundary() {
          return inbox.atFrameBoundary;
        },
        unread: (bytes) => inbox.parse(bytes, 0, bytes.length, 0),
      });
      const shared = Buffer.alloc(400);
      for (const chunk of chunksOf(Buffer.concat(frames), sizes)) {
        chunk.copy(shared);
        const count = shortcut.match(shared, chunk.length, answered, number - answered, 0);
        if (count === -1) inbox.parse(shared, 0, chunk.length, 0);
        for (let i = 0; i < count; i++, shortcutCount++) onMessage(ring.payloadOf(7, answered));
        shared.fill(0xff);
        // Another connection takes its turn with the ring.
        for (let i = 0; i < 4; i++) ring.payloadOf(8, i);
      }
      assert.deepEqual(seen, expected);
    }),
    { seed: 2027, numRuns: 2000 },
  );
  assert.ok(shortcutCount > 500);
});

test('the upgrade parser accepts the responses that the ws client accepts, wherever they are cut', async (t) => {
  const edits = [
    (head) =>
      head
        .toLowerCase()
        .replace('http/', 'HTTP/')
        .replace(/accept: \S+/, /Accept: \S+/.exec(head)?.[0] ?? ''),
    (head) => head.replace('Upgrade: websocket', 'UPGRADE:   WebSocket '),
    (head) => head.replace('Connection: Upgrade', 'Connection: keep-alive, Upgrade'),
    (head) => head.replace(' Switching Protocols', ''),
    (head) => head.replace('\r\n', '\r\nX-Upgrade: other\r\n'),
    (head) => head.replace('101', '200'),
    (head) => head.replace('websocket\r', 'webdav\r'),
    (head) => head.replace('Connection: Upgrade\r\n', ''),
    (head) => head.replace('=\r', 'x\r'),
    (head) => head.replace('\r\n', '\r\nSec-WebSocket-Protocol: chat\r\n'),
  ];
  let answer;
  const url = await rawServer(t, (socket, request) => socket.end(answer(request)));
  const upgrader = new Upgrader(planHandshake({}));
  const verdicts = new Set();
  await fc.assert(
    fc.asyncProperty(fc.subarray(edits, { maxLength: 3 }), cuts, async (chosen, sizes) => {
      answer = (request) => chosen.reduce((head, edit) => edit(head), upgradeResponse(request));
      const client = new WebSocket(url);
      const wsAccepts = await once(client, 'open').then(Boolean, () => false);
      client.on('error', () => {}).terminate();

      const key = newKey();
      const head = answer(String(withKey(upgrader.request(new URL(url), String), key)));
      let bytes = Buffer.alloc(0);
      let verdict = null;
      for (const chunk of chunksOf(
        Buffer.from(`${head}rest`),
        sizes.map((size) => 1 + (size % 60)),
      )) {
        bytes = Buffer.concat([bytes, chunk]);
        verdict ??= upgrader.check(bytes, bytes.length, key, String);
      }
      assert.equal(verdict.headBytes, wsAccepts ? head.length : undefined, head);
      verdicts.add(wsAccepts);
    }),
    { seed: 2027, numRuns: 150 },
  );
  assert.equal(verdicts.size, 2);
});

test('a reader is lent on only at a frame boundary, however long messages are cut into fragments', () => {
  const lengths = fc.constantFrom(0, 125, 126, 32_768, 65_535, 65_536);
  fc.assert(
    fc.property(
      fc.array(fc.array(lengths, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 }),
      (messages) => {
        const readers = new ReaderPool({ isServer: false, maxPayload: 0 });
        const fragments = messages.flatMap((own) =>
          own.map((length, i) => frame(i === 0 ? 2 : 0, Buffer.alloc(length), i === own.length - 1)),
        );
        let held = readers.parse(Buffer.concat(fragments), { onMessage() {} }, null);
        for (const byte of frame(2, Buffer.alloc(20)).subarray(0, -1)) {
          held = readers.parse(Buffer.of(byte), {}, held);
          assert.notEqual(held, null);
        }
      },
    ),
    { seed: 2027, numRuns: 200 },
  );
});
