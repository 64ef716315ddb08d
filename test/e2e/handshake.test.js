import assert from 'node:assert/strict';
import { networkInterfaces } from 'node:os';
import { test } from 'node:test';
import { privateCa } from '../support/certificates.js';
import { echoCommand, rawServer, upgradeResponse, wsServer } from '../support/servers.js';
import { folderWith, measured, needsLinux, skipIf, wsbattle } from '../support/wsbattle.js';

const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some(({ address }) => address === '::1');

test('credentials in the URL become Basic authorization', async (t) => {
  const server = await wsServer(t);
  await measured(0, '-A 1', server.url.replace('//', '//ann:p%40ss@'));
  assert.equal(server.requests[0].headers.authorization, `Basic ${btoa('ann:p@ss')}`);
});

test('an IPv6 address works', skipIf(!hasIpv6 && 'there is no IPv6 loopback'), async (t) => {
  const server = await wsServer(t, { host: '::1' });
  await measured(0, '-A 3', server.url);
  assert.equal(server.requests[0].headers.host, `[::1]:${server.port}`);
});

test('--local-address spreads the connections over the addresses', needsLinux(), async (t) => {
  const sources = [];
  const { url } = await wsServer(t, { onConnection: (_, request) => sources.push(request.socket.remoteAddress) });
  await measured(0, '-A 4 --local-address 127.0.0.2 --local-address 127.0.0.3', url);
  assert.deepEqual(sources.sort(), ['127.0.0.2', '127.0.0.2', '127.0.0.3', '127.0.0.3']);
});

test('SNI comes from --servername or the Host header, is verified, and no session is reused', async (t) => {
  const { server, paths } = await privateCa(t);
  const seen = [];
  const { url } = await wsServer(t, {
    tls: server,
    onConnection: (_, { socket }) => seen.push([socket.servername, socket.isSessionReused()]),
  });
  const trusted = ['-A', 2, '-C', 1, '--ca', paths.ca];
  await measured(0, trusted, '--servername inside.test', url);
  await measured(0, trusted, ['-H', 'Host: inside.test:443'], url);
  assert.deepEqual(seen, Array(4).fill(['inside.test', false]));
  assert.deepEqual((await measured(1, trusted, url)).trial.errors, { 'tls-wrong-name': 2 });
});

test('a client certificate is presented', async (t) => {
  const { ca, server, paths } = await privateCa(t);
  const { url } = await wsServer(t, { tls: { ...server, ca, requestCert: true } });
  assert.equal((await measured(1, '-A 1 -k', url)).trial.connections.failed, 1);
  await measured(0, '-A 2 -k', ['--cert', paths.clientCert, '--key', paths.clientKey], url);
});

test('wsbattle echo serves wss, large and pipelined messages, and a subprotocol', async (t) => {
  const echo = await echoCommand(t, '--tls');
  const { trial } = await measured(0, '-A 3 -M 20 --pipeline 8 -B 300KiB -k --subprotocol chat', echo.url);
  assert.equal(trial.negotiated.tlsVersion, 'TLSv1.3');
  assert.deepEqual(await echo.stop(), { connections: 3, messages: 60, bytes: 60 * 307_200 });
});

test('wsbattle echo agrees on X25519 where its system prefers a costlier key exchange', async (t) => {
  const folder = folderWith(t, { 'system.cjs': "require('tls').DEFAULT_ECDH_CURVE = 'secp384r1';" });
  const echo = await echoCommand(t, '--tls', { env: { NODE_OPTIONS: `--require "${folder}/system.cjs"` } });
  const { trial } = await measured(0, '-A 1 -k', echo.url);
  assert.equal(trial.negotiated.keyExchange, 'X25519');
});

test('429, 503 and silence are each counted, and each frees its -C slot', async (t) => {
  const url = await rawServer(
    t,
    (socket, _, nth) => nth % 3 < 2 && socket.end(`HTTP/1.1 ${[429, 503][nth % 3]} No\r\n\r\n`),
  );
  const { trial } = await measured(1, '-A 6 -C 1 --timeout 1s', url);
  assert.deepEqual([trial.errors, trial.handshake], [{ 'http-429': 2, 'http-503': 2, 'handshake-timeout': 2 }, null]);
});

const BAD_ANSWERS = [
  ['http-200', () => 'HTTP/1.1 200 OK\r\n\r\nhello', /web page/],
  [
    'http-301',
    () => 'HTTP/1.1 301 Moved\r\nLocation: wss://localhost/new\r\n\r\n',
    /redirects.*wss:\/\/localhost\/new/,
  ],
  ['bad-accept', () => upgradeResponse('Key: other'), /Sec-WebSocket-Accept/],
  ['bad-upgrade', (request) => upgradeResponse(request).replace('websocket', 'h2c'), /Upgrade/],
  [
    'bad-extension',
    (request) => upgradeResponse(request, 'Sec-WebSocket-Extensions: permessage-deflate\r\n'),
    /not offered/,
  ],
  ['bad-subprotocol', (request) => upgradeResponse(request, 'Sec-WebSocket-Protocol: chat\r\n'), /subprotocol/],
  ['not-http', () => 'SSH-2.0-OpenSSH\r\n', /not HTTP/],
  ['tls-expected', () => Buffer.from([0x15, 3, 3, 0, 2, 2, 70]), /wss:\/\//],
];
for (const [code, answer, hint] of BAD_ANSWERS) {
  test(`an upgrade that fails as ${code} names the likely cause`, async (t) => {
    const { trial } = await measured(1, '-A 2', await rawServer(t, (socket, request) => socket.write(answer(request))));
    assert.deepEqual(trial.errors, { [code]: 2 });
    assert.match(trial.errorDetails[code], hint);
  });
}

test('the wrong scheme, either way, names the right one', async (t) => {
  const [plain, secure] = [await wsServer(t), await wsServer(t, { tls: (await privateCa(t)).server })];
  assert.match((await wsbattle('-A 1', secure.url.replace('wss', 'ws'))).stdout, /wss:\/\//);
  assert.match((await wsbattle('-A 1', plain.url.replace('ws', 'wss'))).stdout, /use ws:\/\//);
});

test('a dead server gives a report and exit 1', async (t) => {
  const echo = await echoCommand(t);
  await echo.stop();
  assert.deepEqual((await measured(1, '-A 50', echo.url)).trial.errors, { refused: 50 });
});

test('a cookie, an Origin and a subprotocol all arrive', async (t) => {
  const server = await wsServer(t);
  await measured(0, '-A 1 --origin https://app.test --subprotocol chat', ['-H', 'Cookie: a=1; b=2'], server.url);
  const { cookie, origin, 'sec-websocket-protocol': subprotocol } = server.requests[0].headers;
  assert.deepEqual([cookie, origin, subprotocol], ['a=1; b=2', 'https://app.test', 'chat']);
});

test("a private CA's certificate is refused with a message that names --ca and -k, and both work", async (t) => {
  const { server, paths } = await privateCa(t);
  const url = `wss://localhost:${(await wsServer(t, { tls: server })).port}`;
  assert.match((await measured(1, '-A 1', url)).trial.errorDetails['tls-untrusted'], /--ca.*-k/);
  await measured(0, '-A 2', ['--ca', paths.ca], url);
  await measured(0, '-A 2 -k', url);
});
