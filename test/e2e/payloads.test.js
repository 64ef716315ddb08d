import assert from 'node:assert/strict';
import { test } from 'node:test';
import { echoBack, rawServer, upgradeResponse, wsServer } from '../support/servers.js';
import { folderWith, measured, refused } from '../support/wsbattle.js';

test('frames are masked by default, with a mask that is not zero', async (t) => {
  let frame;
  const url = await rawServer(t, (socket, request) => {
    socket.write(upgradeResponse(request));
    socket.once('data', (data) => {
      frame = data;
      socket.end();
    });
  });
  await measured(1, '-A 1 -B 10', url);
  assert.equal(frame[1], 0x80 | 10);
  assert.notEqual(frame.readUInt32BE(2), 0);
});

test('each row of --data is used once over several workers, and too few rows are refused', async (t) => {
  const tokens = Array.from({ length: 23 }, (_, i) => `t ${i}&é`);
  const cwd = folderWith(t, { 'users.csv': `token\n${tokens.join('\n')}\n` });
  const server = await wsServer(t);
  const url = `${server.url}/{{id}}?token={{token}}`;
  await refused(/23 rows for 24 connections/, '-A 24 --data users.csv', url, { cwd });
  await measured(0, '-A 23 -W 4 --data users.csv', url, { cwd });
  assert.deepEqual(
    server.requests.map((request) => request.url).sort(),
    tokens.map((token, id) => `/${id}?token=${encodeURIComponent(token)}`).sort(),
  );
});

test('bytes 0 to 255 from a file arrive as one binary frame', async (t) => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, i) => i));
  const frames = [];
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary) => frames.push([data, binary]) && echoBack(socket, data, binary),
  });
  const cwd = folderWith(t, { all: bytes });
  await measured(0, '-A 1 -b --message @all', url, { cwd });
  assert.deepEqual(frames, [[bytes, true]]);
  await refused(/-b sends bytes/, '--message @all', url, { cwd });
});
