import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseJson, writeJson } from '../../../src/base/exact-json.js';
import { holds } from '../../support/properties.js';

test('JSON comes back as it was, with whole numbers of any length', () =>
  holds(fc.bigInt(-(2n ** 64n), 2n ** 64n), fc.json(), (id, rest) => {
    const text = `[${id},${rest}]`;
    assert.equal(String(parseJson(text)[0]), String(id));
    if (!rest.includes('__proto__')) assert.equal(writeJson(parseJson(text)), text);
  }));
