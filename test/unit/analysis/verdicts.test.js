import assert from 'node:assert/strict';
import { test } from 'node:test';
import { conclude } from '../../../src/analysis/conclusion.js';
import { judgeContests } from '../../../src/analysis/verdicts.js';
import { fakeBattle, fakeTrial, found, seededNormal } from '../../support/results.js';
import { costBattle } from '../../support/simulation.js';

const verdictOf = (result, metric = 'proxy.cpuPerMessage', target = 'b', reference = 'a') =>
  conclude(result).verdicts.find((v) => v.metric === metric && v.target === target && v.reference === reference);
const steady = (cpuMs, parts) => (round) => ({ cpuMs: cpuMs + round, rttMs: (cpuMs + round) / 1000, ...parts });

test('each of the four calls is made, and the opposite order has the opposite call', () => {
  const calls = [steady(300), steady(900), steady(603), (round) => ({ cpuMs: 200 * round })].map((b) => {
    const result = fakeBattle({ a: steady(600), b });
    return [verdictOf(result).call, verdictOf(result, 'proxy.cpuPerMessage', 'a', 'b').call].join(' ');
  });
  assert.deepEqual(calls, ['better worse', 'worse better', 'same same', 'undecided undecided']);
});

test('pairing sees through drift that hides a difference from unpaired rounds', () => {
  const targets = { a: (round) => ({ cpuMs: 100 * round }), b: (round) => ({ cpuMs: 110 * round + 1 }) };
  const calls = [true, false].map((paired) => verdictOf(fakeBattle(targets, { paired })).call);
  assert.deepEqual(calls, ['worse', 'undecided']);
});

test('figure, ratio, interval and call agree, with outliers and with rounds sat out', () => {
  const normal = seededNormal(5);
  const wild = (level) => () => ({ rttMs: level * Math.exp(0.1 * normal()) * (normal() > 1.8 ? 300 : 1) });
  const results = Array.from({ length: 40 }, (_, i) =>
    i % 2 ? costBattle(i) : fakeBattle({ a: wild(1), b: wild(5) }, { repeats: 30, paired: i % 4 === 0 }),
  );
  const seen = new Set();
  for (const { figures, verdicts } of results.flatMap((result) => judgeContests(result))) {
    const figureOf = (name) => figures.find(({ group }) => group.target === name).value;
    for (const { target, reference, interval, call } of verdicts) {
      seen.add(call);
      if (call === 'worse') assert.ok(interval.low > 1 && figureOf(target) > figureOf(reference));
      if (call === 'better') assert.ok(interval.high < 1 && figureOf(target) < figureOf(reference));
      if (call === 'same') assert.ok(interval.low > 0.98 && interval.high <= 1.02);
    }
  }
  assert.equal(seen.size, 4);
});

test('a target that sat out the slow rounds does not look the cheaper for it', () => {
  const result = fakeBattle(
    { a: (round) => ({ cpuMs: round > 3 ? 900 : 600 }), b: () => ({ cpuMs: 660 }) },
    { repeats: 6 },
  );
  result.trials = result.trials.filter(({ target, repeat }) => target === 'a' || repeat <= 3);
  const [a, b] = judgeContests(result)[0].figures;
  assert.deepEqual([(b.value / a.value).toFixed(3), verdictOf(result).ratio.toFixed(3)], ['1.100', '1.100']);
});

test('one round, one clock tick, a marked trial and a failing proxy get no call', () => {
  const callOf = (b, repeats = 5) => verdictOf(fakeBattle({ a: steady(600), b }, { repeats })).call;
  assert.equal(callOf(steady(100)), 'better');
  assert.equal(callOf(steady(100), 1), 'undecided');
  assert.equal(callOf(steady(100, found('proxy-died'))), 'undecided');
  assert.equal(
    callOf((round) => ({ cpuMs: 100, lost: round === 5 ? 9000 : 0 })),
    'undecided',
  );
  const ticks = (cpuMs) => () => ({ cpuMs, proxy: { cpuStepMs: 10 } });
  for (const cpuMs of [10, 20])
    assert.equal(verdictOf(fakeBattle({ a: ticks(10), b: ticks(cpuMs) })).call, 'undecided');
});

test('a figure that the rig set has no ratio, while the costs of the same trials keep theirs', () => {
  const result = fakeBattle({ a: steady(600), b: steady(900, found('generator-saturated')) });
  const { ratio, low, high, call } = verdictOf(result, 'rtt.p50');
  assert.deepEqual([ratio, low, high, call, verdictOf(result).call], [null, null, null, 'undecided', 'worse']);
});

test('a generator that is busy while opening sets handshake times only', () => {
  const target = (rttMs, parts) => () => ({ rttMs, handshake: fakeTrial({ rttMs }).rtt, ...parts });
  const metrics = ['handshake.p50', 'rtt.p50'];
  const result = fakeBattle({ a: target(1), b: target(2, found('generator-saturated-opening')) }, { metrics });
  assert.deepEqual(
    metrics.map((metric) => verdictOf(result, metric).call),
    ['undecided', 'worse'],
  );
});

test('one saturated round in five is left out', () => {
  const b = (round) => (round === 2 ? { rttMs: 500, ...found('generator-saturated') } : { rttMs: 2 });
  assert.equal(verdictOf(fakeBattle({ a: () => ({ rttMs: 1 }), b }), 'rtt.p50').ratio, 2);
});

test('a control that ends TLS is no reference, and no control has proxy costs', () => {
  const targets = { control: () => ({ cpuMs: null, rttMs: 1 }), b: () => ({ rttMs: 2 }) };
  const [plain, secure] = [false, true].map((tls) => fakeBattle(targets, { workload: { tls } }));
  assert.deepEqual(
    [plain, secure].map((result) => verdictOf(result, 'rtt.p50', 'b', 'control').ratio),
    [2, null],
  );
  assert.equal(verdictOf(plain, 'proxy.cpuPerMessage', 'b', 'control'), undefined);
});

test('a run that was stopped early is judged as strictly as an early look', () => {
  const b = (round) => ({ cpuMs: 610 + 12 * round });
  const result = fakeBattle({ a: () => ({}), b }, { repeats: 4, autoRepeat: true, metrics: ['proxy.cpuPerMessage'] });
  assert.deepEqual(
    [result, { ...result, complete: false }].map((each) => verdictOf(each).call),
    ['worse', 'undecided'],
  );
});
