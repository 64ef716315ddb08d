import assert from 'node:assert/strict';
import { test } from 'node:test';
import { constants, deflateRawSync } from 'node:zlib';
import { InflatingInbox } from '../../../src/transport/inbox.js';
import { PerMessageDeflate } from '../../../src/wire/ws.js';

const payload = deflateRawSync(Buffer.alloc(50_000), { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, -4);
const FRAME = Buffer.concat([Buffer.from([0xc2, payload.length]), payload]);

function inflate(onMessage) {
  const deflate = new PerMessageDeflate({ isServer: false, maxPayload: 1e6 });
  deflate.accept([{}]);
  const inbox = new InflatingInbox(deflate, 1e6, { onMessage, onParsed() {} }, { resume() {} });
  inbox.parse(FRAME, 0, FRAME.length, 0);
  return inbox;
}

test('connections that end in mid-message do not keep others from inflating', { timeout: 20_000 }, async () => {
  for (let i = 0; i < 10; i++) inflate(assert.fail).release();
  assert.equal((await new Promise(inflate)).length, 50_000);
});
