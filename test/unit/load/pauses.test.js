import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { Pauses } from '../../../src/load/pauses.js';
import { holds } from '../../support/properties.js';

test('pauses end in the order of their times, and the ticker is woken for each new first one', async () => {
  await holds(fc.array(fc.double({ min: 0, max: 1e6, noNaN: true })), (timesMs) => {
    const endedMs = [];
    let wakeCount = 0;
    const pauses = new Pauses(() => wakeCount++);
    for (const timeMs of timesMs) pauses.add({ end: (atMs) => endedMs.push([timeMs, atMs]) }, timeMs);
    while (pauses.dueAtMs() < Infinity) pauses.act(pauses.dueAtMs());
    assert.deepEqual(
      endedMs,
      timesMs.toSorted((a, b) => a - b).map((timeMs) => [timeMs, timeMs]),
    );
    assert.equal(wakeCount, timesMs.filter((timeMs, i) => timeMs < Math.min(...timesMs.slice(0, i))).length);
  });
});

test('of many that end at one moment, few go at once, and more after a long turn of other work', () => {
  let endedCount = 0;
  const pauses = new Pauses(() => {});
  for (let i = 0; i < 5000; i++) pauses.add({ end: () => endedCount++ }, 1000);
  pauses.add({ end: assert.fail }, 2001);
  const countsAt = [1000, 1000, 1020, 1020, 2000].map((atMs) => {
    pauses.act(atMs);
    return endedCount;
  });
  assert.deepEqual(countsAt, [1, 2, 1003, 1004, 5000]);
});
