import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { headerFinder, headLength } from '../../../src/wire/http-head.js';
import { holds } from '../../support/properties.js';

const name = fc.constantFrom('Upgrade', 'UPGRADE', 'upgrade', 'X-Upgrade', 'Upgrade-Insecure', 'Via');
const value = fc.string({ unit: fc.constantFrom(...'a :,\t', 'upgrade:') });
const headers = fc.array(fc.tuple(name, value));
const headOf = (pairs) => `HTTP/1.1 101 upgrade: no\r\n${pairs.map((pair) => `${pair.join(':')}\r\n`).join('')}\r\n`;

test('a header is found in any case, each time it is there, and not in the name or value of another', async () => {
  const find = headerFinder('upgrade');
  await holds(headers, (pairs) => {
    const own = pairs.filter(([key]) => key.toLowerCase() === 'upgrade').map(([, text]) => text.trim());
    assert.equal(find(headOf(pairs)), own.length > 0 ? own.join(', ') : undefined);
  });
});

test('a head ends at its blank line, whatever follows, and no sooner', () =>
  holds(headers, fc.string({ unit: fc.constantFrom(...'a\r\n') }), fc.nat(), (pairs, rest, cut) => {
    const head = headOf(pairs);
    assert.equal(headLength(Buffer.from(head + rest)), head.length);
    assert.equal(headLength(Buffer.from(head.slice(0, cut % head.length))), 0);
  }));
