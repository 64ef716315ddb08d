import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { LOAD_FLAGS } from '../../../src/plan/load-flags.js';
import { planLoad } from '../../../src/plan/load-plan.js';
import { readFlags } from '../../../src/plan/settings.js';
import { numberInWhole, shareOf, subdivide, WHOLE } from '../../../src/plan/split.js';
import { arrivalCount, planStages, seatingOf, stayOf } from '../../../src/plan/stages.js';
import { ascending, between, holds, range } from '../../support/properties.js';

const anyStages = fc
  .array(fc.tuple(between(0, 20), between(0, 60)), { minLength: 1, maxLength: 6 })
  .map((pairs) => planStages(pairs.map(([seconds, users]) => `${seconds}s:${users}`)));
const staysOf = (stages, part) => range(arrivalCount(stages, part)).map((index) => stayOf(stages, part, index));
const plan = (keys) => planLoad(readFlags(LOAD_FLAGS, keys), ['ws://127.0.0.1']);

test('the users of all parts together are never more than half a user off the line', async () => {
  await holds(anyStages, between(1, 5), between(1, 99), (stages, partCount, percent) => {
    const stays = subdivide(WHOLE, partCount).flatMap((part) => staysOf(stages, part));
    for (const { startMs, durationMs, fromUsers, users } of stages.filter((stage) => stage.durationMs > 0)) {
      const atMs = startMs + (durationMs * percent) / 100;
      const openCount = stays.filter(({ fromMs, untilMs }) => fromMs <= atMs && atMs < untilMs).length;
      assert.ok(Math.abs(openCount - fromUsers - ((users - fromUsers) * percent) / 100) <= 0.5 + 1e-9);
    }
  });
});

test('users arrive in order, and no seat is taken twice at once', async () => {
  await holds(anyStages, between(1, 5), (stages, partCount) => {
    for (const part of subdivide(WHOLE, partCount)) {
      const freeAtMs = new Map();
      const stays = staysOf(stages, part);
      for (const { own, fromMs, untilMs } of stays) {
        assert.ok((freeAtMs.get(own) ?? 0) <= fromMs && fromMs <= untilMs);
        freeAtMs.set(own, untilMs);
      }
      const timesMs = stays.map(({ fromMs }) => fromMs);
      assert.deepEqual(timesMs, ascending(timesMs));
    }
  });
});

test('every user has one seat, and the first half of the seats has half of each role', async () => {
  await holds(fc.array(between(1, 200), { minLength: 1, maxLength: 4 }), between(1, 4), (counts, partCount) => {
    const roles = counts.map((count, i) => ({ count, firstNumber: counts.slice(0, i).reduce((a, b) => a + b, 0) }));
    const amount = counts.reduce((a, b) => a + b);
    const early = subdivide(WHOLE, partCount).flatMap((part) => {
      const seating = seatingOf(roles, part);
      assert.deepEqual(ascending(seating), range(shareOf(amount, part)));
      return seating.slice(0, shareOf(Math.floor(amount / 2), part)).map((own) => numberInWhole(own, part));
    });
    for (const { firstNumber, count } of roles) {
      const seated = early.filter((number) => number >= firstNumber && number < firstNumber + count);
      assert.ok(Math.abs(seated.length - count / 2) <= 2 * partCount);
    }
  });
});

test('stages set the amount and the duration, and events are put in order', () => {
  const { amount, durationMs, concurrent, events, reconnectMs } = plan({
    stage: ['30s:1k', '1m : 2,000', '0s:0'],
    at: ['40s:Reload', '5s:run:echo a:b'],
    reconnect: '1s .. 5s',
  });
  assert.deepEqual([amount, durationMs, concurrent, reconnectMs], [2000, 90_000, null, [1000, 5000]]);
  assert.deepEqual(events, [
    { atMs: 5000, action: 'run', command: 'echo a:b' },
    { atMs: 40_000, action: 'reload', command: '' },
  ]);
});

test('a course that cannot be run is refused, with its cause and without its command', () => {
  for (const [keys, pattern] of [
    [{ stage: '1000' }, /must read TIME:USERS/],
    [{ stage: '1000:30s' }, /"30s" is not valid/],
    [{ stage: '30:1000' }, /"30" needs a unit/],
    [{ stage: '1s:1.5' }, /no whole number/],
    [{ stage: '5s:0' }, /no stage has a user/],
    [{ stage: '0s:5' }, /take no time/],
    [{ stage: '25h:5' }, /limit of a day/],
    [{ stage: Array(101).fill('1s:1') }, /limited to 100/],
    [{ stage: '1s:5', amount: 5 }, /exclude each other/],
    [{ stage: '1s:5', publishers: 1 }, /cannot go with deliveries/],
    [{ at: '1s:reload' }, /--at needs a time/],
    [{ reconnect: '1s' }, /--reconnect needs a time/],
    [{ reconnect: '5s..1s', duration: '9s' }, /a range reads like/],
    [{ at: '9s:reload', duration: '9s' }, /not within the load's 9 s/],
    [{ at: '1s:relaod', duration: '9s' }, /did you mean "?reload/],
    [{ at: '1s:run:', duration: '9s' }, /run needs a command/],
    [{ at: '1s:curl -H hush', duration: '9s' }, /^(?!.*hush).*the actions are/],
    [{ at: Array(101).fill('1s:reload'), duration: '9s' }, /limited to 100/],
  ])
    assert.throws(() => plan(keys), pattern);
});
