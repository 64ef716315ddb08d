import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findCapacity } from '../src/experiment/capacity.js';
import { fakeTrial } from './support/results.js';
import { echoBack, wsServer } from './support/servers.js';
import { HELD_OR_LATE, measured, refused } from './support/wsbattle.js';

const search = async (outcomeAt) =>
  (
    await findCapacity(
      1000,
      async (rate) => fakeTrial({ target: String(rate) }),
      ({ target }) => outcomeAt(Number(target)),
      new AbortController().signal,
    )
  ).capacity;

test('the search ends within 5% below the limit, from above or below', async () => {
  for (const limit of [3, 777, 1000, 123_456]) {
    const { rate, atLeast } = await search((tried) => (tried <= limit ? 'held' : 'broke'));
    assert.ok(rate <= limit && rate >= limit / 1.05 && !atLeast, `${rate} for ${limit}`);
  }
});

test('it says "at least" where the rig gave out, finds none where nothing holds, and shrugs off one hiccup', async () => {
  assert.equal((await search((rate) => (rate < 5000 ? 'held' : 'limited'))).atLeast, true);
  assert.equal((await search(() => 'broke')).rate, null);
  let count = 0;
  assert.ok((await search((rate) => (++count === 2 || rate > 9000 ? 'broke' : 'held'))).rate > 8500);
});

test('--find-capacity finds a server that can answer 100 messages a second', async (t) => {
  let freeAtMs = 0;
  const onMessage = (socket, data, binary) => {
    freeAtMs = Math.max(freeAtMs, performance.now()) + 10;
    setTimeout(() => echoBack(socket, data, binary), freeAtMs - performance.now());
  };
  const { url } = await wsServer(t, { onMessage });
  await refused(/needs a threshold/, '--find-capacity', url);
  const { trial } = await measured(
    HELD_OR_LATE,
    '-A 2 -W 1 --find-capacity --rate 80 --duration 600ms --warmup 0 --threshold rtt.p50<100ms',
    url,
  );
  // Half of the messages have waited 100 ms once the rate is some 30% over what the server can do.
  assert.ok(trial.capacity.rate >= 80 && trial.capacity.rate < 140, JSON.stringify(trial.capacity));
});

test('a battle searches too', async () => {
  const { result } = await measured(
    HELD_OR_LATE,
    'battle --proxies control -A 2 --find-capacity --rate 100 --duration 200ms --warmup 0 --threshold messages.sent<=22',
  );
  assert.ok(result.trials[0].capacity.rate >= 100 && result.trials[0].capacity.rate <= 110);
});
