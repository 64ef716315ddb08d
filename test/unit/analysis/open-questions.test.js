import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openQuestions } from '../../../src/analysis/open-questions.js';
import { fakeBattle, fakePoint, found } from '../../support/results.js';

const metrics = ['proxy.cpuPerMessage'];
const openIn = (targets, plan) =>
  openQuestions(fakeBattle(targets, { autoRepeat: true, repeats: 3, metrics, ...plan }));
const flat = (cpuMs) => () => ({ cpuMs });
const noisy = (parts) => (round) => ({ cpuMs: 500 + 50 * round, rttMs: round / 20, ...parts });

test('a single target gets three rounds, and more only while a threshold is in doubt', () => {
  const all = [{ point: '', targets: ['a'] }];
  assert.deepEqual(
    [0, 2, 3].map((repeats) => openIn({ a: noisy() }, { repeats })),
    [all, all, []],
  );
  const limits = ['21us', '19us', '1s', '0.01us'];
  assert.deepEqual(
    limits.map((limit) => openIn({ a: noisy() }, { thresholds: [`proxy.cpuPerMessage<${limit}`] })),
    [all, all, [], []],
  );
});

test('only the targets of undecided pairs go on', () => {
  assert.deepEqual(openIn({ a: flat(600), far: flat(1e6), b: noisy() }), [{ point: '', targets: ['a', 'b'] }]);
  assert.deepEqual(openIn({ a: flat(600), b: flat(600), c: flat(900) }), []);
});

test('what no round can decide does not keep a run going', () => {
  const latency = { metrics: ['rtt.p50'] };
  assert.equal(openIn({ a: flat(600), b: noisy() }, latency).length, 1);
  assert.deepEqual(openIn({ a: flat(600), b: noisy(found('backend-saturated')) }, latency), []);
  assert.deepEqual(openIn({ a: flat(600), b: noisy({ rtt: null }) }, latency), []);
  assert.deepEqual(openIn({ a: flat(600), b: noisy({ lost: 9000 }) }), []);
  const coarse = () => ({ cpuMs: 100, proxy: { cpuStepMs: 10 } });
  assert.deepEqual(openIn({ a: coarse, b: coarse }), []);
});

test('a point that is nearly decided comes before one that is far from it', () => {
  const points = ['far', 'near'].map((label) => fakePoint({ label, metrics }));
  const b = (round, { label }) => ({ cpuMs: label === 'far' ? 200 * round : 700 + 10 * round });
  assert.deepEqual(
    openIn({ a: flat(600), b }, { points }).map(({ point }) => point),
    ['near', 'far'],
  );
});
