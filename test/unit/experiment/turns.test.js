import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { takeTurns } from '../../../src/experiment/turns.js';
import { between, holds, range } from '../../support/properties.js';
import { assertWithin } from '../../support/wsbattle.js';

async function played({
  count = 2,
  warmupMs = 0,
  scheduleMs,
  stepMs = 1,
  endOf = () => ({}),
  stopsAfter = Number.POSITIVE_INFINITY,
}) {
  const plays = [];
  const windowsAt = [];
  const turnCount = await takeTurns({
    targets: range(count),
    warmupMs,
    scheduleMs,
    stepMs,
    async play(target, fromMs, toMs) {
      const lengthMs = (toMs ?? scheduleMs) - fromMs;
      const nth = plays.push({ target, fromMs, toMs, lengthMs });
      return { waitMs: 0, growthMs: 0, isDrained: true, ...endOf(target, lengthMs, nth, fromMs) };
    },
    onWindowBegin: async () => windowsAt.push(plays.length),
    isStopped: () => plays.length >= stopsAfter,
  });
  return { plays, windowsAt, turnCount, longestMs: Math.max(...plays.map(({ lengthMs }) => lengthMs)) };
}

test('all targets get the same stretches, which cover the schedule once, and none straddles the warm-up', () =>
  holds(
    between(1, 5),
    fc.oneof(fc.constant(0), between(1, 500)),
    between(1, 3000),
    fc.array(fc.double({ min: 0, max: 30, noNaN: true }), { minLength: 1 }),
    async (count, warmupMs, durationMs, waitsMs) => {
      const endOf = (_target, _lengthMs, nth) => ({
        waitMs: waitsMs[nth % waitsMs.length],
        growthMs: waitsMs[(3 * nth) % waitsMs.length] / 10,
      });
      const { plays, windowsAt, turnCount } = await played({
        count,
        warmupMs,
        scheduleMs: warmupMs + durationMs,
        endOf,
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

const longestMs = async (endOf, more) => (await played({ scheduleMs: 10_000, endOf, ...more })).longestMs;

test('turns stay short after a hiccup, and are ten times a slow step or a distant reply', async () => {
  assert.equal(await longestMs((_target, _lengthMs, nth) => (nth === 9 ? { waitMs: 500, growthMs: 500 } : {})), 25);
  assert.equal(await longestMs(undefined, { stepMs: 20 }), 200);
  assertWithin(await longestMs((target) => ({ waitMs: 20 * target })), 200, 300);
});

test('a target that falls behind by 3%, or stalls, soon gets the rest in one piece', async () => {
  assert.ok((await longestMs((target, lengthMs) => ({ growthMs: 0.03 * target * lengthMs }))) > 9000);
  assert.ok((await longestMs((_target, _lengthMs, nth) => ({ isDrained: nth !== 5 }))) > 9000);
  assert.equal(await longestMs((target, lengthMs) => ({ growthMs: 0.01 * target * lengthMs })), 25);
});

test('a target that was slow only in the warm-up has short turns in the window', async () => {
  const endOf = (_target, _lengthMs, _nth, fromMs) => ({ isDrained: fromMs >= 1000 });
  const { plays, windowsAt } = await played({ warmupMs: 1000, scheduleMs: 2000, endOf });
  assert.equal(plays.length - windowsAt[0], 2 * 40);
});

test('a stop lets every target finish the time round', async () => {
  const { plays, turnCount } = await played({ count: 3, scheduleMs: 1000, stopsAfter: 4 });
  assert.deepEqual([plays.length, turnCount], [6, 2]);
});
