import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { ReaderPool } from '../../../src/wire/frame-reader.js';
import { joined, loneText, OPCODE, serverFramePieces } from '../../../src/wire/frames.js';
import { frame } from '../../support/frames.js';
import { between, holds } from '../../support/properties.js';

test('a reader is lent on only at a frame boundary, however long messages are cut into fragments', async () => {
  const lengths = fc.constantFrom(0, 125, 126, 32_768, 65_535, 65_536);
  await fc.assert(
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

test('a lone text is what the parser would have found, and is found only there', async () => {
  const payloads = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }).map((text) => Buffer.from(text)),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.constantFrom(125, 126, 65_535, 65_536).map((length) => Buffer.alloc(length, 'a')),
  );
  await holds(payloads, fc.constantFrom(OPCODE.text, OPCODE.binary), between(-1, 1), (payload, opcode, moreBytes) => {
    const frame = joined(serverFramePieces(opcode, payload));
    const isShortText = opcode === OPCODE.text && isUtf8(payload) && payload.length > 0 && payload.length < 65_536;
    assert.equal(
      loneText(Buffer.concat([frame, frame]), frame.length + moreBytes),
      isShortText && moreBytes === 0 && !payload.includes('\ufffd') ? String(payload) : null,
    );
  });
});
