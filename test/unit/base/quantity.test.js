import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseQuantity } from '../../../src/base/quantity.js';
import { between, holds } from '../../support/properties.js';

test('a quantity is the same however it is typed, and any other text is refused or a number', async () => {
  await holds(between(1, 1e6), fc.constantFrom('', ' '), (number, space) => {
    assert.equal(parseQuantity(`${number}${space}s`, 'time'), number * 1000);
    assert.equal(parseQuantity(`${number.toLocaleString('en')}${space}KiB`, 'bytes'), number * 1024);
    assert.equal(parseQuantity(`${number / 1000}${space}k`, 'count'), number);
  });
  await holds(fc.string({ unit: fc.constantFrom(...'0123456789.,-+ekmsB ') }), (text) => {
    let value;
    try {
      value = parseQuantity(text, 'time');
    } catch (error) {
      return assert.match(error.message, /write it like/);
    }
    assert.ok(value >= 0 && Number.isFinite(value));
  });
  assert.throws(() => parseQuantity('1,5s', 'time'));
});
