import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { ReaderPool } from '../../../src/wire/frame-reader.js';
import { frame } from '../../support/frames.js';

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
