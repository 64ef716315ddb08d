import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { addSlices, missingWithAllThere, SliceCounter } from '../../../src/results/delivery-slices.js';
import { between, holds } from '../../support/properties.js';

const DURATION_MS = 3200;
const SLICE_MS = 100;
const TIMEOUT_MS = 300;
const MEMBERS = 3;
const atMs = between(1, DURATION_MS);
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
        counters[absence.worker].noteAbsence(absence.awayMs, true);
      }
      const isNear = (sentMs, slackMs) =>
        absences.some(({ atMs, awayMs }) => sentMs >= atMs - awayMs - TIMEOUT_MS - slackMs && sentMs <= atMs + slackMs);
      const lostBeyond = (slackMs) =>
        messages.reduce((sum, { atMs, lostCount }) => sum + (isNear(atMs, slackMs) ? 0 : lostCount), 0);
      const slices = counters.reduce((total, own) => addSlices(total, own.slices), null);
      const count = missingWithAllThere(slices, { topic: { members: MEMBERS } });
      assert.ok(count <= lostBeyond(0) && count >= lostBeyond(SLICE_MS));
    },
  ));
