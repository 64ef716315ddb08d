import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { checkUrl, fillUrl, publicUrl, secretsInUrl } from '../../../src/plan/url.js';
import { holds, SEED } from '../../support/properties.js';

const textOf = (characters, more) => fc.string({ unit: fc.constantFrom(...characters), ...more });

test('a value reaches the server as it was, and changes no other part of the URL', async () => {
  await holds(textOf('a1 /?#&=+%@:é\\'), (value) => {
    const url = fillUrl('ws://app.test/room/x{{v}}?token={{v}}&last=1', () => value);
    assert.deepEqual(url.pathname.split('/').map(decodeURIComponent), ['', 'room', `x${value}`]);
    assert.deepEqual([url.host, ...url.searchParams], ['app.test', ['token', value], ['last', '1']]);
  });
});

test('no password or query value is shown, even in the message about a mistyped URL', async () => {
  const secret = textOf('a1/@:=+%!', { maxLength: 4 }).map((middle) => `hush${middle}hush`);
  const place = fc.constantFrom(
    'me:S@app.test/',
    'S@app.test',
    'app.test/?key=S',
    'app.test/a?b=1&key=S',
    'app.test:x/?key=S',
  );
  const property = fc.property(
    fc.constantFrom('ws://', 'https://', 'wss:/', 'ftp://', ''),
    place,
    secret,
    (scheme, rest, value) => {
      // With a slash in it, a name with no password is a host and a path.
      fc.pre(!(rest.startsWith('S') && value.includes('/')));
      const typed = scheme + rest.replace('S', value);
      let shown;
      try {
        shown = publicUrl(checkUrl(typed));
      } catch (error) {
        shown = error.message;
      }
      assert.doesNotMatch(shown, /hush/);
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 1000 });
});

test('a token is blanked in a path and as a bare query, and is then among the secrets', async () => {
  const hex = textOf('0123456789abcdef', { minLength: 20, maxLength: 64 });
  await holds(
    fc.oneof(
      hex.map((digits) => `a1${digits}`),
      fc.uuid(),
    ),
    (token) => {
      const url = `wss://app.test/live/${token}/feed?${token}`;
      assert.equal(publicUrl(url), 'wss://app.test/live/*/feed?*');
      assert.equal(secretsInUrl(url).others.split(token).length, 3);
    },
  );
});

test('ordinary addresses stay readable', () => {
  for (const url of [
    'ws://127.0.0.1:8080',
    'ws://[::1]:80/v2/chat-room/42',
    'wss://a1b2c3d4e5f6a7.example.com/socket.io/',
    'ws://h/{{id}}/orderBookUpdates',
  ])
    assert.equal(publicUrl(checkUrl(url)), url);
  assert.equal(checkUrl(' HTTPS://app.test/ '), 'wss://app.test/');
});
