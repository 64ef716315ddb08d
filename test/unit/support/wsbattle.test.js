import assert from 'node:assert/strict';
import { test } from 'node:test';
import { conclude } from '../../../src/analysis/conclusion.js';
import { fakeBattle, found } from '../../support/results.js';
import { assertOutcome, FAILED_OR_LATE, HELD_OR_LATE } from '../../support/wsbattle.js';

function passes(expectedCode, parts) {
  const result = fakeBattle({ a: () => parts }, { repeats: 1 });
  try {
    assertOutcome(expectedCode, { ...result, ...conclude(result) });
    return true;
  } catch (error) {
    if (error instanceof assert.AssertionError) return false;
    throw error;
  }
}

test('the tests excuse exit 3 for noise alone, and never let it hide the other outcome', () => {
  for (const [parts, held, failed] of [
    [{}, true, false],
    [found('schedule-missed', 'generator-stalled'), true, false],
    [{ ...found('schedule-missed'), lost: 1 }, false, true],
    [found('count-mismatch'), false, false],
    [found('schedule-missed', 'generator-lost'), false, false],
  ])
    assert.deepEqual(
      [passes(HELD_OR_LATE, parts), passes(FAILED_OR_LATE, parts)],
      [held, failed],
      JSON.stringify(parts),
    );
});

test('the tests notice counts that do not add up', () => {
  assert.equal(passes(0, { connections: { attempted: 101 } }), false);
});
