import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { InFlight } from '../../../src/protocols/in-flight.js';
import { PAIRINGS } from '../../../src/protocols/pairing.js';
import { holds, range } from '../../support/properties.js';

const bytesOf = (value) => Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));

/** Message i is sent at i ms. The function that comes back says what a message is, and which one it answers. */
function asked(pairing, messages, { expect = null, areAlike = false } = {}) {
  const inFlight = new InFlight();
  const payloads = messages.map(bytesOf);
  for (const [i, payload] of payloads.entries()) inFlight.add(i, 1, i, i, payload, pairing.idOf(payload));
  const questions = {
    inFlight,
    expect,
    takeEchoed: (message) => inFlight.take((sent) => message.equals(payloads[sent.sentAtMs])),
    fitsEveryMessage: (message) => areAlike && message.equals(payloads[0]),
  };
  return (message, atMs = 1000) => {
    const { kind, sent } = pairing.read(bytesOf(message), atMs, questions);
    return sent ? `${kind} ${sent.sentAtMs}` : kind;
  };
}

for (const [mode, by, ask, answer] of [
  ['echo', 'bytes', (i) => `m${i}`, (i) => `m${i}`],
  ['auto', 'bytes', (i) => `m${i}`, (i) => `m${i}`],
  ['auto', 'id', (id) => ({ id, method: 'sum' }), (id) => ({ result: 3, id: String(id) })],
]) {
  test(`${mode} pairs by ${by}, whatever is reordered, left out, repeated or pushed between`, async () => {
    await holds(fc.shuffledSubarray(range(20), { minLength: 1 }), (order) => {
      const pairing = PAIRINGS[mode]();
      const read = asked(pairing, range(20).map(ask));
      for (const i of order) {
        assert.equal(read(answer(i)), `reply ${i}`);
        for (const other of ['tick', answer(i), answer(99)]) assert.match(read(other), /^(push|stray)$/);
      }
      assert.ok(pairing.isKeyed);
    });
  });
}

test('auto guesses by order, until the server has spoken unasked or echoed on any connection', () => {
  for (const lesson of ['noteUnasked', 'noteEcho']) {
    const pairing = PAIRINGS.auto();
    const [one, other] = [asked(pairing, ['a', 'b']), asked(pairing, ['c'])];
    assert.deepEqual([one('ok'), pairing.isKeyed], ['guess 0', false]);
    pairing[lesson]();
    assert.deepEqual([one('ok'), other('ok')], ['stray', 'stray']);
  }
  assert.equal(asked(PAIRINGS.auto(), ['a'])('ok'), 'guess 0');
});

test("a message with another's id is not taken by order", () => {
  assert.equal(asked(PAIRINGS.auto(), [{ id: 1 }])({ id: 2, result: 0 }), 'stray');
});

test('nothing answers a message that was sent after it arrived', () => {
  for (const mode of ['auto', 'any']) {
    const read = asked(PAIRINGS[mode](), ['a', 'b']);
    read('ok', 0.5);
    assert.equal(read('ok', 0.5), 'stray');
  }
});

test('an error fails its message, unless it is empty or asked for', () => {
  const kindOf = (reply, expect) => asked(PAIRINGS.auto(), [{ id: 1 }], { expect })({ id: 1, ...reply });
  for (const error of [{ code: 401 }, 'denied', true]) assert.equal(kindOf({ error }), 'error 0');
  for (const error of [null, false, {}, []]) assert.equal(kindOf({ error, result: 1 }), 'reply 0');
  assert.equal(kindOf({ result: { error: 'nested' } }), 'reply 0');
  assert.deepEqual(
    [/401/, /"error"/, /result/, /"id":1/].map((expect) => kindOf({ error: { code: 401 } }, expect)),
    ['reply 0', 'reply 0', 'error 0', 'error 0'],
  );
  assert.equal(asked(PAIRINGS.auto(), ['hi'])({ error: 'what?' }), 'error 0');
});

test('any takes the next message whatever it holds, and a pattern leaves out pushes', () => {
  const read = asked(PAIRINGS.any(), [{ id: 1 }, { id: 2 }]);
  assert.deepEqual([read({ id: 2, error: 'no' }), read('tick'), read('tick')], ['reply 0', 'reply 1', 'stray']);
  for (const [mode, reading] of Object.entries({ any: 'reply 0', auto: 'guess 0' })) {
    const picky = asked(PAIRINGS[mode](), ['a'], { expect: /done/ });
    assert.deepEqual([picky('tick'), picky('done')], ['push', reading]);
  }
});

test('where all messages are alike, an echo too many is a lookalike', () => {
  for (const mode of ['auto', 'echo']) {
    const read = asked(PAIRINGS[mode](), ['hi'], { areAlike: true });
    assert.deepEqual([read('hi'), read('hi')], ['reply 0', 'lookalike']);
  }
});
