import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Ticker } from '../../../src/load/ticker.js';
import { FakeClock } from '../../support/fakes.js';
import { range } from '../../support/properties.js';

/** A ticker with a task for each list of due times. Each act takes `costMs`. */
function ticking(schedules, { burst = 4, costMs = 0 } = {}) {
  const clock = new FakeClock();
  const ticker = new Ticker(clock);
  const acts = [];
  for (const [task, dueMs] of schedules.entries()) {
    const act = (atMs) => {
      acts.push({ task, dueMs: dueMs.shift(), atMs });
      clock.stall(costMs);
    };
    ticker.add({ burst, act, dueAtMs: () => dueMs[0] ?? Number.POSITIVE_INFINITY });
  }
  ticker.wake();
  return { clock, ticker, acts };
}

test('tasks act when they are due, on one timer, and none is left when they are done', () => {
  const { clock, acts } = ticking([[10, 30, 200_000], [20]]);
  clock.runUntil(15);
  assert.deepEqual([acts.length, clock.timers.size], [1, 1]);
  clock.runUntil(1e6);
  assert.deepEqual([acts.map(({ atMs }) => atMs), clock.timers.size], [[10, 20, 30, 200_000], 0]);
});

test('after a stall it catches up in bursts, and lets sockets be read between them', () => {
  const { clock, acts } = ticking([range(10)]);
  clock.stall(100);
  const counts = [];
  while (clock.immediates.length > 0) counts.push(clock.immediates.shift()() ?? acts.length);
  assert.deepEqual(counts, [4, 8, 10]);
});

test('each act is told the time at which it really happens', () => {
  const { clock, acts } = ticking(
    [
      [0, 0],
      [0, 0],
    ],
    { costMs: 3 },
  );
  clock.runUntil(100);
  assert.deepEqual(
    acts.map(({ atMs }) => atMs),
    [0, 3, 6, 9],
  );
});

test('waking brings a sleep forward, and stopping ends it', () => {
  const dueMs = [500];
  const { clock, ticker, acts } = ticking([dueMs]);
  clock.runUntil(10);
  dueMs.unshift(20);
  ticker.wake();
  ticker.wake();
  assert.equal(clock.immediates.length, 1);
  clock.runUntil(30);
  ticker.stop();
  assert.equal(clock.timers.size, 0);
  clock.runUntil(1000);
  assert.deepEqual(acts, [{ task: 0, dueMs: 20, atMs: 20 }]);
});

test('of tasks that are due together, each goes first as often as the others', () => {
  const { clock, acts } = ticking(range(3).map(() => range(3000)));
  clock.runUntil(3000);
  for (const task of range(3)) {
    // Seven standard deviations either way.
    const firstCount = acts.filter((act, i) => i % 3 === 0 && act.task === task).length;
    assert.ok(Math.abs(firstCount - 1000) < 180, `task ${task} went first ${firstCount} times`);
  }
});
