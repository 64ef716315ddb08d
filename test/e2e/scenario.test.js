import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { openScenario } from '../../src/experiment/open-scenario.js';
import { planBattle } from '../../src/plan/battle-plan.js';
import { builtInScenarios } from '../../src/plan/built-ins.js';
import { SCHEMAS } from '../support/schemas.js';
import { folderWith, ROOT, refused, wsbattle } from '../support/wsbattle.js';

const plan = (name, keys = {}) => planBattle(openScenario(name), keys);

test('every built-in scenario is listed, can be planned and fits the published schema', async () => {
  const fits = new Ajv().compile(SCHEMAS[0].json);
  const { stdout } = await wsbattle('battle --list');
  for (const name of builtInScenarios()) {
    assert.ok(stdout.includes(`\n${name} `) && plan(name).points.length > 0, name);
    assert.ok(fits(parse(readFileSync(join(ROOT, 'scenarios', `${name}.yaml`), 'utf8'), { merge: true })), name);
  }
  assert.ok(!fits({ amout: 5 }));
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
