import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { RateMeter } from '../../../src/results/rate-meter.js';
import { between, holds, range } from '../../support/properties.js';

const rateOf = ({ count, fromMs, toMs }) => (1000 * count) / (toMs - fromMs);
const assertNear = (value, expected) => assert.ok(Math.abs(value / expected - 1) < 1e-3, `${value} for ${expected}`);

/** Turns of so many paced messages each, an hour apart. `answerAt` gives a reply's time from the start of its turn. */
function spanOf(stepMs, counts, answerAt, warmupMs = 0) {
  const meter = new RateMeter(stepMs);
  for (const [turn, count] of counts.entries()) {
    const startMs = 3.6e6 * (turn + 1);
    meter.beginTurn({ startMs, startReadingMs: 0, measureFromMs: startMs + warmupMs, windowEndMs: null });
    const replies = range(count).map((i) => [startMs + i * stepMs, startMs + answerAt(i)]);
    for (const [dueAtMs, atMs] of replies.sort((a, b) => a[1] - b[1])) meter.note(1, dueAtMs, atMs);
  }
  return meter.finish();
}

const turns = fc.array(between(1, 200), { minLength: 1 });

test('a steady delay lowers no rate, and nor do the pauses between turns', async () => {
  await holds(between(1, 500), turns, between(0, 5000), (stepMs, counts, delayMs) => {
    const span = spanOf(stepMs, counts, (i) => i * stepMs + delayMs);
    assert.equal(
      span.count,
      counts.reduce((a, b) => a + b),
    );
    assertNear(rateOf(span), 1000 / stepMs);
  });
});

test('however replies bunch, a rate is never more than was offered', async () => {
  await holds(between(1, 50), fc.array(between(0, 3000), { minLength: 1, maxLength: 50 }), (stepMs, delaysMs) => {
    assert.ok(rateOf(spanOf(stepMs, [delaysMs.length], (i) => i * stepMs + delaysMs[i])) <= 1000.001 / stepMs);
  });
});

test('a server that is offered more than it carries gets its own rate, to within one message', async () => {
  await holds(
    between(1, 10),
    between(1, 40),
    between(50, 500),
    between(0, 40),
    (stepMs, extraMs, count, warmupCount) => {
      const serviceMs = stepMs + extraMs;
      const span = spanOf(stepMs, [count], (i) => (i + 1) * serviceMs, warmupCount * serviceMs);
      assert.ok(Math.abs(span.count - (span.toMs - span.fromMs) / serviceMs) <= 1, JSON.stringify(span));
    },
  );
});

test('the warm-up is left out, the drain is counted apart, and silence to the end of a window lowers the rate', () => {
  const windowed = (timesMs) => {
    const meter = new RateMeter(0);
    meter.beginTurn({ startMs: 0, startReadingMs: 0, measureFromMs: 100, windowEndMs: 1100 });
    for (const atMs of timesMs) meter.note(5, atMs, atMs);
    return meter.finish();
  };
  assert.deepEqual(windowed([50, 600, 2100]), { count: 10, inWindow: 5, fromMs: 100, toMs: 2100 });
  assert.equal(rateOf(windowed([110, 120])), 10);
  assert.equal(windowed([50]), undefined);
});
