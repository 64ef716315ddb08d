import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareResults } from '../../../src/analysis/compare.js';
import { fakeBattle, found } from '../../support/results.js';

const run = (cpuMs, swing = 5, parts = {}, plan = {}) =>
  fakeBattle({ a: (round) => ({ cpuMs: cpuMs + swing * (round - 3), ...parts }) }, plan);
const changeOf = (base, next, metric = 'proxy.cpuPerMessage') =>
  compareResults(base, next, 0.1).changes.find((change) => change.metric === metric);

test('compare says better, same, worse or undecided, as plain data, and refuses another workload', () => {
  assert.deepEqual(
    [run(700), run(1060), run(1300), run(1150, 250), run(2000, 0, {}, { repeats: 1 })].map(
      (next) => changeOf(run(1000), next).call,
    ),
    ['better', 'same', 'worse', 'undecided', 'undecided'],
  );
  const comparison = compareResults(run(1000), run(1300), 0.1);
  assert.deepEqual(JSON.parse(JSON.stringify(comparison)), comparison);
  assert.deepEqual(comparison.outcome, { exitCode: 1, summary: 'Regression: 1 worse, 3 same.' });
  assert.throws(
    () => changeOf(run(1000), run(1000, 5, {}, { workload: { rate: 5 } })),
    /different workloads: rate is 10,000 in one and 5/,
  );
  const elsewhere = { ...run(1000), environment: [{ cpuModel: 'other', cpus: 64 }] };
  assert.match(compareResults(run(1000), elsewhere, 0.1).notes[0], /different machines/);
});

test('a slower machine is no regression, and hides no larger one', () => {
  const on = (slowdown, cpuMs) =>
    run(cpuMs, 5, { workers: [{ cpuMs: 500 * slowdown }], backend: { cpuMs: 400 * slowdown } });
  assert.deepEqual(
    [on(1, 1300), on(1.3, 1300), on(1.3, 1800), on(0.7, 1000)].map((next) => changeOf(on(1, 1000), next).call),
    ['worse', 'undecided', 'worse', 'undecided'],
  );
  assert.match(compareResults(on(1, 1000), on(1.3, 1300), 0.1).notes[0], /30% more CPU.*slower/);
});

test('one outlier does not turn a lower ratio into worse', () => {
  const battle = (figures) => fakeBattle({ a: figures }, { repeats: 30 });
  const { call, difference } = changeOf(
    battle(() => ({ rttMs: 10 })),
    battle((round) => ({ rttMs: round === 7 ? 900 : 2 })),
    'rtt.p50',
  );
  assert.deepEqual([call, difference.ratio < 1, difference.gap < 0], ['better', true, true]);
});

test('a new kind of failure is worse, whatever the tolerance', () => {
  const once = (parts) =>
    fakeBattle({ a: (round) => ({ connections: { attempted: 1000, ...(round === 2 && parts) } }) });
  const exitCode = (base, next) => compareResults(once(base), once(next), 10).outcome.exitCode;
  for (const kind of ['failed', 'dropped', 'untried', 'abandoned']) {
    const one = { [kind]: 1 };
    assert.deepEqual([exitCode({}, one), exitCode(one, one), exitCode(one, {})], [1, 0, 0], kind);
  }
  assert.deepEqual([exitCode({ failed: 1 }, { dropped: 1 }), exitCode({ failed: 1 }, { failed: 900 })], [1, 1]);
});

test('peak memory of two kinds, and a figure that the rig set, have no ratio', () => {
  const shared = run(1000, 5, { memoryBytes: 5e6, proxy: { isMemoryAlone: false } });
  const memory = changeOf(shared, run(1000), 'proxy.peakMemory');
  assert.deepEqual([memory.call, memory.difference], ['undecided', null]);
  const at = (rttMs, ...codes) => run(1000, 5, { rttMs, ...found(...codes) });
  const changes = [
    changeOf(at(1), at(9, 'generator-saturated'), 'rtt.p50'),
    changeOf(at(1, 'generator-saturated'), at(9), 'rtt.p50'),
  ];
  assert.deepEqual(
    changes.map(({ call, difference }) => [call, difference]),
    [
      ['undecided', null],
      ['worse', null],
    ],
  );
});

test('compare does not pass a result that ended early, lacks a target, or lost its capacity', () => {
  const steady = () => ({});
  const base = fakeBattle({ a: steady, b: steady });
  assert.equal(compareResults(base, { ...base, complete: false }, 0.1).status, 'unmeasured');
  assert.equal(compareResults(base, fakeBattle({ a: steady }), 0.1).status, 'unmeasured');
  const searched = (rate, atLeast = false) =>
    fakeBattle({ a: () => ({ capacity: { rate, atLeast, steps: [] } }) }, { metrics: ['capacity'] });
  const statuses = [searched(null), searched(1000), searched(1000, true), searched(3900)].map(
    (next) => compareResults(searched(4000), next, 0).status,
  );
  assert.deepEqual(statuses, ['failed', 'failed', 'held', 'held']);
});

test('figures that the new result cannot answer for are a gap, and a shard is refused', () => {
  const lossy = { messages: { sent: 30_000, answered: 29_000, lost: 1000 } };
  for (const [base, next] of [
    [run(1000, 5, lossy), run(9000, 5, lossy)],
    [run(1000), run(1000, 5, { rtt: null, ...found('repeated-id') })],
  ])
    assert.match(compareResults(base, next, 0.1).outcome.summary, /^Could not compare everything/);
  assert.throws(() => compareResults(run(1000), run(1000, 5, {}, { shard: { index: 0, count: 2 } }), 0.1), /merge/);
});
