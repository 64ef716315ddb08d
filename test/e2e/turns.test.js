import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { battleOf, faulty, scenarioFile } from '../support/battles.js';
import { assertFindings } from '../support/findings.js';
import { assertNothingLeft, midTrial } from '../support/processes.js';
import {
  assertOutcome,
  assertWithin,
  atBest,
  FAILED_OR_LATE,
  folderWith,
  HELD_OR_LATE,
  metricOf,
  needsLinux,
  start,
} from '../support/wsbattle.js';

const PACED = { amount: 10, workers: 1, rate: 200, duration: '1s' };
const countsOf = ({ connections, messages, served }) => [
  connections.opened,
  served.connections,
  messages.sent,
  messages.answered,
  served.messages,
];

for (const flag of ['', '--no-turns']) {
  test(`each target gets its whole schedule of messages, and its own rate ${flag || 'in turns'}`, (t) =>
    atBest(async () => {
      const scenario = {
        ...PACED,
        workers: 2,
        warmup: '300ms',
        proxies: ['control', 'http-proxy', faulty('burns-ms', 1)],
      };
      const { result } = await battleOf(t, HELD_OR_LATE, scenario, flag);
      for (const trial of result.trials) {
        assert.deepEqual(countsOf(trial), [10, 10, 260, 260, 260]);
        assert.deepEqual(
          [trial.messages.warmup, trial.rtt.count, trial.window.elapsedMs, trial.turns > 1],
          [60, 200, 1000, !flag],
        );
        assertWithin(metricOf(trial, 'messages.rate'), 180, 202, `the rate of ${trial.target}`);
      }
      // A millisecond for each of 200 messages in its own second, whatever the others' turns add to the wall clock.
      assertWithin(metricOf(result.trials[2], 'proxy.cpu'), 19, 60, 'the CPU share');
      assertWithin(metricOf(result.trials[2], 'proxy.cpuPerMessage'), 0.97, 3, 'the CPU per message');
    }, 2));
}

test('each target gets its whole schedule of handshakes in turns, less the warm-up in its figures', async (t) => {
  const scenario = {
    proxies: ['control', 'http-proxy'],
    amount: 130,
    workers: 2,
    'connect-rate': 100,
    warmup: '300ms',
  };
  for (const trial of (await battleOf(t, HELD_OR_LATE, scenario)).result.trials) {
    assert.deepEqual(countsOf(trial), Array(5).fill(130));
    assert.deepEqual([trial.connections.warmup, trial.handshake.count, trial.turns > 1], [30, 100, true]);
    assertWithin(metricOf(trial, 'connections.rate'), 1, 101, 'the rate');
  }
});

test('a proxy that dies in its turn is marked, and the other gets all its load', async (t) => {
  const [dead, other] = (await battleOf(t, 3, { ...PACED, proxies: [faulty('dies-at', 50), 'http-proxy'] })).result
    .trials;
  assertFindings(dead, { has: 'proxy-died' });
  assertFindings(other, { lacks: ['proxy-died', 'count-mismatch'] });
  assert.ok(dead.messages.answered < 50 && dead.connections.dropped > 0);
  assert.deepEqual([countsOf(other), other.turns > 1], [[10, 10, 200, 200, 200], true]);
});

test('messages that a proxy loses in its turns are lost by it alone', async (t) => {
  const scenario = { ...PACED, timeout: '1s', proxies: [faulty('loses-every', 45), 'http-proxy'] };
  const [lossy, other] = (await battleOf(t, FAILED_OR_LATE, scenario)).result.trials;
  assert.deepEqual([countsOf(lossy), lossy.errors], [[10, 10, 200, 196, 196], { 'reply-timeout': 4 }]);
  assert.deepEqual([countsOf(other), other.errors], [[10, 10, 200, 200, 200], {}]);
});

test('a proxy that cannot keep up gets no rest from the turns: its backlog shows', async (t) => {
  const scenario = { ...PACED, duration: '2s', proxies: [faulty('carries', 120), 'control'] };
  const [slow, control] = (await battleOf(t, HELD_OR_LATE, scenario)).result.trials;
  assertFindings(slow, { has: 'backlog' });
  assertFindings(control, { lacks: 'backlog' });
  assertWithin(metricOf(slow, 'messages.rate'), 80, 126, 'the rate');
  assert.ok(slow.turns > 1 && slow.rtt.maxMs > 400, `${slow.turns} turns, and at most ${slow.rtt.maxMs} ms`);
});

test("what a proxy burns with no load is not multiplied by the others' turns", (t) =>
  atBest(async () => {
    const proxies = [faulty('idles-at-percent', 20), 'control', faulty('none'), 'http-proxy'];
    const { trial } = await battleOf(t, HELD_OR_LATE, { ...PACED, amount: 2, rate: 50, duration: '2s', proxies });
    assertWithin(metricOf(trial, 'proxy.cpu'), 12, 40, 'the CPU share');
  }, 3));

test("SIGINT in mid-turn keeps each target's counts, and leaves nothing", needsLinux(), async (t) => {
  const TMPDIR = folderWith(t);
  const file = scenarioFile(t, { ...PACED, duration: '50s', proxies: ['control', 'http-proxy'] });
  const run = start(['battle', file, '--json'], { env: { TMPDIR } });
  const pids = await midTrial(run, 20);
  // The proxies are first watched at rest, for up to two seconds.
  await sleep(3000);
  run.child.kill('SIGINT');
  const { code, result } = await run.done;
  assertOutcome(130, result, code);
  assert.deepEqual([result.complete, result.trials.length], [false, 2]);
  for (const trial of result.trials) {
    const { sent } = trial.messages;
    assertFindings(trial, { has: 'interrupted', lacks: 'count-mismatch' });
    assert.deepEqual(countsOf(trial), [10, 10, sent, sent, sent]);
    assertWithin(metricOf(trial, 'messages.rate'), 100, 210, 'the rate so far');
  }
  await assertNothingLeft(pids, TMPDIR);
});

test('--repeat auto stops once a plain difference is called, with fresh processes in each round', async (t) => {
  const proxies = [faulty('none'), faulty('burns-ms', 8)];
  const scenario = { ...PACED, rate: 50, duration: '400ms', proxies, metrics: ['proxy.cpuPerMessage'] };
  const { result } = await battleOf(t, HELD_OR_LATE, scenario, '--repeat auto --time-limit 90s');
  assertWithin(result.plan.repeats, 2, 12, 'the number of rounds');
  assert.equal(result.trials.length, 2 * result.plan.repeats);
  for (const trial of result.trials) assert.deepEqual(countsOf(trial), [10, 10, 20, 20, 20]);
  assert.equal(result.verdicts.find(({ target }) => target === 'burns-ms').call, 'worse');
});

test('--repeat auto stops at its time limit, and calls nothing on one round', async (t) => {
  const scenario = { ...PACED, proxies: [faulty('none'), 'http-proxy'] };
  const { result } = await battleOf(t, HELD_OR_LATE, scenario, '--repeat auto --time-limit 2s');
  assert.deepEqual([result.trials.length, result.verdicts.filter(({ call }) => call !== 'undecided')], [2, []]);
});

test('fit-rate lowers a rate that a proxy cannot carry for all targets alike, and leaves a typed one alone', async (t) => {
  const scenario = {
    ...PACED,
    'fit-rate': true,
    rate: 300,
    duration: '500ms',
    proxies: [faulty('burns-ms', 5), 'control'],
  };
  const { result } = await battleOf(t, HELD_OR_LATE, scenario);
  const [{ fitted, workload }] = result.plan.points;
  assert.ok(fitted && workload.rate < 200, JSON.stringify(workload));
  assert.deepEqual(
    result.trials.map(({ served }) => served.messages),
    Array(2).fill(Math.ceil(workload.rate / 2)),
  );
  const typed = (await battleOf(t, HELD_OR_LATE, scenario, '--rate 300')).result;
  assert.deepEqual(
    [typed.plan.points[0].fitted, ...typed.trials.map(({ served }) => served.messages)],
    [false, 150, 150],
  );
});

test('a proxy that is only 5% too slow shows its backlog in turns too', (t) =>
  atBest(async () => {
    const scenario = { ...PACED, rate: 600, duration: '4s', proxies: [faulty('carries', 570), 'control'] };
    const { trial } = await battleOf(t, HELD_OR_LATE, scenario);
    assertFindings(trial, { has: 'backlog' });
    assertWithin(metricOf(trial, 'messages.rate'), 450, 585, 'the rate');
  }, 2));
