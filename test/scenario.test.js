import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { openScenario } from '../src/experiment/open-scenario.js';
import { planBattle } from '../src/plan/battle-plan.js';
import { builtInScenarios } from '../src/plan/built-ins.js';
import { SCHEMAS } from './support/schemas.js';
import { folderWith, ROOT, refused, wsbattle } from './support/wsbattle.js';

const plan = (name, keys = {}) => planBattle(openScenario(name), keys);
const labels = (...args) => plan(...args).points.map(({ described }) => described.label);

test('the published schemas are those that wsbattle checks with', () => {
  for (const { path, json } of SCHEMAS)
    assert.deepEqual(JSON.parse(readFileSync(path, 'utf8')), json, 'run npm run schemas');
});

test('every built-in scenario is listed, can be planned and fits the published schema', async () => {
  const fits = new Ajv().compile(SCHEMAS[0].json);
  const { stdout } = await wsbattle('battle --list');
  for (const name of builtInScenarios()) {
    assert.ok(stdout.includes(`\n${name} `) && plan(name).points.length > 0, name);
    assert.ok(fits(parse(readFileSync(join(ROOT, 'scenarios', `${name}.yaml`), 'utf8'), { merge: true })), name);
  }
  assert.ok(!fits({ amout: 5 }));
});

test('flags narrow a scenario, and take the place of the settings that they exclude', () => {
  assert.deepEqual(labels('nginx-idle', { amount: 50_000 }), ['connections: amount 50,000']);
  assert.deepEqual(labels('balancerbattle', { amount: 100 }), ['tls off', 'tls on']);
  assert.deepEqual(labels('cost', { sweep: 'idle' }), ['idle']);
  const [{ load }] = plan('cost', { messages: 3, interval: '50ms', sweep: 'messages' }).points;
  assert.deepEqual(
    [load.messages, load.intervalMs, load.durationMs, load.warmupMs, load.messagesPerSecond],
    [3, 50, null, 0, null],
  );
  assert.deepEqual(
    plan('balancerbattle', { tls: false }).targets.map(({ name }) => name),
    ['http-proxy', 'nginx', 'haproxy', 'control'],
  );
});

const MISTAKES = [
  ['amount: 5\nconcurent: 2', /s\.yaml:2: unknown key "concurent"; did you mean "concurrent"/],
  ['sweeps:\n  a:\n    bufer: [1]', /:3: unknown key "bufer"; did you mean "buffer"/],
  ['proxies:\n  - nginx\n  - name: x\n    templat: y', /:4: unknown key "templat"; did you mean "template"/],
  ['proxies:\n  - control\n  - ngnix', /:3: .*did you mean "nginx"/],
  ['proxies: [nginx, nginx]', /:1: two proxies are named "nginx"/],
  ['amount:\n  - 5\n  - lots', /:3: amount: "lots" is not valid/],
  ['\nduration: 10', /:2: duration: "10" needs a unit/],
  ['amount:', /:1: amount has no value/],
  ['timeout: [1s, 2s]', /:1: timeout: expected .* but found a list/],
  ['rate: 5\ninterval: 1s', /:2: rate and interval exclude each other/],
  ['metrics: [rtt.p98]', /:1: metrics: there is no metric/],
  ['threshold:\n  - rtt.p99 under 5ms', /:2: threshold: .*reads like/],
  ['threshold: ngnix:rtt.p99<5ms', /:1: .*no target "ngnix"; did you mean "nginx"/],
  ['amount: 5\namount: 6', /:2: .*unique/],
  ['# nothing', /is empty/],
  ['buffer: [1,024]', /"024" is not valid/],
  ['header:\n  - Cookie: a=1', /:2: header: .*in quotes/],
  ['threshold: proxy.cpu<2x', /control is the backend alone/],
  ['workload: http\nrate: 5', /HTTP workload has no rate/],
  ['proxies: [{ name: x, command: "node {{prot}}" }]', /no \{\{prot\}\}; did you mean "port"/],
  [
    `amount: [${Array.from({ length: 200 }, (_, i) => i + 1)}]\nbuffer: [1, 2, 3, 4, 5, 6]`,
    /1,200 points; the limit is 1,000/,
  ],
  [`# ${'x'.repeat(1e6)}`, /larger than the limit/],
];

test('a mistake in a scenario is reported with its line and the nearest valid word', async (t) => {
  for (const [text, pattern] of MISTAKES)
    await refused(pattern, 'battle s.yaml', { cwd: folderWith(t, { 's.yaml': text }) });
  await refused(/did you mean "quick"/, 'battle quik');
  await refused(/did you mean "haproxy"/, 'battle --proxies haprox');
});

test('a scenario reads the same with Windows line ends, a byte order mark or UTF-16', (t) => {
  const text = 'title: Café\namount: [10, 2k]\nproxies: control, nginx\n';
  const files = {
    clean: text,
    windows: `\ufeff${text.replaceAll('\n', '\r\n')}`,
    wide: Buffer.from(`\ufeff${text}`, 'utf16le'),
    latin: Buffer.from(text, 'latin1'),
  };
  const folder = folderWith(t, files);
  for (const name of ['windows', 'wide']) assert.deepEqual(plan(join(folder, name)), plan(join(folder, 'clean')));
  assert.throws(() => plan(join(folder, 'latin')), /:1: this is not UTF-8/);
});
