import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findCapacity } from '../../../src/experiment/capacity.js';
import { fakeTrial } from '../../support/results.js';

const search = async (outcomeAt) =>
  (
    await findCapacity(
      { of: 'rate', first: 1000 },
      async (rate) => fakeTrial({ target: String(rate) }),
      ({ target }) => ({ outcome: outcomeAt(Number(target)) }),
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
