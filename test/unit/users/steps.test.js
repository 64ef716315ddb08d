import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { writeJson } from '../../../src/base/exact-json.js';
import { apportion } from '../../../src/plan/split.js';
import { Gaps } from '../../../src/users/steps/deliveries.js';
import { matches, valueAt } from '../../../src/users/steps/patterns.js';
import { compileJson, compilePayload, compileValue } from '../../../src/users/steps/program.js';
import { between, holds } from '../../support/properties.js';

test('gaps tell new from repeated as a set of all numbers would', () =>
  holds(fc.array(between(0, 60), { maxLength: 200, size: 'max' }), (numbers) => {
    const gaps = new Gaps(0);
    assert.deepEqual(
      numbers.map((number) => gaps.add(number)),
      numbers.map((number, i) => numbers.indexOf(number) === i),
    );
  }));

test('only the latest gaps are remembered', () => {
  const gaps = new Gaps(0);
  for (let number = 1; number < 2000; number += 2) gaps.add(number);
  assert.deepEqual([gaps.add(0), gaps.add(1998)], [false, true]);
});

test('shares add up to the amount, each within one of its due', () =>
  holds(between(1, 1e6), fc.array(between(1, 1000), { minLength: 1 }), (total, weights) => {
    const sum = (values) => values.reduce((a, b) => a + b);
    const counts = apportion(total, weights);
    assert.equal(sum(counts), total);
    for (const [i, count] of counts.entries()) assert.ok(Math.abs(count - (total * weights[i]) / sum(weights)) < 1);
  }));

test('a value arrives as it is, whichever way the payload was written', () =>
  holds(fc.string({ unit: 'binary' }), (value) => {
    const wanted = { a: [`<${value}>`] };
    assert.deepEqual(
      compilePayload({ a: ['<{{v}}>'] }, false)(() => value),
      wanted,
    );
    assert.deepEqual(
      compilePayload('{"a":["<{{v}}>"]}', false)(() => value),
      wanted,
    );
    assert.deepEqual(JSON.parse(compilePayload('{"a":["<{{v}}>"]}', true)(() => value)), wanted);
  }));

test('a payload that is written ahead says the same as one that is written each time', async () => {
  const pieces = ['{{v}}', '{{v}}', '{{ v }}', '{{v }}', '{{\nv}}', '{{}}', '{{$}}', ...'":,[\\{}é'];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 3 });
  const { list } = fc.letrec((tie) => ({
    value: fc.oneof(text, text, fc.constantFrom(1, null, 2n ** 63n), tie('list'), tie('object')),
    list: fc.array(tie('value'), { maxLength: 3 }),
    object: fc.dictionary(fc.oneof(text, fc.constantFrom('a', ':', '7')), tie('value'), { maxKeys: 2 }),
  }));
  const filling = fc.oneof(fc.string({ unit: 'binary' }), text, fc.constantFrom(7, false, 2n ** 62n));
  await holds(list, filling, (payload, value) => {
    const said = (compile) => writeJson(compile(payload)((name) => (name === 'v' ? value : 'unknown')));
    assert.deepEqual(said(compileJson), said(compileValue));
  });
  assert.equal(writeJson(compileJson(['{{v}}', '<{{v}}>'])(() => ({ a: [1] }))), '[{"a":[1]},"<{\\"a\\":[1]}>"]');
});

test('a pattern matches what has all of it, and nothing that lacks a part', () =>
  holds(fc.jsonValue(), (value) => {
    assert.ok(matches({ value }, { value: structuredClone(value), more: 1 }));
    assert.ok(!matches({ value }, { more: 1 }));
  }));

test('an empty list matches only an empty list, and no list matches an object', () => {
  assert.deepEqual(
    [[], [1], {}].map((errors) => matches({ errors: [] }, { errors })),
    [true, false, false],
  );
  assert.deepEqual([matches([1], [1, 2]), matches([1], { 0: 1 })], [true, false]);
});

test('a regular expression is found alike, whether or not its time is watched', () =>
  holds(fc.string({ unit: fc.constantFrom(...'ab'), maxLength: 12 }), (text) => {
    assert.equal(matches(/^(?:ab)+$/, text), matches(/^ab/, text) && !matches(/aa|bb|a$/, text));
  }));

test('a path finds what was put there, and nothing that the value only inherits', () =>
  holds(fc.array(fc.oneof(fc.string(), between(0, 3)), { minLength: 1 }), fc.jsonValue(), (path, value) => {
    const nested = path.reduceRight(
      (inner, key) => (typeof key === 'number' ? [...Array(key).fill(null), inner] : { [key]: inner }),
      value,
    );
    const keys = path.map(String);
    assert.equal(valueAt(nested, keys), value);
    assert.equal(valueAt(nested, [...keys.slice(0, -1), 'isPrototypeOf', 'name']), undefined);
  }));
