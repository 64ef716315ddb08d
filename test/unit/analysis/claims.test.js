import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judgeClaims } from '../../../src/analysis/claims.js';
import { fakeBattle, found } from '../../support/results.js';

const over = { target: 'b' };
const judge = (targets, check, repeats) => {
  const checks = [{ metric: 'proxy.cpuPerMessage', of: { target: 'a' }, ...check }];
  return judgeClaims(fakeBattle(targets, { repeats, claims: [{ claim: '', checks }] }))[0];
};

test('a claim holds, does not hold or is inconclusive by its interval', () => {
  const targets = { a: (round) => ({ cpuMs: 500 + 20 * round }), b: (round) => ({ cpuMs: 1000 + 20 * round }) };
  const rulingOn = (check, repeats) => judge(targets, check, repeats).ruling;
  assert.deepEqual(
    [{ over, below: 0.7 }, { over, above: 0.9 }, { over, below: 0.53 }, { below: 1 }].map((check) => rulingOn(check)),
    ['holds', 'does not hold', 'inconclusive', 'holds'],
  );
  assert.deepEqual(
    [rulingOn({ over, below: 0.7 }, 1), rulingOn({ of: { rate: 5 }, below: 1 })],
    ['inconclusive', 'inconclusive'],
  );
});

test('a figure that the rig set has no ratio, and only bounds its target', () => {
  const targets = { a: () => ({ rttMs: 1, ...found('generator-saturated') }), b: () => ({ rttMs: 5 }) };
  const checks = [{ over, below: 1 }, { below: 2 }, { below: 0.5 }];
  const judgements = checks.map((check) => judge(targets, { metric: 'rtt.p50', ...check }));
  assert.deepEqual(
    judgements.map(({ ruling }) => ruling),
    ['inconclusive', 'holds', 'inconclusive'],
  );
  assert.doesNotMatch(judgements[0].evidence, /×/);
});
