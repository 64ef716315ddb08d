import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import SocketIo, { address } from '../../../src/protocols/applications/socket.io.js';
import Stomp, { encodeFrame } from '../../../src/protocols/applications/stomp.js';
import { isPlainList } from '../../../src/protocols/plain-json.js';
import { between, chunksOf, cuts, holds } from '../../support/properties.js';

const text = fc.string({ unit: fc.constantFrom(...'a1:\\\n\r\0é😀,/-') });

test('STOMP frames come out whole, however they are cut and whatever they hold', () =>
  holds(fc.array(fc.tuple(text, text)), cuts, (pairs, sizes) => {
    const pushed = [];
    const stomp = new Stomp({ push: ({ headers, body }) => pushed.push([headers.note, body]) }, {});
    const frames = pairs.map(([note, body]) => encodeFrame({ command: 'MESSAGE', headers: { note }, body }));
    const small = sizes.map((size) => 1 + (size % 40));
    for (const chunk of chunksOf(Buffer.from(frames.join('\r\n')), small)) stomp.receive(String(chunk), chunk);
    assert.deepEqual(pushed, pairs);
  }));

test("a Socket.IO acknowledgement has its request's id and its arguments, in any namespace", () =>
  holds(fc.constantFrom('', '/', '/a1', '/a/9-'), between(1, 1e9), fc.array(text), (path, id, values) => {
    const replies = [];
    const link = {
      write: (packet) => protocol.receive(packet.replace(/^42/, '43')),
      readsReply: () => true,
      reply: (...reply) => replies.push(reply),
    };
    const protocol = new SocketIo(link, { url: `ws://host${path}` });
    protocol.request(values, id);
    assert.deepEqual(replies, [[id, values]]);
  }));

test('what passes for a plain list is valid JSON with no error in it, whatever is cut out or put in', async () => {
  const key = fc.constantFrom('a', 'error', 'é', '', '\n"', '\x01');
  const { list } = fc.letrec((tie) => ({
    value: fc.oneof(key, fc.constantFrom(0, -12, 1.5, 1e-9, true, false, null), tie('list'), tie('object')),
    list: fc.array(tie('value'), { maxLength: 2 }),
    object: fc.dictionary(key, tie('value'), { maxKeys: 2 }),
  }));
  let plainCount = 0;
  await holds(list, (value) => {
    const json = JSON.stringify(value);
    for (let at = 0; at <= Math.min(json.length, 60); at++)
      for (const put of ['', ...'[]{}",:\\0-.eu \n'])
        for (const cutCount of [0, 1]) {
          const changed = json.slice(0, at) + put + json.slice(at + cutCount);
          if (!isPlainList(`43${changed}`, 2)) continue;
          plainCount++;
          const revive = (name, inner) => assert.ok(name !== 'error' || inner === null || inner === false) ?? inner;
          assert.ok(Array.isArray(JSON.parse(changed, revive)));
        }
  });
  assert.ok(plainCount > 500);
  assert.ok(isPlainList('[{"rows":[{"text":"a\\n\\u00e9"}],"error":null}]', 0));
});

test("a Socket.IO URL's path is a namespace, unless it is plainly the engine's", () => {
  assert.equal(address('ws://host/chat?a={{b}}'), 'ws://host/socket.io/?a={{b}}&EIO=4&transport=websocket');
  assert.equal(address('wss://host/api/socket.io'), 'wss://host/api/socket.io/?EIO=4&transport=websocket');
  assert.equal(address('ws://host/own/?EIO=4'), 'ws://host/own/?EIO=4&transport=websocket');
});
