import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import * as fc from 'fast-check';
import WebSocket from 'ws';
import { planHandshake } from '../../../src/plan/handshake-plan.js';
import { newKey, Upgrader, withKey } from '../../../src/transport/upgrade.js';
import { between, chunksOf, cuts, holds } from '../../support/properties.js';
import { rawServer, upgradeResponse } from '../../support/servers.js';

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
    fc.property(fc.subarray(edits, { maxLength: 3 }), cuts, async (chosen, sizes) => {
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

test('interim answers before the last one change nothing, wherever they are cut', async () => {
  const upgrader = new Upgrader(planHandshake({}));
  const interim = fc.constantFrom('100 Continue', '103 Early Hints\r\nSec-WebSocket-Extensions: other');
  await holds(
    fc.array(interim, { maxLength: 3 }),
    fc.constantFrom('101', '403'),
    between(1, 999),
    (lines, status, cut) => {
      const key = newKey();
      const last = upgradeResponse(String(withKey(upgrader.request(new URL('ws://host'), String), key)));
      const head = lines.map((line) => `HTTP/1.1 ${line}\r\n\r\n`).join('') + last.replace('101', status);
      const bytes = Buffer.from(`${head}rest`);
      assert.equal(upgrader.check(bytes, cut % head.length, key, String), null);
      const { code, headBytes, extensions } = upgrader.check(bytes, bytes.length, key, String);
      assert.deepEqual([code ?? headBytes, extensions], [status === '101' ? head.length : 'http-403', undefined]);
    },
  );
});
