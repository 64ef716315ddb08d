import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { Receiver } from 'ws';
import { PlainInbox } from '../../../src/transport/inbox.js';
import { EchoShortcut } from '../../../src/users/echo/echo-shortcut.js';
import { FrameRing, numberedPayloads } from '../../../src/users/echo/frame-ring.js';
import { ReaderPool } from '../../../src/wire/frame-reader.js';
import { frame } from '../../support/frames.js';
import { chunksOf, cuts } from '../../support/properties.js';

test('the echo shortcut and the shared parser see the messages that ws alone sees', async () => {
  const kinds = fc.array(fc.constantFrom('echo', 'echo', 'echo', 'echo', 'damaged', 'ping', 'push', 'fragments'), {
    minLength: 1,
    maxLength: 30,
  });
  const readers = new ReaderPool({ isServer: false, maxPayload: 0 });
  let shortcutCount = 0;
  await fc.assert(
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
