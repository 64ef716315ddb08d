import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Opener } from '../../../src/load/opener.js';
import { Ticker } from '../../../src/load/ticker.js';
import { planLoad } from '../../../src/plan/load-plan.js';
import { subdivide, WHOLE } from '../../../src/plan/split.js';
import { FakeClock } from '../../support/fakes.js';
import { between, holds, range } from '../../support/properties.js';

/** Handshakes take `handshakeMs`, and connections then last `lifeMs`. One that `timesOut` ends with its handshake. */
function opening(
  settings,
  { handshakeMs = 10, lifeMs = 1e9, sockets = 1e6, part = WHOLE, timesOut = () => false } = {},
) {
  const clock = new FakeClock();
  const ticker = new Ticker(clock);
  const seen = { starts: [], handshakes: 0, mostHandshakes: 0, live: 0, mostLive: 0, untried: 0 };
  const end = () => {
    seen.live--;
    opener.onEnded();
  };
  const start = (own, dueAtMs) => {
    seen.starts.push([own, dueAtMs, clock.nowMs()]);
    seen.mostHandshakes = Math.max(seen.mostHandshakes, ++seen.handshakes);
    seen.mostLive = Math.max(seen.mostLive, ++seen.live);
    clock.setTimeout(() => {
      seen.handshakes--;
      if (timesOut(own)) seen.untried += opener.onNotOpened(true, clock.nowMs());
      else opener.onOpened();
      clock.setTimeout(end, timesOut(own) ? 0 : lifeMs);
    }, handshakeMs);
  };
  const job = { plan: planLoad(settings, ['ws://127.0.0.1']), part, socketsPerUrl: sockets };
  const opener = new Opener(job, { start, wake: () => ticker.wake() });
  ticker.add(opener);
  opener.play(0, Number.POSITIVE_INFINITY);
  return { opener, clock, seen };
}

function after(ms, ...args) {
  const { opener, clock, seen } = opening(...args);
  clock.runUntil(ms);
  return { ...seen, opener };
}

test('100 handshakes are in flight by default, and all of them with -C 0 or a --connect-rate that asks for it', () => {
  assert.deepEqual(
    [{}, { concurrent: 0 }, { concurrent: 7 }, { 'connect-rate': 100_000 }].map(
      (own) => after(1e4, { amount: 300, ...own }).mostHandshakes,
    ),
    [100, 300, 7, 300],
  );
});

test('every connection starts once, and no cap is passed', async () => {
  await holds(
    between(1, 60),
    between(1, 9),
    between(1, 20),
    between(1, 20),
    between(0, 50),
    (amount, concurrent, maxOpen, sockets, lifeMs) => {
      const { starts, mostHandshakes, mostLive, opener } = after(
        1e5,
        { amount, concurrent, 'max-open': maxOpen },
        { sockets, lifeMs },
      );
      assert.deepEqual(
        starts.map(([own]) => own),
        range(amount),
      );
      assert.equal(mostHandshakes, Math.min(amount, concurrent, maxOpen, sockets));
      assert.ok(mostLive <= Math.min(maxOpen, sockets));
      assert.ok(!opener.hitFileLimit || (mostLive === sockets && sockets < maxOpen));
    },
  );
  assert.ok(after(1e3, { amount: 5 }, { sockets: 2 }).opener.hitFileLimit);
});

test('a worker starts its own places on the schedule, and keeps their due times when it is held back', () => {
  const part = subdivide(WHOLE, 2)[1];
  const settings = { amount: 6, 'connect-rate': 100 };
  assert.deepEqual(after(1e3, settings, { part }).starts, [
    [0, 10, 10],
    [1, 30, 30],
    [2, 50, 50],
  ]);
  assert.deepEqual(after(1e3, { ...settings, concurrent: 2 }, { part, handshakeMs: 100 }).starts, [
    [0, 10, 10],
    [1, 30, 110],
    [2, 50, 210],
  ]);
});

test('in turns, each connection starts in the stretch that it is due in', () => {
  const { opener, clock, seen } = opening({ amount: 4, 'connect-rate': 100 });
  opener.play(0, 20);
  clock.runUntil(500);
  assert.deepEqual([seen.starts.length, opener.hasCaughtUp, opener.hasStartedAll], [2, true, false]);
  opener.play(480, 40);
  clock.runUntil(1000);
  assert.deepEqual(
    [seen.starts.slice(2), opener.hasStartedAll],
    [
      [
        [2, 500, 500],
        [3, 510, 510],
      ],
      true,
    ],
  );
});

test('a long silence ends the trying, unless some handshake gets through or a rate bounds the run', () => {
  const settings = { amount: 100, concurrent: 1, timeout: 1000 };
  const silent = { handshakeMs: 1000, timesOut: () => true };
  const { starts, untried } = after(1e6, settings, silent);
  assert.deepEqual([starts.length, untried], [16, 84]);
  assert.equal(after(1e6, settings, { ...silent, timesOut: (own) => own % 10 > 0 }).starts.length, 100);
  assert.equal(after(1e6, { ...settings, 'connect-rate': 1 }, silent).starts.length, 100);
});
