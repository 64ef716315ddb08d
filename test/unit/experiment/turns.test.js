import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { takeTurns } from '../../../src/experiment/turns.js';
import { between, holdsAsync, range } from '../../support/properties.js';

async function played({
  count = 2,
  warmupMs = 0,
  scheduleMs,
  waitOf = () => 0,
  stopsAfter = Number.POSITIVE_INFINITY,
}) {
  const plays = [];
  const windowsAt = [];
  const turnCount = await takeTurns({
    targets: range(count),
    warmupMs,
    scheduleMs,
    async play(target, fromMs, toMs) {
      const lengthMs = (toMs ?? scheduleMs) - fromMs;
      return waitOf(target, lengthMs, plays.push({ target, fromMs, toMs, lengthMs }));
    },
    onWindowBegin: async () => windowsAt.push(plays.length),
    isStopped: () => plays.length >= stopsAfter,
  });
  return { plays, windowsAt, turnCount, longestMs: Math.max(...plays.map(({ lengthMs }) => lengthMs)) };
}

test('all targets get the same stretches, which cover the schedule once, and none straddles the warm-up', () =>
  holdsAsync(
    between(1, 5),
    fc.oneof(fc.constant(0), between(1, 500)),
    between(1, 3000),
    fc.array(fc.double({ min: 0, max: 30, noNaN: true }), { minLength: 1 }),
    async (count, warmupMs, durationMs, waitsMs) => {
      const waitOf = (_target, _lengthMs, nth) => waitsMs[nth % waitsMs.length];
      const { plays, windowsAt, turnCount } = await played({
        count,
        warmupMs,
        scheduleMs: warmupMs + durationMs,
        waitOf,
      });
      const [own, ...others] = range(count).map((i) =>
        plays.filter(({ target }) => target === i).map(({ fromMs, toMs }) => [fromMs, toMs]),
      );
      for (const other of others) assert.deepEqual(other, own);
      assert.deepEqual([...own.map(([fromMs]) => fromMs), null], [0, ...own.map(([, toMs]) => toMs)]);
      assert.deepEqual([own.length, windowsAt.length], [turnCount, 1]);
      assert.ok(plays.every(({ fromMs, toMs }, i) => (i < windowsAt[0] ? toMs <= warmupMs : fromMs >= warmupMs)));
    },
  ));

test('each target takes each place about as often', async () => {
  const { plays } = await played({ count: 3, scheduleMs: 3000 * 25 });
  const counts = Array(9).fill(0);
  for (const [i, { target }] of plays.entries()) counts[3 * target + (i % 3)]++;
  // Seven standard deviations either way.
  assert.ok(
    counts.every((count) => Math.abs(count - 1000) < 180),
    counts.join(),
  );
});

test('turns stay short after a hiccup, fit a slow reply, and grow without end behind a backlog', async () => {
  const longestMs = async (waitOf) => (await played({ scheduleMs: 10_000, waitOf })).longestMs;
  assert.equal(await longestMs((_target, _lengthMs, nth) => (nth === 9 ? 500 : 1)), 25);
  const slowMs = await longestMs((target) => 20 * target);
  assert.ok(slowMs >= 200 && slowMs <= 300, `${slowMs} ms`);
  assert.ok((await longestMs((target, lengthMs) => 0.2 * target * lengthMs)) > 1500);
});

test('a stop lets every target finish the time round', async () => {
  const { plays, turnCount } = await played({ count: 3, scheduleMs: 1000, stopsAfter: 4 });
  assert.deepEqual([plays.length, turnCount], [6, 2]);
});
