import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { builtInProtocols } from '../../../src/plan/built-ins.js';
import { loadProtocol } from '../../../src/protocols/protocol.js';
import { Channel } from '../../../src/users/steps/channel.js';
import { holds } from '../../support/properties.js';

const PROTOCOLS = Object.fromEntries(
  await Promise.all(
    [...new Set([...builtInProtocols(), 'none'])].map(async (name) => [name, await loadProtocol(name)]),
  ),
);
const ignore = () => {};

/** A channel on a connection that only records. */
function channelOf(name, { congestedAtMs = 0, keepsPushes = true } = {}) {
  const seen = { drops: [], writeCount: 0 };
  const user = {
    drop(failure) {
      seen.drops.push(failure);
      channel.end();
    },
  };
  const connection = { congestedAtMs, sendText: () => seen.writeCount++ };
  const counter = { countUntimed: ignore, countUnsolicited: ignore };
  const makeProtocol = (link) => new PROTOCOLS[name].default(link, { url: 'ws://host', match: 'id' });
  const channel = new Channel(user, connection, counter, { mailbox: null, keepsPushes, makeProtocol });
  return Object.assign(seen, { channel, hear: (text) => channel.receive(text, Buffer.from(text), 0) });
}

test('whatever a server says, a protocol reads it or names the fault in words of its own', async () => {
  const key = fc.constantFrom('id', 'type', 'payload', 'method', 'result', 'error', 'errors');
  const word = fc.constantFrom('next', 'error', 'complete', 'ping', null, 1, '1', [], {});
  const json = fc.oneof(word, fc.dictionary(key, word), fc.array(fc.oneof(word, fc.dictionary(key, word))));
  const head = fc.constantFrom('', '', '', '0', '4', '40', '42', '431', '44', '461-', '42/a,', '49');
  const packet = fc.tuple(head, json).map(([start, value]) => start + JSON.stringify(value));
  const frame = fc.string({ unit: fc.constantFrom('MESSAGE', 'CONNECTED', 'ERROR', 'content-length:', ...'\n\n\0:1') });
  await holds(fc.array(fc.oneof(packet, head, frame), { minLength: 10 }), (texts) => {
    for (const name in PROTOCOLS)
      for (const text of texts) {
        const { hear, drops } = channelOf(name);
        hear(text);
        for (const { code, quote } of drops) {
          assert.match(code, /^(protocol|server)-error$/);
          assert.doesNotMatch(quote, /^it has another shape/, name);
        }
      }
  });
});

for (const [name, request, answerTo] of [
  ['json-rpc', { method: 'a' }, ({ id }, value) => [{ jsonrpc: '2.0', id, ...value }]],
  [
    'graphql-ws',
    { query: 'a' },
    ({ id }, payload) => [
      { type: 'next', id, payload },
      { type: 'complete', id },
    ],
  ],
])
  test(`${name} gives each reply to its own request, in any order`, () =>
    holds(fc.shuffledSubarray([0, 1, 2, 3, 4, 5]), fc.string(), (order, text) => {
      const { channel, hear } = channelOf(name);
      const taken = [];
      const written = [0, 1, 2, 3, 4, 5].map((own) => {
        const take = ({ result }, isError) => taken.push([own, result, isError]);
        channel.request(request, { take }, true);
        return JSON.parse(channel.lastWritten);
      });
      for (const own of order)
        for (const message of answerTo(written[own], { result: text + own })) hear(JSON.stringify(message));
      assert.deepEqual(
        taken,
        order.map((own) => [own, text + own, false]),
      );
    }));

test('a Socket.IO message that no step reads ends as it would if one did', () => {
  const outcomeOf = (packet, isRead) => {
    const { channel, hear, drops } = channelOf('socket.io', { keepsPushes: isRead });
    const errors = [];
    const take = (_reply, isError) => errors.push(isError);
    channel.request(['ask'], { readsReply: isRead, take, fail: ignore }, true);
    hear(packet);
    return { errors, drops };
  };
  const faulty = [
    '[{"error":"no"}]',
    '[{"\\u0065rror":1}]',
    '[{"a":NaN}]',
    '[1,]',
    '[{"a":1,}]',
    '["a"',
    '[01]',
    '["\n"]',
    '{}',
    '',
  ];
  for (const json of ['[]', '[{"a":[1.5,null]},"b"]', '[{"error":null}]', ...faulty])
    for (const head of ['431', '42']) assert.deepEqual(outcomeOf(head + json, false), outcomeOf(head + json, true));
  for (const json of faulty) assert.notDeepEqual(outcomeOf(`431${json}`, false).errors, [false], json);
});

test('requests that wait together each end once, with a reply, a timeout or the connection', () =>
  holds(fc.array(fc.oneof(fc.constant('ask'), fc.nat(), fc.constant('expire')), { size: 'medium' }), (moves) => {
    const { channel, hear } = channelOf('socket.io');
    const [ended, wanted] = [[], []];
    let waiting = [];
    let id = 0;
    for (const move of moves)
      if (move === 'ask') {
        const own = ++id;
        const [take, fail] = [() => ended.push([own, 'reply']), ({ code }) => ended.push([own, code])];
        channel.request(['ask'], { beganAtMs: own, behind: null, take, fail }, true);
        waiting.push(own);
      } else if (move === 'expire') {
        channel.expire(id - 2);
        wanted.push(...waiting.filter((own) => own < id - 2).map((own) => [own, 'reply-timeout']));
        waiting = waiting.filter((own) => own >= id - 2);
      } else {
        const own = Math.max(0, id - (move % 5));
        hear(`43${own}[]`);
        if (waiting.includes(own)) wanted.push([own, 'reply']);
        waiting = waiting.filter((other) => other !== own);
      }
    channel.end();
    assert.deepEqual(ended, [...wanted, ...waiting.map((own) => [own, 'connection-lost'])]);
  }));

test('JSON that is too deep or too wide is not parsed, and JSON that is only long is', () => {
  const faultIn = (params) => {
    const { hear, drops } = channelOf('json-rpc');
    hear(`{"method":"a","params":${params}}`);
    return drops[0]?.quote.slice(0, 100);
  };
  assert.match(faultIn('['.repeat(6e5) + ']'.repeat(6e5)), /limit of 500,000/);
  assert.match(faultIn(`[${'{},'.repeat(6e5)}1]`), /limit of 500,000/);
  assert.equal(faultIn(`[${'1,'.repeat(6e5)}1]`), undefined);
});

test('a server that asks for pongs and reads none is dropped', () => {
  const [reading, deaf] = [0, 1].map((congestedAtMs) => channelOf('socket.io', { congestedAtMs }));
  for (let i = 0; i < 20_000; i++) for (const { hear } of [reading, deaf]) hear('2');
  assert.deepEqual([reading.writeCount, reading.drops], [20_000, []]);
  assert.deepEqual([deaf.writeCount, deaf.drops.map(({ code }) => code)], [10_000, ['protocol-error']]);
});

test('a STOMP frame that never ends is given up', () => {
  const { hear, drops } = channelOf('stomp');
  for (let i = 0; i < 11_000; i++) hear('x');
  assert.match(drops[0].quote, /over the limit/);
});

test('of endless pushes, the latest are kept: many small ones, or few large ones', () => {
  const keptOf = (chars) => {
    const { channel, hear } = channelOf('none');
    const kept = [];
    for (let n = 0; n < 40; n++) hear(JSON.stringify({ n, text: 'x'.repeat(chars) }));
    for (let i = 0; i < 40; i++) channel.inbox.wait({ isFor: () => true, take: ({ n }) => kept.push(n) }, 0);
    return kept;
  };
  assert.deepEqual([keptOf(1).length, keptOf(1).at(-1), keptOf(600_000)], [32, 39, [38, 39]]);
});
