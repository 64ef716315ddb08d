// Ways in which a run with steps could pass with a wrong figure, or grow without bound.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { stepped, testFile } from '../support/applications.js';
import { assertFindings } from '../support/findings.js';
import { wsServer } from '../support/servers.js';
import { FAILED_OR_LATE, folderWith, HELD_OR_LATE, refused, wsbattle } from '../support/wsbattle.js';

const one = { amount: 1, workers: 1 };

test('a price is sent and expected as a number, and a code with a leading zero as text', async (t) => {
  const heard = [];
  const onMessage = (socket, data) => heard.push(JSON.parse(data)) && socket.send(String(data));
  const server = await wsServer(t, { onMessage });
  const step = '{ request: { id: a, price: 10.50, zip: 01234, far: 1e3 }, expect: { price: 10.50 } }';
  const folder = folderWith(t, { 'test.yaml': `users: [{ share: 1.0, loop: [${step}] }]` });
  await stepped(0, 'run', [join(folder, 'test.yaml')], server.url, '-A 1');
  assert.deepEqual(heard, [{ id: 'a', price: 10.5, zip: '01234', far: 1000 }]);
});

test('a 64-bit id keeps its digits, and is not taken for its neighbour', async (t) => {
  const [order, other] = ['1234567890123456789', '1234567890123456790'];
  const heard = [];
  const { url } = await wsServer(t, {
    onMessage: (socket, data) =>
      socket.send(`{"id":${heard.push(String(data))},"result":{"order":${order},"other":${other}}}`),
  });
  const loop = [
    {
      name: 'buy',
      request: `{"method":"buy","params":[${other}]}`,
      expect: { result: { order } },
      capture: { order: 'result.order' },
    },
    {
      name: 'cancel',
      request: { method: 'cancel', params: ['{{order}}'] },
      expect: { result: { other: '{{order}}' } },
    },
  ];
  const { steps } = (await stepped(1, testFile(t, { ...one, protocol: 'json-rpc', users: [{ loop }] }), url)).trial;
  assert.deepEqual([steps.buy.errors, steps.cancel.errors], [{}, { 'unexpected-reply': 1 }]);
  assert.deepEqual(
    heard.map((text) => /\[(.*)\]/.exec(text)[1]),
    [other, order],
  );
  const folder = folderWith(t, { 'test.yaml': `users: [{ loop: [{ send: { order: ${order} } }] }]` });
  await refused(/test.yaml:1: a number is too long/, [join(folder, 'test.yaml')], url);
});

test("an example and a trace show neither what a failed step would have captured, nor another user's", async (t) => {
  const reply = { state: 'queued', me: { ticket: 'otter' }, others: [{ ticket: { code: 'heron', pin: 4711 } }] };
  const { url } = await wsServer(t, { onMessage: (socket) => socket.send(JSON.stringify(reply)) });
  const loop = [{ request: 'enter', expect: { state: 'ready' }, capture: { mine: 'me.ticket' } }];
  const file = testFile(t, { ...one, users: [{ loop }] });
  const { result } = await stepped(1, file, url);
  const { stdout, stderr } = await wsbattle(file, url, '--trace');
  for (const shown of [JSON.stringify(result), stdout + stderr]) {
    assert.match(shown, /queued.*ticket/);
    assert.doesNotMatch(shown, /otter|heron|":4711/);
  }
});

test('a column named uuid, seq or constructor is filled as any other is', async (t) => {
  const heard = [];
  const { url } = await wsServer(t, { onMessage: (socket, data) => socket.send(`{"n":${heard.push(String(data))}}`) });
  const loop = [{ request: 'first', capture: { n: 'n' } }, { request: '{{uuid}} {{seq}} {{constructor}} {{n}}' }];
  const keys = { ...one, data: 'users.csv', users: [{ loop }] };
  await stepped(0, testFile(t, keys, { 'users.csv': 'uuid,seq,constructor\ndevice,77,Lotus\n' }), url);
  assert.deepEqual(heard, ['first', 'device 77 Lotus 1']);
});

test('a placeholder without quotes is refused with its line', (t) => {
  const folder = folderWith(t, { 'test.yaml': 'url: ws://127.0.0.1:1\nmessage: { id: {{id}} }' });
  return refused(/test.yaml:2: a value that starts with \{\{ goes in quotes/, [join(folder, 'test.yaml')]);
});

test('a test file that was pasted with its fence is told so', (t) =>
  refused(/delete the lines of ```/, 'run', testFile(t, {}, { 'test.yaml': '```yaml\namount: 1\n```\n' })));

test('a wait that follows a send is timed from the send', async (t) => {
  const server = await wsServer(t);
  const module = `export default async (user) => {
    await user.send('ping');
    await new Promise((resolve) => setTimeout(resolve, 100));
    await user.wait(/ping/, { name: 'echo' });
  }`;
  const file = testFile(t, { ...one, users: [{ module: 'user.mjs' }] }, { 'user.mjs': module });
  const { trial } = await stepped(0, file, server.url);
  // The echo was there before the wait began, and took as long as it took.
  assert.ok(trial.steps.echo.latency.minMs > 0.01);
});

test('a regular expression that would take for ever fails its step, once for all users', async (t) => {
  const server = await wsServer(t, { onMessage: (socket) => socket.send(`${'a'.repeat(100)}!`) });
  const loop = [{ name: 'ask', request: 'x', expect: '^(a+)+$' }];
  const { trial } = await stepped(FAILED_OR_LATE, testFile(t, { ...one, amount: 30, users: [{ loop }] }), server.url);
  assert.deepEqual(trial.steps.ask.errors, { 'pattern-timeout': 30 });
});

for (const [mishap, code, pattern] of [
  ['misspells expect', "await user.request('x', { expects: /y/ })", /options of a step are name and expect/],
  ['misspells expect inside allSettled', "await Promise.allSettled([user.request('x', { expects: 1 })])", /options of/],
  ['leaves an error unhandled', "Promise.reject(new Error('oops')); await user.think(50)", /nothing awaited: oops/],
])
  test(`a module that ${mishap} ends the run, and its counts are kept`, async (t) => {
    const server = await wsServer(t);
    const module = `export default async (user) => { await user.request('x'); ${code} }`;
    const file = testFile(t, { ...one, users: [{ module: 'user.mjs' }] }, { 'user.mjs': module });
    const { trial } = await stepped(3, file, server.url);
    assertFindings(trial, { has: 'module-failed' });
    assert.match(trial.findings.find((finding) => finding.code === 'module-failed').message, pattern);
    assert.equal(trial.messages.answered, 1);
  });

test('every pause of a pass is called off when the pass ends, and when the window does', async (t) => {
  const { url } = await wsServer(t);
  const withModule = (body, keys) =>
    testFile(t, { ...keys, users: [{ module: 'user.mjs' }] }, { 'user.mjs': `export default async (user) => ${body}` });
  const ask = "await Promise.race([user.request('x'), user.think(3_600_000)]);";
  const { trial } = await stepped(0, withModule(`{ ${ask.repeat(3)} }`, { amount: 2, messages: 4 }), url);
  assert.equal(trial.messages.answered, 24);
  const both = "{ await user.request('x'); await Promise.all([user.think(3_600_000), user.think(10)]) }";
  const cut = await stepped(HELD_OR_LATE, withModule(both, { amount: 2, duration: '1s' }), url);
  assert.equal(cut.trial.messages.answered, 2);
});
