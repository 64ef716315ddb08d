import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { run } from '../../src/index.js';
import { ascending, between, SEED } from '../support/properties.js';
import { queueOf, wsServer } from '../support/servers.js';
import { assertOutcome, assertWithin, atBest, folderWith, metricOf } from '../support/wsbattle.js';

const DURATION_MS = 600;
const STRAGGLER_MS = 200;
const LIMIT_MS = 50;
/** What sockets and scheduling may add to a time. */
const SLACK_MS = 25;

const loads = fc.record({
  amount: between(2, 12),
  workers: between(1, 2),
  pace: fc.oneof(
    fc.record({ messages: between(8, 14), pipeline: between(1, 4) }),
    fc.record({ duration: fc.constant(`${DURATION_MS}ms`), pipeline: between(1, 3) }),
    fc.record({ duration: fc.constant(`${DURATION_MS}ms`), rate: between(100, 400) }),
    fc.record({ messages: between(8, 14), interval: between(30, 60).map((ms) => `${ms}ms`) }),
  ),
  byId: fc.boolean(),
});
const behaviours = fc.record({
  delayMs: fc.constantFrom(2, 15, 70),
  perSecond: fc.constantFrom(null, 200),
  pushes: fc.boolean(),
  reorders: fc.boolean(),
  drops: fc.constantFrom(null, null, 'a message', 'a connection'),
});

/** A server that behaves so, and writes down what it did. */
async function recordingServer(t, { delayMs, perSecond, pushes, reorders, drops }, byId) {
  const replies = [];
  const queueMs = perSecond ? queueOf(perSecond) : () => 0;
  const server = await wsServer(t, {
    onConnection(socket) {
      const timer = pushes ? setInterval(() => socket.send('{"tick":1}'), 30) : undefined;
      socket.on('close', () => clearInterval(timer));
    },
    onMessage(socket, data, binary, nth) {
      const arrivedAtMs = performance.now();
      if (drops && nth === 3 && !server.dropped) {
        server.dropped = drops;
        return drops === 'a connection' && socket.close(1011);
      }
      const reply = byId ? JSON.stringify({ id: JSON.parse(data).id, result: 0 }) : data;
      setTimeout(
        () => {
          if (socket.readyState !== socket.OPEN) return;
          replies.push({ arrivedAtMs, atMs: performance.now() });
          socket.send(reply, { binary });
        },
        delayMs + queueMs() + (reorders && nth % 5 === 1 ? STRAGGLER_MS : 0),
      );
    },
  });
  return Object.assign(server, { replies });
}

/** The figures that must be equal, and the bounds that no noise excuses. */
function assertTrue(result, server, { amount, pace }) {
  const [trial] = result.trials;
  const { connections, messages, rtt } = trial;
  const { replies, dropped } = server;
  const isCut = dropped === 'a connection';
  assertOutcome([dropped || rtt?.p50Ms >= LIMIT_MS ? 1 : 0, 3], result);
  assert.deepEqual(
    [connections.opened, server.connections, connections.dropped, messages.answered, rtt.count],
    [amount, amount, Number(isCut), replies.length, replies.length],
  );
  // A server that has sent its Close may leave the last messages unread.
  assertWithin(server.messages, isCut ? messages.answered + 1 : messages.sent, messages.sent, "the server's count");
  assertWithin(connections.peak, 1, amount, 'the peak');
  for (const [key, ownMs] of percentilesOf(server))
    assert.ok(rtt[key] >= 0.998 * ownMs, `${key} is ${rtt[key]}, below ${ownMs}`);
  if (pace.rate) assertWithin(metricOf(trial, 'messages.rate'), 1, pace.rate + 1000 / DURATION_MS, 'the rate');
}

function percentilesOf({ replies }) {
  const timesMs = ascending(replies.map(({ arrivedAtMs, atMs }) => atMs - arrivedAtMs));
  const shares = { minMs: 1e-9, p50Ms: 0.5, p90Ms: 0.9, p99Ms: 0.99, maxMs: 1 };
  return Object.entries(shares).map(([key, share]) => [key, timesMs[Math.ceil(share * timesMs.length - 1e-12) - 1]]);
}

/** The bounds that hold while the machine is quiet. */
function assertClose({ trials: [trial] }, server, { pace }) {
  for (const [key, ownMs] of percentilesOf(server)) assertWithin(trial.rtt[key], 0, ownMs + SLACK_MS, key);
  const { replies } = server;
  const [firstMs, lastMs] = [replies[0].atMs, replies.at(-1).atMs];
  const beganMs = Math.min(...replies.map(({ arrivedAtMs }) => arrivedAtMs));
  const windowMs = pace.duration ? DURATION_MS : 0;
  // The server's clock can give the rate over all its replies, or over those of the window.
  const inWindowCount = replies.filter(({ atMs }) => atMs <= beganMs + windowMs).length;
  const most = Math.max(replies.length / Math.max(lastMs - firstMs, windowMs), windowMs && inWindowCount / windowMs);
  const least = replies.length / (Math.max(lastMs - beganMs, windowMs) + 3 * SLACK_MS);
  assertWithin(metricOf(trial, 'messages.rate'), 1000 * least, 1020 * most, 'the rate');
}

const draws = await fc.sample(fc.tuple(loads, behaviours), {
  seed: Number(process.env.SEED ?? SEED),
  numRuns: 14,
  unbiased: true,
});
for (const [load, behaviour] of draws) {
  test(`the figures are the server's own, for ${JSON.stringify({ ...load, ...behaviour })}`, async (t) => {
    const { amount, workers, pace, byId } = load;
    const folder = folderWith(t, {
      'calls.cjs': "let id = 0; exports.utf8 = () => JSON.stringify({ id: id++, method: 'get' });",
    });
    const payload = byId ? { generator: join(folder, 'calls.cjs') } : { buffer: 64 };
    let untruth;
    await atBest(async () => {
      const server = await recordingServer(t, behaviour, byId);
      const threshold = `rtt.p50<${LIMIT_MS}ms`;
      const result = await run({ url: server.url, amount, workers, ...pace, ...payload, timeout: '2s', threshold });
      try {
        assertTrue(result, server, load);
      } catch (error) {
        untruth = error;
        return;
      }
      assertClose(result, server, load);
    });
    assert.ifError(untruth);
  });
}
