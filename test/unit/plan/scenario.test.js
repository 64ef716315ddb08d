import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { openScenario } from '../../../src/experiment/open-scenario.js';
import { planBattle } from '../../../src/plan/battle-plan.js';
import { declarationsOf, declarationsPath, SCHEMAS } from '../../support/schemas.js';
import { folderWith } from '../../support/wsbattle.js';

const plan = (name, keys = {}) => planBattle(openScenario(name), keys);
const labels = (...args) => plan(...args).points.map(({ described }) => described.label);

test('the published schemas are those that wsbattle checks with, and so are the types', async () => {
  for (const schema of SCHEMAS)
    assert.equal(readFileSync(declarationsPath(schema), 'utf8'), await declarationsOf(schema), 'run npm run schemas');
  for (const { path, json } of SCHEMAS)
    assert.deepEqual(JSON.parse(readFileSync(path, 'utf8')), json, 'run npm run schemas');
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
