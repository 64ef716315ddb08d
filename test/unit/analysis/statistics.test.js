import assert from 'node:assert/strict';
import { test } from 'node:test';
import { differenceOf, marginOf } from '../../../src/analysis/statistics.js';
import { criticalT } from '../../../src/analysis/t-distribution.js';
import { seededNormal } from '../../support/results.js';

const sample = (values, rounds = values.map((_, i) => i + 1)) => ({ values, rounds, step: 0 });
const near = (value, expected) => assert.ok(Math.abs(value / expected - 1) < 1e-4, `${value} for ${expected}`);

test('critical values agree with tables, and far in the tails with the closed forms', () => {
  near(criticalT(0.05, 3), 3.1824);
  near(criticalT(0.001, 24), 3.7454);
  for (const chance of [0.05, 1e-4, 1e-9]) {
    near(criticalT(chance, 1), 1 / Math.tan((Math.PI * chance) / 2));
    near(criticalT(chance, 2), (1 - chance) * Math.sqrt(2 / (chance * (2 - chance))));
  }
});

test("Student's sleep data give the known paired and Welch intervals", () => {
  const first = sample([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2]);
  const second = sample([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]);
  const [paired, welch] = [true, false].map((isPaired) => differenceOf(second, first, isPaired));
  near(paired.gap + marginOf(paired, 0.05), 2.4598858);
  near(welch.df, (9 + 17.776) / 2);
  near(welch.gap + marginOf({ ...welch, df: 17.776 }, 0.05), 3.3654832);
  assert.equal(paired.ratio, null);
});

test('samples are paired on the rounds that both have', () => {
  const { ratio, count } = differenceOf(sample([2, 999, 8], [1, 2, 4]), sample([1, 7, 4], [1, 3, 4]), true);
  near(ratio, 2);
  assert.equal(count, 2);
  assert.equal(differenceOf(sample([1], [1]), sample([1], [2]), true), null);
});

test('three rounds that are not paired keep a small risk, though one spread is ten times the other', () => {
  const [risk, count] = [0.002, 20_000];
  const normal = seededNormal(2027);
  const rounds = (spread) => sample([1, 2, 3].map(() => Math.exp(spread * normal())));
  const differences = Array.from({ length: count }, () => differenceOf(rounds(0.01), rounds(0.1), false));
  const called = differences
    .filter(({ shift, error }) => Math.abs(shift) > 5 * error)
    .filter((difference) => Math.abs(difference.shift) > marginOf(difference, risk));
  assert.ok(called.length < 1.7 * risk * count, String(called.length));
});
