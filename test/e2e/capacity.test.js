import assert from 'node:assert/strict';
import { test } from 'node:test';
import { echoAtMost, wsServer } from '../support/servers.js';
import { HELD_OR_LATE, measured, refused } from '../support/wsbattle.js';

test('--find-capacity finds a server that can answer 100 messages a second', async (t) => {
  const { url } = await wsServer(t, { onMessage: echoAtMost(100) });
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

test('a step whose backlog grows has not held, however loose the threshold', async (t) => {
  const { url } = await wsServer(t, { onMessage: echoAtMost(100) });
  const flags = '-A 2 -W 1 --find-capacity --rate 80 --duration 800ms --warmup 0 --threshold rtt.p99<1m';
  const { capacity } = (await measured(HELD_OR_LATE, flags, url)).trial;
  assert.ok(capacity.rate >= 80 && capacity.rate <= 115, JSON.stringify(capacity));
});
