import assert from 'node:assert/strict';
import { networkInterfaces } from 'node:os';
import { test } from 'node:test';
import { privateCa } from './support/certificates.js';
import { echoCommand, wsServer } from './support/servers.js';
import { measured, needsLinux, skipIf } from './support/wsbattle.js';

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
