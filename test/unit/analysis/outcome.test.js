import assert from 'node:assert/strict';
import { test } from 'node:test';
import { conclude } from '../../../src/analysis/conclusion.js';
import { judgeStep, outcomeOf } from '../../../src/analysis/outcome.js';
import { fakeBattle, fakePoint, fakeTrial, found } from '../../support/results.js';

const exitCode = (targets, thresholds, plan) => conclude(fakeBattle(targets, { thresholds, ...plan })).outcome.exitCode;

test('a drill that drops nobody keeps a limit on outages, and a restart one on old workers', () => {
  const restart = { action: 'restart', dropped: 0, recoveryMs: 0, oldMemoryBytes: null };
  const gated = (dropped, text) =>
    outcomeOf(fakeBattle({ a: () => ({ connections: { dropped }, events: [restart] }) }, { thresholds: [text] }))
      .gates[0].state;
  assert.deepEqual(
    [gated(0, 'outage.p99<5s'), gated(3, 'outage.p99<5s'), gated(3, 'proxy.oldMemory<1MB')],
    ['held', 'broken', 'held'],
  );
});

test('thresholds are absolute, for one target or relative to the control, and no samples fail', () => {
  const targets = { control: () => ({ cpuMs: null, rttMs: 1 }), a: () => ({ rttMs: 1.5 }), b: () => ({ rttMs: 3 }) };
  const brokenBy = (text) =>
    outcomeOf(fakeBattle(targets, { thresholds: [text] }))
      .gates.filter(({ state }) => state !== 'held')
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

test('a gate passes on its estimate, fails on its whole interval, and is undecided between', () => {
  const targets = { a: (round) => ({ rttMs: 7 + round }) };
  assert.deepEqual(
    ['<10.5ms', '<9.5ms', '<7ms', '>9.5ms', '>10.5ms', '>13ms'].map((limit) => exitCode(targets, [`rtt.p50${limit}`])),
    [0, 3, 1, 0, 3, 1],
  );
  assert.match(
    outcomeOf(fakeBattle(targets, { thresholds: ['rtt.p50<9.5ms'] })).summary,
    /^Undecided: 1 threshold past/,
  );
  assert.equal(exitCode(targets, ['rtt.p50<7.9ms'], { repeats: 1 }), 1);
  assert.equal(exitCode(targets, ['rtt.p50<9.5ms', 'rtt.p50<7ms']), 1);
});

test('a relative gate pairs by round, and does not pass on a figure that the rig set', () => {
  const targets = { a: (round) => ({ rttMs: round }), b: (round) => ({ rttMs: 1.1 * round }) };
  assert.deepEqual(
    [true, false].map((paired) => exitCode(targets, ['b:rtt.p50<a+5%'], { paired })),
    [1, 3],
  );
  const saturated = () => found('generator-saturated');
  assert.equal(exitCode({ a: saturated, b: saturated }, ['b:rtt.p50<a+5%']), 3);
});

test('a maximum, a minimum and an equality are judged on the round that breaks them', () => {
  const { rtt } = fakeTrial({});
  const a = (round) => ({
    rtt: { ...rtt, maxMs: round === 2 ? 700 : 2, minMs: round === 3 ? 0.1 : 2 },
    connections: { peak: [50, 200, 100, 100, 100][round - 1] },
  });
  assert.deepEqual(
    [
      'rtt.max<200ms',
      'rtt.max<701ms',
      'rtt.min>1ms',
      'rtt.min<0.2ms',
      'connections.peak==100',
      'connections.opened==100',
    ].map((text) => exitCode({ a }, [text])),
    [1, 0, 1, 0, 1, 0],
  );
});

test('a threshold skips a point whose load lacks its metric, but not one where failures left no samples', () => {
  const points = ['messages', 'idle'].map((label) => fakePoint({ label }));
  const idle = (parts) => ({ a: (_, { label }) => (label === 'idle' ? { rtt: null, ...parts } : {}) });
  const thresholds = ['rtt.p50<1s', 'errors.rate<=100%'];
  assert.equal(exitCode(idle(), thresholds, { points }), 0);
  assert.equal(exitCode(idle({ lost: 30_000 }), thresholds, { points }), 1);
});

test('each kind of failure fails a run, unless a threshold on it or on the error rate allows it', () => {
  const kinds = ['failed', 'dropped', 'untried', 'abandoned'].map((kind) => [
    `connections.${kind}`,
    { connections: { [kind]: 3 } },
  ]);
  kinds.push(['messages.lost', { lost: 3 }]);
  for (const [name, parts] of kinds) {
    const others = kinds.filter(([other]) => other !== name).map(([other]) => `${other}<9`);
    const a = (round) => (round === 2 ? parts : {});
    assert.deepEqual(
      [[], others, [`${name}<3`], [`${name}<=3`], ['errors.rate<5%']].map((thresholds) => exitCode({ a }, thresholds)),
      [1, 1, 1, 0, 0],
      name,
    );
  }
});

test('a capacity step with a backlog has not held', () => {
  const result = fakeBattle({ a: () => ({}) }, { thresholds: ['rtt.p99<1s'] });
  const steps = [[], ['backlog'], ['backlog', 'backend-saturated']].map((codes) =>
    fakeTrial({ target: 'a', ...found(...codes) }),
  );
  assert.deepEqual(
    steps.map((trial) => judgeStep(trial, result).outcome),
    ['held', 'broke', 'limited'],
  );
});

test('a limit relative to a proxy that failed is undecided', () => {
  const before = () => ({ cpuMs: 9000, messages: { sent: 30_000, answered: 100, lost: 29_900 } });
  const thresholds = ['before:errors.rate<=100%', 'after:proxy.cpuPerMessage<before+5%'];
  assert.equal(exitCode({ before, after: () => ({}) }, thresholds), 3);
});

test('a threshold skips a point that lacks its metric, unless that very figure was withheld', () => {
  const result = fakeBattle({ a: () => ({}) }, { thresholds: ['rtt.p99<1s'], repeats: 1 });
  const [point] = result.plan.points;
  const statusWith = (code) => {
    const lacking = { ...result.trials[0], point: 'other', rtt: null, ...found(code) };
    const plan = { ...result.plan, points: [point, { ...point, label: 'other' }] };
    return outcomeOf({ ...result, plan, trials: [...result.trials, lacking] }).status;
  };
  assert.deepEqual(['connects-untimed', 'memory-not-fresh', 'repeated-id'].map(statusWith), [
    'held',
    'held',
    'unmeasured',
  ]);
});
