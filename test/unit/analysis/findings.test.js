import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { diagnose, diagnoseWhole, FINDINGS } from '../../../src/analysis/findings.js';
import { isMeasured, isRankable, isRigBound } from '../../../src/analysis/severity.js';
import { assertFindings } from '../../support/findings.js';
import { fakeBattle, fakeTrial, found } from '../../support/results.js';
import { ROOT } from '../../support/wsbattle.js';

const WORKLOAD = { amount: 100, rate: 10_000, duration: 3000, reply: 'echo', 'proxy-workers': 1 };
const WORKER = { elapsedMs: 3000, cpuMs: 600, busyMs: 600, saturatedMs: 0, saturatedOpeningMs: 0, longestStallMs: 5 };
const BLANK = fakeTrial({});
const HEALTHY = {
  ...BLANK,
  workers: [WORKER],
  backend: BLANK.proxy,
  served: { connections: 100, messages: 30_000, byBackend: [100] },
  cpus: { proxy: [0], generator: [1], backend: [1] },
  plannedToSent: BLANK.rtt,
  spans: { messages: { count: 30_000, inWindow: 30_000, fromMs: 20, toMs: 3020 } },
};

/** A healthy trial, diagnosed after each of these changes is laid over the part of that name. */
function diagnosed({ workload, worker, ...changes }) {
  const trial = { ...HEALTHY, workers: [{ ...WORKER, ...worker }] };
  for (const [key, value] of Object.entries(changes))
    trial[key] = value?.constructor === Object ? { ...trial[key], ...value } : value;
  return diagnose(trial, { ...WORKLOAD, ...workload });
}

const busy = (cpuMs) => ({ cpuMs, busiestProcessCpuMs: cpuMs });
const opening = (toMs) => ({
  spans: { connections: { count: 100, inWindow: 0, fromMs: 0, toMs } },
  workload: { 'connect-rate': 100 },
});
const delivered = (counts) => ({ deliveries: { duplicated: 0, unexpected: 0, ...counts } });
const balanced = (...byBackend) => ({ served: { byBackend }, workload: { backends: byBackend.length } });
const sent = (count) => ({ messages: { sent: count, answered: count }, served: { messages: count } });
/** Seconds in which 10,000 were sent, as [answered, least ms, median ms], and the stragglers' after them. */
const bySecond = (...seconds) => ({
  series: [...seconds, [500, 900, 2900]].map(([answered, minMs, p50Ms], i) => ({
    sent: i < seconds.length ? 10_000 : 100,
    answered,
    rtt: { minMs, p50Ms },
  })),
});
const UNEVEN = bySecond([5000, 1, 300], [10_100, 1, 500], [9900, 1, 500]);
const staged = (...stages) => ({
  stages: stages.map(([startMs, durationMs, users, open]) => ({
    startMs,
    durationMs,
    users,
    open,
    errors: { reset: 1 },
    steps: {},
  })),
});
const UNANSWERED = { messages: { answered: 0, lost: 30_000, unsolicited: 7 }, errors: { 'reply-timeout': 30_000 } };
const STRANGE = { ...UNANSWERED, strayExample: 'tick' };
const BEHIND = {
  spans: { messages: { count: 30_000, inWindow: 15_000, fromMs: 20, toMs: 6020 } },
  rtt: { minMs: 1, p50Ms: 1500, maxMs: 3000 },
  ...bySecond([5000, 1, 250], [5000, 500, 750], [5000, 1000, 1250]),
};
const WAITED = { messages: { unacknowledged: 2 } };
const QUEUED = { workload: { 'max-open': 10 } };
const HTTP = { workload: { workload: 'http' } };

/** For each code: what its message says, trials that provoke it, and trials that come near and do not. */
const CASES = {
  'local-limit': [/local-ports.*doctor/, [{ errors: { 'local-ports': 1 } }], [{ errors: { refused: 1 } }]],
  'schedule-missed': [
    /101.* ms late/,
    [{ plannedToSent: { p99Ms: 101 } }],
    [{ plannedToSent: { p99Ms: 99, maxMs: 500 } }, { plannedToSent: null }],
  ],
  'generator-stalled': [
    /stood still for 800/,
    [{ worker: { longestStallMs: 800 } }],
    [{ worker: { longestStallMs: 600 } }],
  ],
  'generator-saturated': [
    /bottleneck.*Add workers/,
    [{ worker: { saturatedMs: 700 } }, { workers: [WORKER, { ...WORKER, saturatedMs: 700 }] }],
    [
      { worker: { saturatedMs: 500 } },
      { worker: { saturatedMs: 700, elapsedMs: 9000 }, turns: 40 },
      { worker: { saturatedOpeningMs: 2000 } },
    ],
  ],
  'generator-saturated-opening': [
    /--connect-rate/,
    [{ worker: { saturatedOpeningMs: 500 } }],
    [{ worker: { saturatedOpeningMs: 300, saturatedMs: 2000 } }],
  ],
  'count-mismatch': [
    /counted 100 connections and 30,000 messages, but the backend/,
    [
      { served: { messages: 29_999 } },
      { served: { messages: 30_001 } },
      { served: { connections: 99 } },
      { served: { connections: 101 } },
      { workload: { 'first-messages': 1 } },
      { served: { messages: 29_999 }, errors: { reset: 1 } },
      { ...HTTP, served: { messages: 0 } },
      { ...HTTP, served: { messages: 30_101 } },
    ],
    [
      { served: null },
      { served: { messages: 30_200 }, workload: { 'first-messages': 2 } },
      { served: { messages: 29_995 }, messages: { answered: 29_990, lost: 10 }, errors: { reset: 1 } },
      { served: { messages: 50_000 }, ...found('generator-lost') },
      { ...HTTP, served: { connections: 3, messages: 30_100 } },
    ],
  ],
  'backend-saturated': [
    /at 95% of a core/,
    [{ backend: busy(2850) }, { backend: { cpuMs: 2850, busiestProcessCpuMs: 1425 } }],
    [
      { backend: busy(2600) },
      { backend: { ...busy(300), elapsedMs: 300 } },
      { backend: { cpuMs: 2850, busiestProcessCpuMs: 1425 }, cpus: { backend: [2, 3] } },
      { proxy: busy(3000) },
    ],
  ],
  'cpus-saturated': [
    /generator and the backend used 90%/,
    [{ backend: busy(2100) }],
    [{ backend: busy(1800) }, { backend: busy(2100), cpus: { backend: [2] } }, { backend: busy(2900) }],
  ],
  'tls-resumed': [
    /not ranked/,
    [{ negotiated: { sessions: 'resumed' }, workload: { keepalive: false } }],
    [{ negotiated: { sessions: 'resumed' }, workload: { keepalive: true } }, { workload: { keepalive: false } }],
  ],
  'backends-uneven': [
    /backends got \d+, \d+ connections/,
    [balanced(100, 0), balanced(10, 90)],
    [
      balanced(60, 40),
      { ...balanced(100, 0), proxy: null },
      balanced(50, 50, 0, 0, 0, 0),
      { served: { byBackend: [100, 0] } },
    ],
  ],
  'rss-only': [/RSS/, [{ proxy: { memoryKind: 'rss' } }], [{ backend: { memoryKind: 'rss' } }]],
  'shared-cpus': [
    /no CPUs of its own/,
    [{ cpus: null }, { cpus: { generator: [0] } }, { cpus: { backend: [0, 1] } }],
    [{ cpus: null, proxy: null }],
  ],
  'unpaired-replies': [
    /cannot be told from replies.*--expect/,
    [
      { messages: { guessed: 1, stray: 1 } },
      { messages: { lookalikes: 1 } },
      { ...STRANGE, workload: { reply: 'auto' } },
    ],
    [
      { messages: { guessed: 30_000 } },
      { messages: { stray: 5 } },
      STRANGE,
      { ...UNANSWERED, workload: { reply: 'auto' } },
    ],
  ],
  'ambiguous-replies': [
    /3 messages came/,
    [{ messages: { stray: 3 }, workload: { reply: 'any' } }],
    [{ messages: { stray: 3 } }, { workload: { reply: 'any' } }],
  ],
  'not-an-echo': [
    /7 messages, but none.*"tick".*--reply any/,
    [STRANGE, { ...STRANGE, workload: { reply: 'expect' } }],
    [UNANSWERED, { ...STRANGE, messages: { answered: 1, lost: 29_999 } }, { ...STRANGE, errors: { reset: 100 } }],
  ],
  'replies-may-be-shifted': [
    /only by their order/,
    [{ messages: { unplaced: 1 } }],
    [{ messages: { lost: 1 } }, { messages: { unplaced: 1, answered: 0 } }],
  ],
  'repeated-id': [/any order/, [{ messages: { sharedId: 600 } }], [{ messages: { sharedId: 30 } }]],
  'first-message-unanswered': [
    /in vain 2 times.*in no rate/,
    [WAITED],
    [{ workload: { 'first-messages': 1 } }, { ...WAITED, ...QUEUED }],
  ],
  'queued-behind-waits': [
    /in vain 2 times.*no rates/,
    [{ ...WAITED, ...QUEUED }],
    [WAITED, QUEUED, { ...WAITED, workload: { 'max-open': 100 } }],
  ],
  'connections-abandoned': [
    /2 connections got no more/,
    [{ connections: { abandoned: 2 } }],
    [{ connections: { dropped: 2 } }],
  ],
  'gave-up': [/9 connections were never tried/, [{ connections: { untried: 9 } }], [{ connections: { failed: 9 } }]],
  'rate-not-reached': [
    /Only 5,000\/s of the 10,000\/s/,
    [sent(15_000), { messages: { warmup: 15_000 } }],
    [
      sent(29_000),
      { ...sent(15_000), plannedToSent: { p99Ms: 900 } },
      { ...sent(15_000), workload: { rate: undefined } },
    ],
  ],
  'connect-rate-not-reached': [
    /opened at 50(\.0)?\/s, and not at the 100\/s/,
    [opening(2000)],
    [opening(1200), { ...opening(2000), workload: {} }],
  ],
  'unpaired-steps': [
    /2 messages that no step took/,
    [{ messages: { unclaimed: 2 } }],
    [{ messages: { unsolicited: 2 } }],
  ],
  'step-never-ran': [
    /to the end of ask/,
    [{ steps: { ask: { count: 0 } } }],
    [{ steps: { ask: { count: 1 } } }, { steps: { ask: { count: 0 } }, errors: { refused: 1 } }],
  ],
  'module-idle': [
    /sent no message and got none/,
    [{ messages: { sent: 0 }, workload: { users: '2 writer (writer.js)' } }],
    [
      { messages: { sent: 1 }, workload: { users: '2 writer (writer.js)' } },
      { messages: { sent: 0 }, workload: { users: '2 writer (writer.js)', messages: 0 } },
      { messages: { sent: 0 }, workload: { users: '2 idler' } },
    ],
  ],
  'joined-late': [
    /had not all joined after 1 s/,
    [{ window: { startMs: 1100 }, workload: { 'opens-after': 1000 } }],
    [{ window: { startMs: 1100 } }, { window: { startMs: 1500 }, workload: { 'opens-after': 1000, warmup: 500 } }],
  ],
  'deliveries-duplicated': [/1 delivery came again/, [delivered({ duplicated: 1 })], [delivered({ unexpected: 1 })]],
  'deliveries-unexpected': [/1 delivery went to/, [delivered({ unexpected: 1 })], [delivered({ duplicated: 1 })]],
  'stage-not-carried': [
    /Stage 2 ended with 29 of its 100 users/,
    [
      staged([0, 1000, 100, 10], [1000, 2000, 100, 29]),
      { ...staged([0, 0, 200, 0], [0, 3000, 200, 29]), workload: { share: 0.5 } },
    ],
    [staged([0, 2000, 100, 50], [2000, 1000, 100, 100]), { ...staged([0, 3000, 200, 100]), workload: { share: 0.5 } }],
  ],
  'proxy-idle': [
    /next to no CPU/,
    [{ proxy: { cpuMs: 0, cpuStepMs: 0.001 } }],
    [{ proxy: { cpuMs: 0, cpuStepMs: 10 } }, { proxy: { cpuMs: 1, cpuStepMs: 0.001 }, rtt: { count: 20 } }],
  ],
  'generator-module-slow': [
    /90% of the window/,
    [{ workload: { generator: true }, plannedToSent: null, rtt: { meanMs: 1 } }],
    [
      { workload: { generator: true }, plannedToSent: null, rtt: { meanMs: 9 } },
      { workload: { generator: true }, rtt: { meanMs: 1 } },
    ],
  ],
  'deflate-declined': [
    /declined/,
    [{ workload: { deflate: true } }],
    [{ workload: { deflate: true }, negotiated: { extensions: 'permessage-deflate' } }],
  ],
  'mostly-cut-off': [
    /cost 400 messages, while 3 got/,
    [{ expected: { lost: 400 }, ...sent(3) }],
    [{ expected: { lost: 400 } }],
  ],
  backlog: [
    /answered 5,000\/s of the 10,000\/s/,
    [
      BEHIND,
      { ...BEHIND, ...UNEVEN, turns: 3 },
      { ...BEHIND, ...bySecond([10_000, 1, 1], [10_000, 1, 1], [2000, 1, 400]) },
    ],
    [
      { ...BEHIND, ...UNEVEN },
      { ...BEHIND, rtt: { minMs: 1, p50Ms: 2, maxMs: 3000 } },
      { ...BEHIND, plannedToSent: null },
      { rtt: { minMs: 900, p50Ms: 1000, maxMs: 1100 } },
    ],
  ],
};

test('a healthy trial has no finding', () => assert.deepEqual(diagnosed({}).findings, []));

for (const [code, [pattern, provoking, near]] of Object.entries(CASES)) {
  const messageFor = (changes) => diagnosed(changes).findings.find((finding) => finding.code === code)?.message;
  test(`${code} is found, with its evidence`, () => {
    for (const changes of provoking)
      assert.match(messageFor(changes) ?? '', pattern, `${messageFor(changes)} for ${JSON.stringify(changes)}`);
  });
  test(`${code} is not found in a near miss`, () => {
    for (const changes of near) assert.equal(messageFor(changes), undefined, JSON.stringify(changes));
  });
}

test('a finding voids a trial, takes its rank, marks its pace or withholds its times, as its kind says', () => {
  const effects = (code) => {
    const trial = diagnosed(CASES[code][1][0]);
    return [isMeasured(trial), isRankable(trial), isRigBound(trial), trial.rtt !== null];
  };
  assert.deepEqual(effects('count-mismatch'), [false, false, false, true]);
  assert.deepEqual(effects('unpaired-replies'), [false, false, false, false]);
  assert.deepEqual(effects('tls-resumed').slice(0, 3), [true, false, false]);
  assert.equal(effects('replies-may-be-shifted')[3], false);
  assert.deepEqual([diagnosed({ ...WAITED, ...QUEUED }).spans, diagnosed(WAITED).spans], [{}, HEALTHY.spans]);
  for (const code of ['generator-saturated', 'backend-saturated', 'cpus-saturated'])
    assert.deepEqual(effects(code), [true, true, true, true]);
});

test('proxies that negotiate unlike TLS are named, unless they are the URLs of a run', () => {
  const using = (cipher) => () => ({ negotiated: { tlsVersion: 'TLSv1.3', cipher } });
  const whole = (cipher, plan) => ({
    findings: diagnoseWhole(fakeBattle({ a: using('AES'), b: using(cipher) }, plan)),
  });
  assertFindings(whole('CHACHA'), { has: 'unequal-tls' });
  assert.match(whole('CHACHA').findings[0].message, /a used .*AES.*; b used .*CHACHA/);
  for (const result of [whole('AES'), whole('CHACHA', { command: 'run' })])
    assertFindings(result, { lacks: 'unequal-tls' });
});

test('every finding has a test that provokes it, and one that shows its absence', () => {
  const folder = join(ROOT, 'test');
  const text = readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith('.test.js'))
    .map((file) => readFileSync(join(folder, file), 'utf8'))
    .filter((own) => own.includes('assertFindings('))
    .join('');
  const listedAfter = (key) => text.match(new RegExp(`\\b${key}: (\\[[^\\]]*\\]|'[^']*')`, 'g')).join();
  const untested = Object.keys(FINDINGS).filter((code) =>
    code in CASES
      ? CASES[code].slice(1).some(({ length }) => length === 0)
      : ['has', 'lacks'].some((key) => !listedAfter(key).includes(`'${code}'`)),
  );
  assert.deepEqual(untested, []);
});
