import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { addSlices, cutOffByDrops, SliceCounter } from '../../../src/results/delivery-slices.js';
import { between, holds } from '../../support/properties.js';

const DURATION_MS = 3200;
const SLICE_MS = 100;
const TIMEOUT_MS = 300;
const MEMBERS = 3;
const atMs = between(SLICE_MS, DURATION_MS);
const worker = between(0, 1);

test('no loss near an absence is blamed on the server, and every loss a slice away from all is', () =>
  holds(
    fc.array(fc.record({ atMs, lostCount: between(0, MEMBERS), from: worker, to: worker })),
    fc.array(fc.record({ atMs, awayMs: between(0, 500), worker }), { maxLength: 4 }),
    (messages, absences) => {
      let nowMs = 0;
      const counters = [0, 1].map(() => new SliceCounter(DURATION_MS, TIMEOUT_MS, () => nowMs));
      for (const { atMs, lostCount, from, to } of messages) {
        counters[from].countPublished(1000 * atMs, 'topic', false);
        for (let i = lostCount; i < MEMBERS; i++) counters[to].countReceived(1000 * atMs);
      }
      for (const absence of absences.toSorted((a, b) => a.atMs - b.atMs)) {
        nowMs = absence.atMs;
        counters[absence.worker].countAway('topic', { drops: MEMBERS, published: 0 });
        counters[absence.worker].noteAbsence(absence.awayMs, true);
      }
      const isNear = (sentMs, slackMs) =>
        absences.some(({ atMs, awayMs }) => sentMs >= atMs - awayMs - TIMEOUT_MS - slackMs && sentMs <= atMs + slackMs);
      const lostBeyond = (slackMs) =>
        messages.reduce((sum, { atMs, lostCount }) => sum + (isNear(atMs, slackMs) ? 0 : lostCount), 0);
      const slices = counters.reduce((total, own) => addSlices(total, own.slices), null);
      const lostCount = messages.reduce((sum, { lostCount }) => sum + lostCount, 0);
      const count = lostCount - cutOffByDrops(slices, { topic: { members: MEMBERS } });
      assert.ok(count <= lostBeyond(0) && count >= lostBeyond(SLICE_MS));
    },
  ));

/** Ten messages to 20 members are all lost, and then one user is away for a moment. */
function cutOffAfter(publishedAtMs, away, droppedAtMs) {
  const counter = new SliceCounter(DURATION_MS, TIMEOUT_MS, () => droppedAtMs);
  for (let i = 0; i < 10; i++) counter.countPublished(1000 * publishedAtMs, 'topic', false);
  counter.countPublished(1000 * 1000, 'quiet', false);
  counter.countAway('topic', away);
  counter.noteAbsence(0, true);
  return cutOffByDrops(counter.slices, { topic: { members: 20 }, quiet: { members: 0 } });
}

test('a drop explains no more than its user was owed, or had published', () => {
  assert.equal(cutOffAfter(2000, { drops: 1, published: 0 }, 2100), 10);
  assert.equal(cutOffAfter(2000, { drops: 0, published: 3 }, 2100), 60);
});

test('losses of the warm-up are explained only by a drop soon after it', () => {
  const cutOff = (droppedAtMs) => cutOffAfter(0, { drops: 20, published: 0 }, droppedAtMs);
  assert.deepEqual([cutOff(1100), cutOff(3000)], [200, 0]);
});
