import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stepped } from '../support/applications.js';
import { assertFindings } from '../support/findings.js';
import { echoAfter, echoAtMost, echoBack, queueOf, wsServer } from '../support/servers.js';
import {
  assertWithin,
  atBest,
  FAILED_OR_LATE,
  folderWith,
  HELD_OR_LATE,
  measured,
  metricOf,
} from '../support/wsbattle.js';

/** Three shards, merged. */
async function inShards(t, ...flags) {
  const startAt = `--start-at ${new Date(Date.now() + 2500).toISOString()}`;
  const runs = await Promise.all(
    [0, 1, 2].map((i) => measured(HELD_OR_LATE, `-W 1 --shard ${i}/3`, startAt, ...flags)),
  );
  const cwd = folderWith(t, { log: runs.map(({ stdout }) => stdout).join('') });
  return (await measured(HELD_OR_LATE, 'merge log', { cwd })).trial;
}

/** The upper bound is the truth, and holds always. The lower one takes a quiet moment. */
async function assertRate(name, low, high, measure) {
  const values = [];
  await atBest(async () => {
    values.push(metricOf(await measure(), name));
    assertWithin(values.at(-1), low, Number.POSITIVE_INFINITY, name);
  });
  assertWithin(Math.max(...values), low, high, name);
}

test('a full server gets its own rate, however much is queued as the window ends', async (t) => {
  const { url } = await wsServer(t, { onMessage: echoAtMost(300) });
  await assertRate(
    'messages.rate',
    270,
    315,
    async () => (await measured(0, '-A 50 --pipeline 6 --duration 600ms', url)).trial,
  );
  const { trial } = await measured(
    FAILED_OR_LATE,
    '-A 5 --rate 900 --duration 600ms --threshold messages.rate>600',
    url,
  );
  assertWithin(metricOf(trial, 'messages.rate'), 150, 330);
  assertFindings(trial, { has: 'backlog' });
});

test('so does one that shards load together', async (t) => {
  const { url } = await wsServer(t, { onMessage: echoAtMost(300) });
  await assertRate('messages.rate', 270, 325, () => inShards(t, '-A 6 --rate 900 --duration 600ms', url));
});

test('replies that take a good part of the window are counted over the time that they took', async (t) => {
  const { url } = await wsServer(t, { onMessage: echoAfter(300) });
  await assertRate('messages.rate', 90, 101, async () => (await measured(0, '-A 30 --duration 700ms', url)).trial);
});

test('a few paced messages or connections have the rate of their schedule', async (t) => {
  const { url } = await wsServer(t);
  const trialOf = (flags) => async () => (await measured(HELD_OR_LATE, flags, url)).trial;
  await assertRate('messages.rate', 3.8, 4.01, trialOf('-A 1 -M 2 --rate 4'));
  await assertRate('connections.rate', 4.7, 5.01, trialOf('-A 3 -W 2 --connect-rate 5'));
});

test('a --connect-rate that the server does not take gives its rate, and a finding', async (t) => {
  const waitMs = queueOf(50);
  const { url } = await wsServer(t, { verifyClient: (_, accept) => setTimeout(accept, waitMs(), true) });
  await assertRate('connections.rate', 44, 53, async () => {
    const { trial } = await measured(HELD_OR_LATE, '-A 60 -W 2 --connect-rate 400', url);
    assertFindings(trial, { has: 'connect-rate-not-reached' });
    return trial;
  });
});

test("shards that connect at a rate have that rate together, and no higher peak than the server's", async (t) => {
  await assertRate('connections.rate', 9, 10.1, async () => {
    const server = await wsServer(t, { onMessage: echoAfter(30) });
    const trial = await inShards(t, '-A 12 --connect-rate 10', server.url);
    assertWithin(trial.connections.peak, 1, server.peak, 'the peak');
    return trial;
  });
});

test("workers whose connections seldom overlap have no higher peak than the server's", async (t) => {
  const server = await wsServer(t, { onMessage: echoAfter(70) });
  const { trial } = await measured(HELD_OR_LATE, '-A 20 -W 5 --connect-rate 20', server.url);
  assertWithin(trial.connections.peak, 1, server.peak, 'the peak');
});

for (const flags of ['-M 0', '-M 1']) {
  test(`pushes during a hold have the bandwidth that the server sent, with ${flags}`, async (t) => {
    // 25 frames a second to each of 4 connections, on an absolute schedule: 8 Mbit/s.
    const onConnection = (socket) => {
      const timers = Array.from({ length: 75 }, (_, i) =>
        setTimeout(() => socket.send(Buffer.alloc(9996)), 40 * (i + 1)),
      );
      socket.on('close', () => timers.forEach(clearTimeout));
    };
    const { url } = await wsServer(t, { onConnection });
    await assertRate('bandwidth', 7e6, 8.6e6, async () => (await measured(0, '-A 4 -W 1 --hold 1s', flags, url)).trial);
  });
}

for (const [what, ackMs, workers] of [
  ['never comes', null, 1],
  ['is slow', 800, 1],
  ['is slow', 800, 4],
]) {
  test(`the wait for an acknowledgement that ${what} is in no rate, with -W ${workers}`, async (t) => {
    const onMessage = (socket, _data, _binary, nth) =>
      (nth > 1 || ackMs) && setTimeout(() => socket.send('ok'), nth > 1 ? 25 : ackMs);
    const { url } = await wsServer(t, { onMessage });
    await assertRate('messages.rate', 125, 168, async () => {
      const { trial } = await measured(
        0,
        `-A 4 -W ${workers} -M 30 --timeout 1s --first-message login --message work`,
        url,
      );
      assertFindings(trial, ackMs ? { lacks: 'first-message-unanswered' } : { has: 'first-message-unanswered' });
      assert.equal(trial.messages.unacknowledged, ackMs ? 0 : 4);
      return trial;
    });
  });
}

test('of one server under two URLs, each is sent to first about as often', async (t) => {
  const arrivals = [];
  const { url } = await wsServer(t, {
    onConnection: (socket, request) => Object.assign(socket, { path: request.url }),
    onMessage: (socket, data, binary) => arrivals.push(socket.path) && echoBack(socket, data, binary),
  });
  await measured(HELD_OR_LATE, '-A 1 -W 1 --rate 150 --duration 2s', `${url}/a`, `${url}/b`);
  const placesOf = (path) => arrivals.flatMap((own, place) => (own === path ? [place] : []));
  const [a, b] = ['/a', '/b'].map(placesOf);
  assert.deepEqual([a.length, b.length], [300, 300]);
  assertWithin(a.filter((place, i) => place < b[i]).length, 90, 210, 'the number of times that /a went first');
});

for (const flags of [
  '-A 1 -M 100 --reply none',
  '-A 1 --rate 500 --duration 200ms --reply none',
  '-A 2 -M 100 --publishers 1',
])
  test(`messages that await no reply go no faster than the server reads them, with ${flags}`, async (t) => {
    const [timesMs, sockets] = [[], []];
    const server = await wsServer(t, {
      onConnection: (socket) => sockets.push(socket),
      onMessage(socket, data) {
        for (const other of sockets) if (other !== socket) other.send(String(data));
        timesMs.push(performance.now());
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 8);
      },
    });
    const { trial } = await stepped(HELD_OR_LATE, server.url, '-W 1 -B 64', flags);
    assertWithin(metricOf(trial, 'messages.rate'), 0, (1000 * timesMs.length) / (timesMs.at(-1) - timesMs[0] - 150));
  });
