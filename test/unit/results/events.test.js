import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { addEventTallies, EventCounter, settleEvent } from '../../../src/results/events.js';
import { metricNamed } from '../../../src/results/metrics.js';
import { between, holds, range } from '../../support/properties.js';

const TIMES_MS = [1000, 5000];

/** The events' figures, where each outage is counted by one of several workers. */
function settled(outages, workerCount) {
  const totals = [];
  for (const worker of range(workerCount)) {
    const counter = new EventCounter();
    let readingMs = 0;
    counter.expect(TIMES_MS, () => readingMs);
    const own = outages.filter((_, i) => i % workerCount === worker);
    for (const { droppedMs, backMs } of own.toSorted((a, b) => a.backMs - b.backMs)) {
      readingMs = droppedMs;
      const cause = counter.latest;
      for (const name of ['dropped', 'away']) counter.count(name, 1);
      if (backMs === null) continue;
      readingMs = backMs;
      counter.countTry(cause);
      counter.countBack(cause);
    }
    addEventTallies(totals, counter.tallies);
  }
  return TIMES_MS.map((timeMs, i) => settleEvent(timeMs, totals[i]));
}

test('an event keeps the users that it dropped, even where they come back after the next', () => {
  const outages = [
    { droppedMs: 500, backMs: 600 },
    { droppedMs: 1001, backMs: 1950 },
    { droppedMs: 1002, backMs: 2050 },
    { droppedMs: 4000, backMs: 6000 },
    { droppedMs: 5001, backMs: null },
  ];
  assert.deepEqual(settled(outages, 2), [
    { dropped: 3, lost: 0, recoveryMs: 5000, peakReconnects: 2 },
    { dropped: 1, lost: 0, recoveryMs: null, peakReconnects: 0 },
  ]);
});

test('the figures are the same for any number of workers', async () => {
  const outage = fc
    .tuple(between(0, 9000), between(0, 3000))
    .map(([at, took]) => ({ droppedMs: at, backMs: at + took }));
  await holds(fc.array(outage), between(2, 6), (outages, count) =>
    assert.deepEqual(settled(outages, count), settled(outages, 1)),
  );
});

test("old workers are the worst reload's, whatever other events there are, and unknown if one reload's are", () => {
  const oldMemoryOf = (...pairs) =>
    metricNamed('proxy.oldMemory').read({
      events: pairs.map(([action, oldMemoryBytes]) => ({ action, oldMemoryBytes })),
    });
  assert.equal(oldMemoryOf(['reload', 5], ['restart', null], ['run', 7], ['kill-backend', null]), 7);
  assert.equal(oldMemoryOf(['reload', 5], ['reload', null]), null);
  assert.equal(oldMemoryOf(['restart', null]), null);
});
