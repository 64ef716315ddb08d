import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fieldsOf } from '../src/analysis/cells.js';
import { judgeClaims } from '../src/analysis/claims.js';
import { compareResults } from '../src/analysis/compare.js';
import { outcomeOf } from '../src/analysis/outcome.js';
import { estimate } from '../src/analysis/statistics.js';
import { judgeFields } from '../src/analysis/verdicts.js';
import { fakeBattle, seededNormal } from './support/results.js';

const normal = seededNormal(2027);
const around = (value, noise) => value * Math.exp(noise * normal());

/** As noisy as real repeats: 6% in CPU, 10% in the median, and a p99 that now and then leaps. */
const proxy =
  ({ cpu = 1, addedMs = 0 } = {}) =>
  () => ({
    cpuMs: 10 * Math.round(around(66 * cpu, 0.06)),
    rttMs: around(0.1, 0.1) + addedMs,
    p99Ms: around(normal() > 1.3 ? 4 : 0.5, 0.3) + addedMs,
    memoryBytes: around(1e7, 0.005),
  });
const verdictsOf = (result) => judgeFields(result, fieldsOf(result))[0];
const shareOf = (tries, attempt) => Array.from({ length: tries }, attempt).filter(Boolean).length / tries;

test('the interval is the t interval', () => {
  const { mean, margin } = estimate([21, 22, 24, 25]);
  assert.deepEqual([mean, margin.toFixed(3)], [23, '2.905']);
});

for (const repeats of [2, 3, 5, 10]) {
  test(`one proxy under two names has a false winner or regression in at most 1 of 20 battles of ${repeats} repeats`, () => {
    const twice = () => fakeBattle({ a: proxy(), b: proxy() }, { repeats });
    assert.ok(shareOf(400, () => verdictsOf(twice()).some(({ winner }) => winner)) <= 0.05);
    assert.ok(shareOf(200, () => compareResults(twice(), twice(), 0).status === 'failed') <= 0.05);
  });
}

test('six equal proxies do not raise that chance', () => {
  const six = () => fakeBattle(Object.fromEntries([...'abcdef'].map((name) => [name, proxy()])));
  assert.ok(shareOf(200, () => verdictsOf(six()).some(({ sentence }) => /wins|ahead/.test(sentence))) <= 0.05);
});

test('30% more CPU, or 1 ms of delay, is called in at least 9 of 10 battles of six repeats', () => {
  for (const [slowdown, index] of [
    [{ cpu: 1.3 }, 0],
    [{ addedMs: 1 }, 1],
  ]) {
    const battle = (targets) => fakeBattle(targets, { repeats: 6 });
    assert.ok(shareOf(200, () => verdictsOf(battle({ a: proxy(slowdown), b: proxy() }))[index].winner === 'b') >= 0.9);
    assert.ok(
      shareOf(
        200,
        () => compareResults(battle({ a: proxy() }), battle({ a: proxy(slowdown) }), 0.1).status === 'failed',
      ) >= 0.9,
    );
  }
});

test('a sentence says who wins and by how much, or that it is a tie', () => {
  const steady = (cpuMs) => (repeat) => ({ cpuMs: cpuMs && cpuMs + repeat, rttMs: cpuMs ? 0.1 + repeat / 100 : 0.01 });
  const [cpu, median] = verdictsOf(fakeBattle({ control: steady(null), slow: steady(1000), quick: steady(600) }));
  assert.match(cpu.sentence, /^CPU per message: quick wins, 40% \(\d+% to \d+%\) lower than slow\.$/);
  assert.equal(median.sentence, 'Latency (median): a tie between slow and quick.');
});

test('one repeat, one clock tick, a marked trial and a failing proxy name no winner', () => {
  const winnerOf = (figures, repeats) =>
    verdictsOf(fakeBattle({ a: () => ({ cpuMs: 600 }), b: () => figures }, { repeats }))[0].winner;
  assert.equal(winnerOf({ cpuMs: 100 }, 3), 'b');
  assert.equal(winnerOf({ cpuMs: 100 }, 1), null);
  assert.equal(winnerOf({ cpuMs: 100, findings: [{ code: 'proxy-died', message: '' }] }, 3), null);
  assert.equal(winnerOf({ cpuMs: 100, lost: 3000 }, 3), null);
  assert.equal(verdictsOf(fakeBattle({ a: () => ({ cpuMs: 10 }), b: () => ({ cpuMs: 20 }) }))[0].winner, null);
});

test('thresholds are absolute, for one target or relative to the control, and no samples fail', () => {
  const targets = { control: () => ({ cpuMs: null, rttMs: 1 }), a: () => ({ rttMs: 1.5 }), b: () => ({ rttMs: 3 }) };
  const brokenBy = (text) =>
    outcomeOf(fakeBattle(targets, { thresholds: [text] }))
      .gates.filter(({ held }) => !held)
      .map(({ subject }) => subject);
  for (const text of [
    'rtt.p50<2ms',
    'rtt.p50 <= 1500us',
    'rtt.p50<2x',
    'rtt.p50<2*control',
    'rtt.p50<control+1ms',
    'rtt.p50<control+60%',
    'b:rtt.p50<1.5*a',
  ]) {
    assert.deepEqual(brokenBy(text), ['b'], text);
  }
  assert.deepEqual(brokenBy('a:rtt.p50<2ms'), []);
  assert.deepEqual(brokenBy('proxy.peakMemory<20MB'), []);
  assert.deepEqual(brokenBy('a:handshake.p99<1s'), ['a']);
});

test('a lost message fails a run, unless a threshold allows it', () => {
  const statusWith = (...thresholds) => outcomeOf(fakeBattle({ a: () => ({ lost: 3 }) }, { thresholds })).status;
  assert.deepEqual(
    [statusWith(), statusWith('rtt.p50<1s'), statusWith('connections.failed<5'), statusWith('messages.lost<3')],
    Array(4).fill('failed'),
  );
  assert.deepEqual([statusWith('messages.lost<=3'), statusWith('errors.rate<1%')], ['held', 'held']);
});

test('compare says better, same, worse or inconclusive, and refuses another workload', () => {
  const run = (cpuMs, swing, plan) => fakeBattle({ a: (repeat) => ({ cpuMs: cpuMs + swing * (repeat - 3) }) }, plan);
  const callOf = (next) => compareResults(run(1000, 5), next, 0.1).changes[0].call;
  assert.deepEqual(
    [run(700, 5), run(1060, 5), run(1300, 5), run(1150, 250), run(2000, 0, { repeats: 1 })].map(callOf),
    ['better', 'same', 'worse', 'inconclusive', 'inconclusive'],
  );
  assert.equal(compareResults(run(1000, 5), fakeBattle({ a: () => ({ lost: 9000 }) }), 0.1).status, 'failed');
  assert.throws(
    () => callOf(run(1000, 5, { workload: { rate: 5 } })),
    /different workloads: rate is 10,000 in one and 5/,
  );
  const elsewhere = { ...run(1000, 5), environment: [{ cpuModel: 'other', cpus: 64 }] };
  assert.match(compareResults(run(1000, 5), elsewhere, 0.1).notes[0], /different machines/);
});

test('a claim holds, does not hold or is inconclusive by its interval', () => {
  const targets = { a: (repeat) => ({ cpuMs: 500 + 20 * repeat }), b: (repeat) => ({ cpuMs: 1000 + 20 * repeat }) };
  const rulingOn = (check, repeats) => {
    const result = fakeBattle(targets, {
      repeats,
      claims: [{ claim: '', checks: [{ metric: 'proxy.cpuPerMessage', of: { target: 'a' }, ...check }] }],
    });
    return judgeClaims(result, fieldsOf(result))[0].ruling;
  };
  const over = { target: 'b' };
  assert.deepEqual(
    [{ over, below: 0.7 }, { over, above: 0.9 }, { over, below: 0.53 }, { below: 1 }].map((check) => rulingOn(check)),
    ['holds', 'does not hold', 'inconclusive', 'holds'],
  );
  assert.deepEqual(
    [rulingOn({ over, below: 0.7 }, 1), rulingOn({ of: { rate: 5 }, below: 1 })],
    ['inconclusive', 'inconclusive'],
  );
});

test('a proxy that fails in some repeats does not win on the others', () => {
  const flaky = (repeat) => ({ cpuMs: 100 + repeat, lost: repeat > 2 ? 9000 : 0 });
  const [{ sentence }] = verdictsOf(
    fakeBattle({ flaky, a: (repeat) => ({ cpuMs: 500 + repeat }), b: (repeat) => ({ cpuMs: 900 + repeat }) }),
  );
  assert.match(sentence, /a wins.*Not ranked, for failing: flaky/);
});

test('compare does not pass a result that ended early, lacks a target, or lost its capacity', () => {
  const steady = () => ({});
  const base = fakeBattle({ a: steady, b: steady });
  assert.equal(compareResults(base, { ...base, complete: false }, 0.1).status, 'unmeasured');
  assert.equal(compareResults(base, fakeBattle({ a: steady }), 0.1).status, 'unmeasured');
  const searched = (rate, atLeast = false) => {
    const result = fakeBattle({ a: () => ({ capacity: { rate, atLeast, steps: [] } }) });
    result.plan.points[0].metrics = ['capacity'];
    return result;
  };
  const statuses = [searched(null), searched(1000), searched(1000, true), searched(3900)].map(
    (next) => compareResults(searched(4000), next, 0).status,
  );
  assert.deepEqual(statuses, ['failed', 'failed', 'held', 'held']);
});
