import assert from 'node:assert/strict';
import { test } from 'node:test';
import { exchange, HEADERS, listen, request } from './support.js';

const KEY = HEADERS['Sec-WebSocket-Key'];
const offering = (offers) => request({ 'Sec-WebSocket-Extensions': offers });

const REQUESTS = [
  ['a whole upgrade', request(), 101],
  ['version 8', request({ 'Sec-WebSocket-Version': 8 }), 101],
  ['lists, in any case', request({ Connection: 'keep-alive, UPGRADE', Upgrade: 'WebSocket' }), 101],
  ['a repeated Connection', request({ Connection: ['keep-alive', 'upgrade'] }), 101],
  ['no Upgrade', request({ Upgrade: null }), 426],
  ['another Upgrade', request({ Upgrade: 'websockets' }), 426],
  ['no Connection', request({ Connection: null }), 426],
  ['Connection: close', request({ Connection: 'close' }), 426],
  ["nginx's default", request({ Upgrade: null, Connection: 'close' }, 'GET / HTTP/1.0'), 426],
  ['an upgrade in HTTP/1.0', request({}, 'GET / HTTP/1.0'), 400],
  ['an upgrade by POST', request({}, 'POST / HTTP/1.1'), 405],
  ['no Host', request({ Host: null }), 400],
  ['two Hosts', request({ Host: ['a', 'b'] }), 400],
  ['no key', request({ 'Sec-WebSocket-Key': null }), 400],
  ['a short key', request({ 'Sec-WebSocket-Key': 'c2hvcnQ=' }), 400],
  ['two keys', request({ 'Sec-WebSocket-Key': [KEY, KEY] }), 400],
  ['no version', request({ 'Sec-WebSocket-Version': null }), 426],
  ['version 12', request({ 'Sec-WebSocket-Version': 12 }), 426],
  ['malformed extensions', offering(';;'), 400],
  ['a head that is too long', request({ Cookie: 'x'.repeat(70_000) }), 431],
  ['no HTTP', 'hello\r\n\r\n', 400],
  ["HTTP/2's preface", 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n', 505],
  ['a GET', 'GET /health HTTP/1.1\r\nHost: a\r\n\r\n', 200],
  ["HAProxy's check", 'OPTIONS / HTTP/1.0\r\n\r\n', 200],
  ['a GET through a WebSocket proxy', 'GET / HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\n\r\n', 200],
  ['a POST with a body', `POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000\r\n\r\n${'x'.repeat(1e6)}`, 405],
];
for (const [name, text, expected] of REQUESTS) {
  test(`${name} gets ${expected}`, async (t) => {
    const { port, served } = await listen(t);
    const { status, head, rest } = await exchange(port, text);
    assert.deepEqual([status, served.connections], [expected, Number(expected === 101)]);
    assert.equal(rest.length, Number(/Content-Length: (\d+)/.exec(head)?.[1] ?? 0));
  });
}

test('HEAD gets 200 and no body', async (t) => {
  const { status, rest } = await exchange((await listen(t)).port, 'HEAD /health HTTP/1.0\r\n\r\n');
  assert.deepEqual([status, rest.length], [200, 0]);
});

test("the 101 has the RFC's accept value and the first subprotocol", async (t) => {
  const { head } = await exchange((await listen(t)).port, request({ 'Sec-WebSocket-Protocol': ['chat, v2', 'v3'] }));
  assert.match(head, /Accept: s3pPLMBiTxaQ9kYGzzhZRbK\+xOo=\r\nSec-WebSocket-Protocol: chat\r\n/);
});

test('the first offer of compression that can be met is taken', async (t) => {
  const { port } = await listen(t);
  const agreed = async (offers) => {
    const { status, head } = await exchange(port, offering(offers));
    assert.equal(status, 101);
    return /Extensions: (.*)/.exec(head)?.[1];
  };
  assert.equal(await agreed('x-other'), undefined);
  assert.equal(await agreed('permessage-deflate; server_max_window_bits=7'), undefined);
  assert.equal(
    await agreed(['permessage-deflate; odd', 'permessage-deflate; server_max_window_bits=10']),
    'permessage-deflate; server_max_window_bits=10; server_no_context_takeover',
  );
});
