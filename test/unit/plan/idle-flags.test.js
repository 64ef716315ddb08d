import assert from 'node:assert/strict';
import { test } from 'node:test';
import { UsageError } from '../../../src/base/errors.js';
import { openScenario } from '../../../src/experiment/open-scenario.js';
import { planBattle } from '../../../src/plan/battle-plan.js';
import { planRun } from '../../../src/plan/run-plan.js';

const [PLAIN, SECURE] = ['ws://127.0.0.1:1', 'wss://127.0.0.1:1'];
const isIdle = (name) => (error) =>
  error instanceof UsageError && error.message.startsWith(`--${name} would have no effect`);

test('a flag about messages is refused where none is sent, and taken where one is', () => {
  for (const [name, value] of Object.entries({
    buffer: 5,
    message: 'hi',
    pipeline: 2,
    binary: true,
    expect: 'ok',
    reply: 'any',
  })) {
    assert.throws(() => planRun({ url: PLAIN, messages: 0, [name]: value }), isIdle(name));
    assert.doesNotThrow(() => planRun({ url: PLAIN, messages: 2, [name]: value }));
  }
  assert.doesNotThrow(() => planRun({ url: PLAIN, messages: 0, 'first-message': 'join', expect: 'ok' }));
});

test('a flag about TLS is refused unless some URL or point has it', () => {
  for (const [name, value] of Object.entries({ insecure: true, servername: 'app.test' })) {
    assert.throws(() => planRun({ url: PLAIN, [name]: value }), isIdle(name));
    assert.doesNotThrow(() => planRun({ url: [PLAIN, SECURE], [name]: value }));
  }
  assert.throws(() => planBattle(openScenario('quick'), { 'tls-version': '1.2' }), isIdle('tls-version'));
  assert.doesNotThrow(() => planBattle(openScenario('balancerbattle'), { 'tls-version': '1.2' }));
});
