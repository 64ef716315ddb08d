import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rotated } from '../../../src/experiment/order.js';
import { ascending, between, holds, range } from '../../support/properties.js';

test('over as many repeats as there are contestants, each takes each place once', async () => {
  await holds(between(1, 8), (count) => {
    const order = range(count).flatMap((i) => rotated(range(count), i + 1));
    for (const place of range(count))
      assert.deepEqual(ascending(order.filter((_, i) => i % count === place)), range(count));
  });
});
