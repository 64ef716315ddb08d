import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compareResults } from '../../src/analysis/compare.js';
import { conclude } from '../../src/analysis/conclusion.js';
import { fakeBattle, seededNormal } from '../support/results.js';
import { autoBattle, costBattle, noisyTarget, shareOf } from '../support/simulation.js';

/** The figures in docs/verdicts.md are from SIMULATIONS=1000. */
const COUNT = Number(process.env.SIMULATIONS ?? 200);

const hasWinner = (result) => conclude(result).verdicts.some(({ call }) => call === 'better');
const cpuCall = (result) =>
  conclude(result).verdicts.find(({ metric, target }) => metric === 'proxy.cpuPerMessage' && target === 'b').call;

/** A test that the share of attempts that come out true is within bounds. */
function share(name, { least = 0, most = 1 }, attempt) {
  test(name, (t) => {
    const normal = seededNormal(2027);
    const measured = shareOf(COUNT, (seed) => attempt(normal, seed));
    t.diagnostic(`${(100 * measured).toFixed(1)}%`);
    assert.ok(measured >= least && measured <= most, String(measured));
  });
}

const duel = (normal, rounds, a, b, plan) =>
  autoBattle(normal, { a: noisyTarget(normal, a), b: noisyTarget(normal, b) }, 2 * rounds, plan);
const RARELY = { most: 0.05 };
const MOSTLY = { least: 0.9 };

share('equal targets have a winner within 25 rounds', RARELY, (normal) => hasWinner(duel(normal, 25)));

share('equal targets with outliers and spreads 5 times apart have a winner', RARELY, (normal) =>
  hasWinner(duel(normal, 25, { outliers: true, spread: 0.5 }, { outliers: true, spread: 2.5 })),
);

share('equal targets have a winner where one noisy metric has all the risk, and 40 looks', RARELY, (normal) =>
  hasWinner(duel(normal, 40, {}, {}, { metrics: ['rtt.p99'] })),
);

share('five equal targets have a winner within 8 rounds', RARELY, (normal) => {
  const targets = [...'abcde'].map((name, i) => [name, noisyTarget(normal, { spread: 1 + i })]);
  return hasWinner(autoBattle(normal, Object.fromEntries(targets), 40));
});

share('equal targets have a winner in 3 rounds that are not paired', RARELY, (normal) => {
  const [a, b] = [1, 7].map((spread) => noisyTarget(normal, { spread }));
  return hasWinner(fakeBattle({ a: () => a(1), b: () => b(1) }, { repeats: 3, paired: false }));
});

for (const cpu of [0.015, 0.0225, 0.03]) {
  const usual = { scatter: { cpu } };
  const at = `at a scatter of ${100 * cpu}%`;
  share(`5% more CPU is called in 8 rounds ${at}`, MOSTLY, (normal) => {
    return cpuCall(duel(normal, 8, usual, { ...usual, cpu: 1.05 })) === 'worse';
  });
  share(`3% more CPU is called in 25 rounds ${at}`, MOSTLY, (normal) => {
    return cpuCall(duel(normal, 25, usual, { ...usual, cpu: 1.03 })) === 'worse';
  });
  // At 3%, 25 rounds leave an interval that is nearly as wide as the 2% band itself.
  share(`equal CPU is the same within 25 rounds ${at}`, { least: cpu === 0.03 ? 0.5 : 0.9 }, (normal) => {
    return cpuCall(duel(normal, 25, usual, usual)) === 'same';
  });
}

share('the default battle calls every cost of proxies 8% to 25% apart', MOSTLY, (_, seed) =>
  conclude(costBattle(seed)).verdicts.every(({ metric, call }) => !metric.startsWith('proxy.') || call !== 'undecided'),
);

share('the default battle has a winner between two equal proxies', RARELY, (_, seed) =>
  conclude(costBattle(seed, [1, 1, 1, 1])).verdicts.some(
    ({ metric, target, reference, call }) =>
      !/memory/i.test(metric) && target === 'nginx' && reference === 'haproxy' && /better|worse/.test(call),
  ),
);

const GATE = { thresholds: ['b:proxy.cpuPerMessage<a+5%'] };
share('a gate at 5% passes equal targets within 15 rounds', { least: 0.99 }, (normal) => {
  return conclude(duel(normal, 15, {}, {}, GATE)).outcome.exitCode === 0;
});
share('a gate at 5% exits 1 for 10% more within 15 rounds', { least: 0.99 }, (normal) => {
  return conclude(duel(normal, 15, {}, { cpu: 1.1 }, GATE)).outcome.exitCode === 1;
});

/** Six rounds on a machine whose speed differs by 10% between sittings. Our own CPU shows that to within 3%. */
function sitting(normal, traits) {
  const slowdown = Math.exp(0.1 * normal());
  const seen = slowdown * Math.exp(0.03 * normal());
  const target = noisyTarget(normal, traits);
  const round = () => {
    const drift = Math.exp(0.04 * normal());
    return { ...target(slowdown * drift), workers: [{ cpuMs: 1000 * seen * drift }] };
  };
  return fakeBattle({ a: round }, { repeats: 6 });
}

share('compare takes drift for a regression', { most: 0.02 }, (normal) => {
  return compareResults(sitting(normal), sitting(normal), 0.05).status === 'failed';
});
share('compare finds 50% more CPU through that drift', MOSTLY, (normal) => {
  return compareResults(sitting(normal), sitting(normal, { cpu: 1.5 }), 0.05).status === 'failed';
});
