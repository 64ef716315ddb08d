import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { redact } from '../../../src/base/redact.js';
import { between, holds } from '../../support/properties.js';

const word = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(...'qxzjäж'), minLength, maxLength });

test('a known secret is blanked wherever it stands, and the rest is kept', async () => {
  await holds(word(1, 30), fc.constantFrom('bad S', '{"key":"S"}', '/a?key=S&b', 'S: S\nS'), (secret, text) => {
    assert.equal(redact(text.replaceAll('S', secret), [`Bearer ${secret}`]), text.replaceAll('S', '*'));
  });
});

test('a longer one is known cut short, inside another word, and with its percents decoded', async () => {
  await holds(word(6, 30), between(6, 30), (secret, length) => {
    assert.equal(redact(`got ${secret.slice(0, length)}...`, [secret]), 'got *...');
    assert.equal(redact(`got id${secret}s`, [secret]), 'got *');
    assert.equal(redact(`got ${secret}`, [encodeURIComponent(secret)]), 'got *');
  });
});

test('what looks like a token is blanked without being known', async () => {
  const bytes = fc.uint8Array({ minLength: 16, maxLength: 200 }).map((own) => Buffer.from(own));
  const hex = bytes.map((own) => `a1${own.toString('hex')}`);
  const jwt = bytes.map((own) => `eyJhbGciOiJIUzI1NiJ9.e30.${own.toString('base64url')}`);
  await holds(fc.oneof(hex, jwt, fc.uuid()), (token) =>
    assert.equal(redact(`session ${token} ended`), 'session * ended'),
  );
});

test("an ordinary log's words are kept", () => {
  for (const line of [
    '2027/01/02 10:00:00 [emerg] 4711#0: unknown directive "wrker_processes" in nginx.conf:3',
    'connect() to 127.0.0.1:8080 failed (111: Connection refused)',
    'TypeError: maxConcurrentStreams is not a function (ERR_INVALID_ARG_TYPE)',
  ])
    assert.equal(redact(line, ['hush']), line);
});

test('a secret is blanked where JSON has escaped it', () => {
  assert.equal(redact('"ab\\ncd"', ['ab\ncd']), '"*\\*"');
  for (const quoted of ['p\\u00e4ss', 'p\\u00E4ss']) assert.equal(redact(`no ${quoted}`, ['päss']), 'no *\\*');
});
