import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { OpenGauge, OpenTimeline } from '../../../src/results/open-timeline.js';
import { ascending, between, holds, range } from '../../support/properties.js';

const END_MS = 4000;
const life = fc
  .tuple(between(0, 2500), between(1, 1200))
  .map(([fromMs, lengthMs]) => [fromMs + 0.25, fromMs + lengthMs]);
const openAt = (lives, atMs) => lives.filter(([fromMs, toMs]) => fromMs < atMs && atMs <= toMs).length;

/** Each worker hands its samples over at moments of its own. */
function timelineOf(workers) {
  const timeline = new OpenTimeline();
  for (const { lives, takesMs } of workers) {
    const gauge = new OpenGauge();
    const changes = lives.flatMap(([fromMs, toMs]) => [
      [fromMs, 1],
      [toMs + 0.1, -1],
    ]);
    for (const [atMs, difference] of [...changes, ...[...takesMs, END_MS].map((atMs) => [atMs, 0])].sort(
      (a, b) => a[0] - b[0],
    )) {
      if (difference === 0) timeline.add(gauge.take(atMs).samples);
      else gauge.change(difference, atMs);
    }
  }
  return timeline;
}

test("the workers' peak is a number that really was open, and no less than any that lasted a tick", async () => {
  const worker = fc.record({ lives: fc.array(life), takesMs: fc.array(between(0, END_MS)).map(ascending) });
  await holds(fc.array(worker, { minLength: 1, maxLength: 5 }), (workers) => {
    const lives = workers.flatMap((own) => own.lives);
    const { peak, peakSpan } = timelineOf(workers).finish(0, 0);
    assert.equal(peak, Math.max(...range(END_MS / 10).map((tick) => openAt(lives, 10 * tick))));
    for (let atMs = peakSpan.fromMs; atMs <= peakSpan.toMs; atMs += 10) assert.equal(openAt(lives, atMs), peak);
  });
});

test('peaks at different moments are not added', () => {
  const workers = range(8).map((i) => ({ lives: Array(3).fill([100 * i + 1, 100 * i + 50]), takesMs: [] }));
  assert.equal(timelineOf(workers).finish(0, 0).peak, 3);
});

test('a second has its most and its fewest, and a peak between two ticks is known to its own worker', () => {
  const timeline = timelineOf([
    {
      lives: [
        [1, 2500],
        [1200, 1300],
      ],
      takesMs: [],
    },
  ]);
  assert.deepEqual(
    [0, 1].map((second) => timeline.closeSecond(second)),
    [
      { open: 1, leastOpen: 0 },
      { open: 2, leastOpen: 1 },
    ],
  );
  const gauge = new OpenGauge();
  gauge.change(5, 11);
  gauge.change(-5, 12);
  assert.deepEqual([gauge.take(30).peak, gauge.take(60).peak], [5, 0]);
  assert.deepEqual(timeline.finish(5, 11), { peak: 5, peakSpan: { fromMs: 11, toMs: 11 } });
});
