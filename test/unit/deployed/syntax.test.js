import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseHaproxy, writeHaproxy } from '../../../src/deployed/haproxy/syntax.js';
import { parseNginx, writeNginx } from '../../../src/deployed/nginx/syntax.js';
import { holds } from '../../support/properties.js';

const awkward = fc.string({ unit: fc.constantFrom(...'ab nrtx1é"\'\\#;{}$()\t\r\n'), maxLength: 12 });
const lines = fc.array(fc.array(awkward, { maxLength: 5 }), { minLength: 1, maxLength: 5 });
const lineEnd = fc.constantFrom('\n', '\r\n', '\t# a "comment; {\r\n');
const nginx = (text) => parseNginx({ name: 'f', text });
const haproxy = (text) => parseHaproxy({ name: 'f', text });
const expected = (all, firstLine) => all.map((args, i) => ({ words: ['k', ...args], at: `f:${i + firstLine}` }));

test('any words come back from nginx text as they went in, on their own lines', async () => {
  await holds(lines, lineEnd, (all, end) => {
    assert.deepEqual(nginx(all.map((args) => `\t${writeNginx(['k', ...args])};${end}`).join('')), expected(all, 1));
  });
});

test('any words come back from HAProxy text as they went in, on their own lines', async () => {
  await holds(lines, lineEnd, (all, end) => {
    const text = all.map((args) => `\t${writeHaproxy(['k', ...args], { at: '' })}${end}`).join('');
    assert.deepEqual(haproxy(`global${end}${text}`)[0].block, expected(all, 2));
  });
});

test('any text is read, or refused with its file and line', async () => {
  await holds(fc.array(awkward), fc.constantFrom(nginx, haproxy), (parts, parse) => {
    try {
      parse(`global\n${parts.join('')}`);
    } catch (error) {
      assert.match(String(error), /^UsageError: f:\d+: /);
    }
  });
});

test("nginx's own rules for where a word ends", () => {
  const variable = ['$', '{b}c'].join('');
  assert.deepEqual(nginx(`a ${variable} d#e f} "g;h" '\\.\\'';`)[0].words, ['a', variable, 'd#e', 'f}', 'g;h', "\\.'"]);
  assert.deepEqual(nginx('if ($a = "b"){}')[0].words, ['if', '($a', '=', 'b', ')']);
  assert.throws(() => nginx('a {\n b c\n }'), /f:2: a ";" is missing/);
  assert.throws(() => nginx('a {'.repeat(40)), /limit of 32/);
});

test("HAProxy's own rules for quotes and escapes", () => {
  const [{ words }] = haproxy(String.raw`global
    k a\ b "c d"'\n$e' \x41 ^\.f#g`)[0].block;
  assert.deepEqual(words, ['k', 'a b', 'c d\\n$e', 'A', '^\\.f']);
  assert.throws(() => haproxy('global\rdaemon\r'), /f:1: a line ends in CR alone/);
});
