import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parseThreshold } from '../../../src/analysis/threshold-grammar.js';
import { UsageError } from '../../../src/base/errors.js';
import { between, holds } from '../../support/properties.js';

const target = fc.constantFrom(null, 'nginx', 'haproxy-2', 'ws://127.0.0.1:80/a');
const metric = fc.constantFrom('rtt.p99', 'step.log-in.p50', 'delivery.max');
const operator = fc.constantFrom('<', '<=', '>', '>=', '==');
const limit = fc
  .tuple(between(1, 999), fc.constantFrom('control', 'http-proxy'))
  .chain(([n, reference]) =>
    fc.constantFrom(
      [[n, 'ms'], { reference: null, factor: 0, offset: n }],
      [[n, 's'], { reference: null, factor: 0, offset: 1000 * n }],
      [[reference], { reference, factor: 1, offset: 0 }],
      [[n, 'x', reference], { reference, factor: n, offset: 0 }],
      [[reference, '*', n], { reference, factor: n, offset: 0 }],
      [[reference, '+', n, 'ms'], { reference, factor: 1, offset: n }],
      [[reference, '+', n, '%'], { reference, factor: 1 + n / 100, offset: 0 }],
    ),
  );

test('a threshold reads as it was put together, with or without spaces', () =>
  holds(target, metric, operator, limit, fc.constantFrom('', ' '), (whose, name, sign, [pieces, meaning], space) => {
    const text = [whose ? `${whose}:` : '', name, sign, ...pieces].join(space);
    const { holds: _holds, metric: found, ...read } = parseThreshold(text);
    assert.deepEqual({ ...read, name: found.name }, { text, target: whose, name, operator: sign, ...meaning });
  }));

test('any other text is a usage error, or has a limit that is a number', () =>
  holds(fc.array(fc.string({ unit: fc.constantFrom(...'019.-+*x%e<=: ', 'ms', 'a') }), { minLength: 10 }), (tails) => {
    for (const tail of tails) {
      try {
        const { factor, offset } = parseThreshold(`rtt.p99<${tail}`);
        assert.ok(Number.isFinite(factor) && Number.isFinite(offset), tail);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
      }
    }
  }));
