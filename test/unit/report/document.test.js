import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeResult } from '../../../src/report/document.js';
import { FORMATS } from '../../../src/report/formats.js';
import { renderTerminal } from '../../../src/report/terminal.js';
import { fakeBattle, fakePoint, found } from '../../support/results.js';
import { costBattle } from '../../support/simulation.js';

const sentencesOf = (result) => describeResult(result).answer.sentences.lines.map(({ text }) => text);
const printed = (result) => renderTerminal(describeResult(result), false);

test('the answer says who is best for what, what is the same and what is undecided', () => {
  const result = fakeBattle(
    {
      control: () => ({ cpuMs: null, rttMs: 0.01 }),
      slow: (round) => ({ cpuMs: 1000, rttMs: round / 25 }),
      quick: () => ({ cpuMs: 600 }),
    },
    { metrics: ['proxy.cpuPerMessage', 'rtt.p50', 'proxy.peakMemory'], workload: { rate: 500 } },
  );
  assert.deepEqual(sentencesOf(result), [
    'quick is best for CPU per message at 500 messages/s (40% below slow).',
    'slow and quick are the same, within 2%, in peak memory.',
    'Undecided between slow and quick: latency (median).',
  ]);
  assert.deepEqual(
    describeResult(result).answer.scorecard.rows.map((row) => row.slice(1)),
    [
      ['33.3 µs (1.67×)', '20 µs (best)'],
      ['104 µs (1.04×?)', '100 µs (1×)'],
      ['10 MB (1×)', '10 MB (same)'],
    ],
  );
});

test('a target that takes no part at a point has a dash there in the scorecard', () => {
  const points = ['ws', 'wss'].map((label) => fakePoint({ label, metrics: ['proxy.peakMemory'] }));
  const result = fakeBattle({ a: () => ({}), b: () => ({}), c: () => ({}) }, { points });
  const trials = result.trials.filter(({ target, point }) => target !== 'c' || point === 'wss');
  const { rows } = describeResult({ ...result, trials }).answer.scorecard;
  assert.deepEqual(
    rows.map((row) => row.at(-1)),
    ['–', '10 MB (same)'],
  );
});

test('a lead in a figure that should be high reads as above', () => {
  const carrying = (rate) => () => ({ capacity: { rate, atLeast: false, steps: [] } });
  const result = fakeBattle({ a: carrying(1000), b: carrying(2500) }, { metrics: ['capacity'], workload: {} });
  assert.deepEqual(sentencesOf(result), ['b is best for capacity (150% above a).']);
});

test('the answer names what is not ranked, and claims no more than the rest', () => {
  const flaky = (round) => ({ cpuMs: 100, lost: round > 2 ? 9000 : 0 });
  const b = () => ({ cpuMs: 900, ...found('generator-saturated') });
  const text = sentencesOf(fakeBattle({ flaky, a: () => ({}), b })).join('\n');
  assert.match(text, /^a is best of those ranked for CPU per message/);
  assert.match(text, /generator or backend set figures of latency \(median\)/);
  assert.match(text, /failed: flaky/);
});

test('one metric in two sweeps is told apart by its load, and the answer is where the eye lands', async () => {
  const result = costBattle(1);
  const names = describeResult(result).answer.scorecard.rows.map(([name]) => name);
  for (const name of ['CPU per ws handshake at 2,000 connections/s', 'CPU per wss handshake at 400 connections/s'])
    assert.ok(names.includes(name), name);
  assert.deepEqual((await FORMATS.md(result)).match(/^### .*/gm).slice(0, 2), ['### Answer', '### Scorecard']);
  assert.deepEqual(
    printed(result)
      .trim()
      .split('\n\n')
      .slice(-3)
      .map((block) => /^\w+/.exec(block)[0]),
    ['Scorecard', 'Answer', 'Passed'],
  );
});

test('a hundred points are told by their sweep', () => {
  const points = Array.from({ length: 100 }, (_, i) =>
    fakePoint({ label: `rate ${i}`, sweep: '', values: { rate: i }, workload: { rate: i } }),
  );
  const b = (_, { values }) => ({ cpuMs: values.rate < 70 ? 300 : 900 });
  const result = fakeBattle({ a: () => ({}), b }, { points, repeats: 3 });
  const { rows } = describeResult(result).answer.scorecard;
  assert.equal(rows.length, 4);
  assert.deepEqual(rows[0].slice(1), ['1.00× to 2.00×, best at 30', '1.00× to 1.50×, best at 70']);
  assert.ok(sentencesOf(result).includes('b is best for CPU per message at 70 of 100 points.'));
  assert.ok(sentencesOf(result).length <= 4);
});

test('the set-up says what really ran', async () => {
  const a = () => ({
    turns: 30,
    cpus: { proxy: [1] },
    proxy: { processes: 3 },
    served: { connections: 4, messages: 1, byBackend: [3, 1] },
  });
  const result = fakeBattle({ a });
  result.configs.push({ target: 'a', point: '', file: 'my.conf', sha256: 'abc123'.repeat(11), text: null });
  for (const line of [
    /^CPUs +proxy on 1$/m,
    /^Processes +a 3$/m,
    /^Backends +a 75% \+ 25%$/m,
    /^Rounds +5\. .*turns/m,
    /my\.conf, SHA-256 abc123/,
  ])
    assert.match(printed(result), line);
  assert.ok((await FORMATS.html(result)).includes(result.configs[0].sha256));
});

test('every connection that did not do its work counts as failed', () => {
  const a = () => ({ connections: { dropped: 2, untried: 5, abandoned: 1 } });
  assert.match(
    printed(fakeBattle({ a }, { command: 'run', repeats: 1 })),
    /^Failed +8: 5 never tried, 2 dropped, 1 abandoned$/m,
  );
  assert.equal(describeResult(fakeBattle({ a })).tables[0].rows[0].at(-1), '40');
});
