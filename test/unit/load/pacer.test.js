import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { Pacer } from '../../../src/load/pacer.js';
import { Ticker } from '../../../src/load/ticker.js';
import { planLoad } from '../../../src/plan/load-plan.js';
import { WHOLE } from '../../../src/plan/split.js';
import { FakeClock, spy } from '../../support/fakes.js';
import { between, holds, range } from '../../support/properties.js';

function pacing(settings) {
  const plan = planLoad(settings, ['ws://127.0.0.1']);
  const clock = new FakeClock();
  const ticker = new Ticker(clock);
  const listener = spy({ wake: () => ticker.wake(), isOvertime: () => false });
  const pacer = new Pacer({ plan, part: WHOLE }, listener);
  ticker.add(pacer);
  const sends = [];
  const users = range(plan.amount).map((number) => ({
    number,
    left: plan.messages ?? Number.POSITIVE_INFINITY,
    get hasMoreToSend() {
      return this.left > 0;
    },
    sendPlanned(atMs, plannedAtMs) {
      this.left--;
      sends.push({ number, atMs, plannedAtMs });
    },
    stopSending() {
      this.left = 0;
    },
  }));
  const join = (some = users) => some.map((user) => pacer.join(user, clock.nowMs()));
  return { pacer, clock, listener, users, join, sent: (key) => sends.map((send) => send[key]) };
}

test('messages go round the users at even steps, and the one that is due as the window ends stays out', () => {
  for (const pace of [{ rate: 100 }, { interval: 30 }]) {
    const { pacer, clock, users, join, sent } = pacing({ amount: 3, duration: 70, ...pace });
    join();
    pacer.play(100, 70, true);
    clock.runUntil(1000);
    assert.deepEqual(sent('number'), [0, 1, 2, 0, 1, 2, 0]);
    assert.deepEqual([sent('atMs'), sent('plannedAtMs')], Array(2).fill([100, 110, 120, 130, 140, 150, 160]));
    assert.ok(users.every((user) => !user.hasMoreToSend));
  }
});

test('a stall moves no planned time, and skips no message', () => {
  const { pacer, clock, join, sent } = pacing({ amount: 2, rate: 100, duration: 60 });
  join();
  pacer.play(0, 60, true);
  clock.runUntil(15);
  clock.stall(30);
  clock.runUntil(1000);
  assert.deepEqual(
    [sent('plannedAtMs'), sent('atMs')],
    [
      [0, 10, 20, 30, 40, 50],
      [0, 10, 45, 45, 45, 50],
    ],
  );
});

test("a lost user's messages go to the others under --rate, and not under --interval", () => {
  for (const [pace, expected] of [
    [{ rate: 100 }, [0, 10, 20, 30]],
    [{ interval: 20 }, [0, 20]],
  ]) {
    const { pacer, clock, users, join, sent } = pacing({ amount: 2, duration: 40, ...pace });
    join();
    users[1].left = 0;
    pacer.play(0, 40, true);
    clock.runUntil(1000);
    assert.deepEqual(sent('atMs'), expected);
  }
});

test('users that arrive over time each keep their own interval', () => {
  const { pacer, clock, users, join, sent } = pacing({ amount: 2, messages: 2, interval: 100, 'connect-rate': 10 });
  pacer.play(0, Number.POSITIVE_INFINITY, true);
  for (const [i, atMs] of [5, 42].entries()) clock.runUntil(atMs) ?? join([users[i]]);
  clock.runUntil(1000);
  assert.deepEqual(sent('plannedAtMs'), [5, 42, 105, 142]);
});

test('it tells when a user comes after there was none to send on, and stops them all in overtime', () => {
  const { pacer, clock, listener, users, join, sent } = pacing({ amount: 2, messages: 2, rate: 100, 'max-open': 1 });
  join([users[0]]);
  pacer.play(0, Number.POSITIVE_INFINITY, true);
  clock.runUntil(500);
  listener.isOvertime = () => true;
  join([users[1]]);
  clock.runUntil(1000);
  assert.deepEqual([listener.callsTo('onUnstarved'), sent('number'), users[1].hasMoreToSend], [[[500]], [0, 0], false]);
});

test('however the schedule is cut into turns, each message goes once, in its own turn', async () => {
  await holds(
    between(1, 7),
    between(1, 5000),
    fc.array(between(1, 200), { minLength: 1 }),
    (amount, rate, lengthsMs) => {
      const duration = lengthsMs.reduce((a, b) => a + b);
      const { pacer, clock, join, sent } = pacing({ amount, rate, duration });
      join();
      let untilMs = 0;
      for (const lengthMs of lengthsMs) {
        const zeroAtMs = clock.nowMs() - untilMs;
        untilMs += lengthMs;
        pacer.play(zeroAtMs, untilMs, untilMs === duration);
        clock.runUntil(clock.nowMs() + 1000);
        assert.deepEqual([sent('number').length, pacer.hasCaughtUp], [Math.ceil((rate * untilMs) / 1000), true]);
      }
      assert.deepEqual(
        sent('number'),
        sent('number').map((_, i) => i % amount),
      );
    },
  );
});
