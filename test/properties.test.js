import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { sumOf } from '../src/base/numbers.js';
import { parseQuantity } from '../src/base/quantity.js';
import { rotated } from '../src/experiment/order.js';
import { readData } from '../src/plan/data-file.js';
import { planLoad } from '../src/plan/load-plan.js';
import { connectionDueMs, messageDueMs } from '../src/plan/schedule.js';
import { numberInWhole, shareOf, subdivide, WHOLE } from '../src/plan/split.js';
import { Counter } from '../src/results/counter.js';
import { Recorder } from '../src/results/recorder.js';
import { TrialClock } from '../src/results/trial-clock.js';
import { folderWith } from './support/wsbattle.js';

const holds = (...args) => fc.assert(fc.property(...args), { seed: 2027, numRuns: 100 });
const between = (min, max) => fc.integer({ min, max });
const range = (length) => Array.from({ length }, (_, i) => i);
const ascending = (values) => values.toSorted((a, b) => a - b);
const partsOf = (shards, workers) => subdivide(WHOLE, shards).flatMap((shard) => subdivide(shard, workers));

function newCounter() {
  const counter = new Counter(new TrialClock(), { isPaced: false, messageStepMs: 0, connectionStepMs: 0 });
  counter.beginSending({ startMs: 0, startReadingMs: 0, measureFromMs: 0, windowEndMs: null });
  return counter;
}

test('shards and their workers own every connection exactly once, in shares that differ by one at most', () => {
  holds(between(0, 500), between(1, 7), between(1, 7), (total, shards, workers) => {
    const parts = partsOf(shards, workers);
    const shares = parts.map((part) => shareOf(total, part));
    assert.deepEqual(
      ascending(parts.flatMap((part, i) => range(shares[i]).map((own) => numberInWhole(own, part)))),
      range(total),
    );
    assert.ok(Math.max(...shares) - Math.min(...shares) <= 1);
  });
});

test("the parts' schedules interleave into one even schedule", () => {
  holds(between(25, 90), between(1, 5), between(1, 5), between(1, 50_000), (amount, shards, workers, rate) => {
    const plan = planLoad({ amount, rate, 'connect-rate': rate }, ['ws://localhost']);
    const dueTimes = (due, rounds) =>
      ascending(
        partsOf(shards, workers).flatMap((part) =>
          range(rounds * shareOf(amount, part)).map((own) => due(plan, part, own)),
        ),
      );
    assert.deepEqual(
      dueTimes(messageDueMs, 3),
      range(3 * amount).map((number) => (number * 1000) / rate),
    );
    assert.deepEqual(
      dueTimes(connectionDueMs, 1),
      range(amount).map((number) => (number * 1000) / rate),
    );
  });
});

test('recordings merge alike in any order and grouping, to the percentiles of the pooled samples', () => {
  const slice = fc.record({
    second: between(0, 3),
    timesUs: fc.array(between(0, 9e7), { minLength: 1 }),
    code: fc.constantFrom('reset', 'refused'),
  });
  holds(fc.array(slice, { minLength: 2 }), fc.nat(), (slices, cut) => {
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
    const asPart = (merged) => ({ ...merged, timings: { rtt: merged.rtt } });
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
});

test('counts past 32 bits survive a merge', () => {
  const counter = newCounter();
  counter.countReplies(2 ** 33, 0, 0, 1);
  counter.countReplies(1, 0, 0, 500);
  const recording = counter.take(0, 0, 0);
  const { rtt } = new Recorder().add(recording).add(recording).finish();
  assert.deepEqual([rtt.count, rtt.p999Ms], [2 ** 34 + 2, 1]);
});

test('over as many repeats as there are contestants, each takes each place once', () => {
  holds(between(1, 8), (count) => {
    const order = range(count).flatMap((i) => rotated(range(count), i + 1));
    for (const place of range(count))
      assert.deepEqual(ascending(order.filter((_, i) => i % count === place)), range(count));
  });
});

test('a quantity is the same however it is typed, and any other text is refused or a number', () => {
  holds(between(1, 1e6), fc.constantFrom('', ' '), (number, space) => {
    assert.equal(parseQuantity(`${number}${space}s`, 'time'), number * 1000);
    assert.equal(parseQuantity(`${number.toLocaleString('en')}${space}KiB`, 'bytes'), number * 1024);
    assert.equal(parseQuantity(`${number / 1000}${space}k`, 'count'), number);
  });
  holds(fc.string({ unit: fc.constantFrom(...'0123456789.,-+ekmsB ') }), (text) => {
    let value;
    try {
      value = parseQuantity(text, 'time');
    } catch (error) {
      return assert.match(error.message, /write it like/);
    }
    assert.ok(value >= 0 && Number.isFinite(value));
  });
  assert.throws(() => parseQuantity('1,5s', 'time'));
});

test('a CSV gives the same cells whatever its delimiter, line ends, mark and title', (t) => {
  const path = join(folderWith(t), 'data.csv');
  const cell = fc.string({ unit: fc.constantFrom(...'ab ,;"\né\t') }).map((text) => `x${text}`);
  const style = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t'),
    record_delimiter: fc.constantFrom('\n', '\r\n'),
    quoted: fc.constant(true),
  });
  holds(
    fc.array(fc.tuple(cell, cell), { minLength: 1 }),
    style,
    fc.constantFrom('utf8', 'utf16le'),
    fc.constantFrom('', 'Our users\n\n'),
    (rows, options, encoding, title) => {
      writeFileSync(path, `\ufeff${title}${stringify([['User name', 'TOKEN'], ...rows], options)}`, encoding);
      assert.deepEqual(readData(path, ['user_name', 'token'], rows.length).rows, rows);
    },
  );
});
