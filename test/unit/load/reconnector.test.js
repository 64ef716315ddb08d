import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Reconnector } from '../../../src/load/reconnector.js';
import { Counter } from '../../../src/results/counter.js';
import { TrialClock } from '../../../src/results/trial-clock.js';

test('past the end, a user that fails its last try is stranded, and one that came back on it is not', () => {
  const counter = new Counter(new TrialClock(), { isPaced: true, messageStepMs: 0, connectionStepMs: 0 });
  const clock = { nowMs: () => 10, setTimeout: (act) => act() };
  const reconnector = new Reconnector({ reconnectMs: [0, 0], events: [] }, counter, clock, { start() {}, wake() {} });
  reconnector.begin(() => 5);
  const drop = (identity) => {
    reconnector.onDropped(identity, { code: 'hang-up' }, 0);
    return reconnector.onEnded(identity, false);
  };
  const [lucky, refused] = [{}, {}];
  for (const identity of [lucky, refused]) {
    assert.equal(drop(identity), true);
    reconnector.act(10);
  }
  reconnector.onBack(lucky);
  assert.deepEqual([drop(lucky), reconnector.onEnded(refused, true), reconnector.awayCount], [false, false, 0]);
  assert.equal(counter.connections.take(0).connections.stranded, 1);
});
