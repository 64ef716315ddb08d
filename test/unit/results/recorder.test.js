import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { sumOf } from '../../../src/base/numbers.js';
import { Counter } from '../../../src/results/counter.js';
import { Recorder } from '../../../src/results/recorder.js';
import { TrialClock } from '../../../src/results/trial-clock.js';
import { ascending, between, SEED } from '../../support/properties.js';

function newCounter() {
  const counter = new Counter(new TrialClock(), { isPaced: false, messageStepMs: 0, connectionStepMs: 0 });
  counter.beginSending({ startMs: 0, startReadingMs: 0, measureFromMs: 0, windowEndMs: null });
  return counter;
}

test('recordings merge alike in any order and grouping, to the percentiles of the pooled samples', async () => {
  const slice = fc.record({
    second: between(0, 3),
    timesUs: fc.array(between(0, 9e7), { minLength: 1 }),
    code: fc.constantFrom('reset', 'refused'),
  });
  const property = fc.property(fc.array(slice, { minLength: 2, maxLength: 6 }), fc.nat(), (slices, cut) => {
    const recordings = slices.map(({ second, timesUs, code }) => {
      const counter = newCounter();
      for (const timeUs of timesUs) counter.countReplies(1, 0, 0, timeUs / 1000);
      counter.countError(code, 1, () => '');
      return counter.take(second, 0, 1);
    });
    const merge = (parts) => parts.reduce((recorder, part) => recorder.add(part), new Recorder()).finish();
    const essence = ({ rtt, messages, errors, connections, series }) => [
      { ...rtt, meanMs: rtt.meanMs.toPrecision(9), hdr: 0 },
      messages,
      errors,
      connections,
      series.map((entry) => [entry.answered, entry.rtt.p99Ms]),
    ];
    const asPart = (merged) => ({ ...merged, events: [], timings: { rtt: merged.rtt } });
    const whole = merge(recordings);
    const at = cut % recordings.length;
    assert.deepEqual(
      essence(merge([recordings.slice(at).reverse(), recordings.slice(0, at)].map(merge).map(asPart))),
      essence(whole),
    );

    const pooledMs = ascending(slices.flatMap(({ timesUs }) => timesUs)).map((timeUs) => timeUs / 1000);
    const medianMs = pooledMs[Math.ceil(pooledMs.length / 2) - 1];
    assert.deepEqual(
      [whole.rtt.minMs, whole.rtt.maxMs, whole.rtt.count],
      [pooledMs[0], pooledMs.at(-1), pooledMs.length],
    );
    assert.ok(Math.abs(whole.rtt.p50Ms - medianMs) <= medianMs / 1000);
    assert.ok(Math.abs(whole.rtt.meanMs - sumOf(pooledMs, Number) / pooledMs.length) < 1e-6);
  });
  // Each draw encodes and decodes dozens of histograms.
  await fc.assert(property, { seed: SEED, numRuns: 20 });
});

test('counts past 32 bits survive a merge', () => {
  const counter = newCounter();
  counter.countReplies(2 ** 33, 0, 0, 1);
  counter.countReplies(1, 0, 0, 500);
  const recording = counter.take(0, 0, 0);
  const { rtt } = new Recorder().add(recording).add(recording).finish();
  assert.deepEqual([rtt.count, rtt.p999Ms], [2 ** 34 + 2, 1]);
});
