import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planLoad } from '../../../src/plan/load-plan.js';
import { connectionDueMs, messageDueMs } from '../../../src/plan/schedule.js';
import { numberInWhole, shareOf, subdivide, WHOLE } from '../../../src/plan/split.js';
import { ascending, between, holds, range } from '../../support/properties.js';

const partsOf = (shards, workers) => subdivide(WHOLE, shards).flatMap((shard) => subdivide(shard, workers));

test('shards and their workers own every connection exactly once, in shares that differ by one at most', async () => {
  await holds(between(0, 500), between(1, 7), between(1, 7), (total, shards, workers) => {
    const parts = partsOf(shards, workers);
    const shares = parts.map((part) => shareOf(total, part));
    assert.deepEqual(
      ascending(parts.flatMap((part, i) => range(shares[i]).map((own) => numberInWhole(own, part)))),
      range(total),
    );
    assert.ok(Math.max(...shares) - Math.min(...shares) <= 1);
  });
});

test("the parts' schedules interleave into one even schedule", async () => {
  await holds(between(25, 90), between(1, 5), between(1, 5), between(1, 50_000), (amount, shards, workers, rate) => {
    const plan = planLoad({ amount, rate, 'connect-rate': rate }, ['ws://localhost']);
    const dueTimes = (due, rounds) =>
      ascending(
        partsOf(shards, workers).flatMap((part) =>
          range(rounds * shareOf(amount, part)).map((own) => due(plan, part, own)),
        ),
      );
    assert.deepEqual(
      dueTimes(messageDueMs, 3),
      range(3 * amount).map((number) => (number * 1000) / rate),
    );
    assert.deepEqual(
      dueTimes(connectionDueMs, 1),
      range(amount).map((number) => (number * 1000) / rate),
    );
  });
});
