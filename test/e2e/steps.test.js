import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { run } from '../../src/index.js';
import { stepped, testFile } from '../support/applications.js';
import { assertFindings } from '../support/findings.js';
import { wsServer } from '../support/servers.js';
import { FAILED_OR_LATE, findingCodes, folderWith, HELD_OR_LATE, refused } from '../support/wsbattle.js';

const ask = { name: 'ask', request: { id: '{{seq}}' } };
const small = { amount: 2, workers: 1 };

test('an open loop starts each pass on schedule, so a stall shows in all that it holds up', async (t) => {
  const held = [];
  const server = await wsServer(t, {
    onMessage(socket, data) {
      if (held.push(() => socket.send(String(data))) === 10) for (const reply of held.reverse()) reply();
    },
  });
  const { trial } = await stepped(
    HELD_OR_LATE,
    testFile(t, { amount: 1, messages: 10, timeout: '5s', users: [{ interval: '50ms', loop: [ask] }] }),
    server.url,
  );
  assert.equal(trial.steps.ask.latency.count, 10);
  assertFindings(trial, { lacks: ['module-failed', 'protocol-recognised'] });
  assert.ok(trial.steps.ask.latency.maxMs + trial.plannedToSent.maxMs >= 449);
});

test('each kind of user keeps its own pace across workers, and every format has its steps', async (t) => {
  const counts = {};
  const server = await wsServer(t, {
    onMessage(socket, data) {
      const { kind } = JSON.parse(data);
      counts[kind] = (counts[kind] ?? 0) + 1;
      socket.send(String(data));
    },
  });
  const loopOf = (kind) => [{ name: kind, request: { id: '{{uuid}}', kind }, expect: { id: '{{uuid}}' } }];
  const users = [
    { share: 3, interval: '250ms', loop: loopOf('own-pace') },
    { share: 4, loop: loopOf('rated') },
    { share: 2 },
  ];
  const folder = folderWith(t);
  const outputs = ['md', 'html', 'csv', 'xml', 'hlog'].map((extension) => join(folder, `out.${extension}`));
  const file = testFile(t, {
    amount: 9,
    workers: 2,
    rate: 40,
    duration: '1s',
    threshold: 'step.own-pace.count==12',
    users,
  });
  const { trial } = await stepped(
    HELD_OR_LATE,
    file,
    server.url,
    outputs.flatMap((path) => ['-o', path]),
  );
  assert.deepEqual(counts, { 'own-pace': 12, rated: 40 });
  assert.equal(trial.steps.rated.count, 40);
  for (const path of outputs) assert.match(readFileSync(path, 'utf8'), /rated/, path);
});

test("failures go by step and cause, and a threshold takes charge of its own step's only", async (t) => {
  const server = await wsServer(t, {
    onMessage: (socket, data) => String(data).includes('mute') || socket.send(String(data)),
  });
  const steps = [
    { name: 'mute', request: { id: '{{seq}}', mute: true } },
    { ...ask, name: 'wrong', expect: { ok: true } },
    { ...ask, name: 'empty', capture: { token: 'result.token' } },
    { name: 'deaf', wait: 'news' },
  ];
  const file = testFile(t, {
    amount: 4,
    workers: 1,
    messages: 2,
    timeout: '700ms',
    users: steps.map((step) => ({ loop: [step, { name: 'after', send: 'x' }] })),
  });
  const { trial, result } = await stepped(FAILED_OR_LATE, file, server.url, '--threshold step.mute.failed<5');
  assert.deepEqual(Object.fromEntries(Object.entries(trial.steps).map(([name, { errors }]) => [name, errors])), {
    mute: { 'reply-timeout': 2 },
    wrong: { 'unexpected-reply': 2 },
    empty: { 'capture-missing': 2 },
    deaf: { 'wait-timeout': 2 },
    after: {},
  });
  assert.match(result.outcome.summary, /: 6 failed steps\./);
});

test('a step that the window never reaches is pointed out', async (t) => {
  const server = await wsServer(t);
  const file = testFile(t, { ...small, duration: '100ms', users: [{ loop: [{ think: '100s' }, ask] }] });
  const { trial } = await stepped(HELD_OR_LATE, file, server.url);
  assert.deepEqual([trial.steps.ask.count, findingCodes(trial).includes('step-never-ran')], [0, true]);
});

test('a wait for a feed that the users may drive ends with the window, but one that never pushes fails', async (t) => {
  const feed = await wsServer(t, { onConnection: (socket) => setTimeout(() => socket.send('news'), 100) });
  const silent = await wsServer(t);
  const file = testFile(t, {
    ...small,
    duration: '500ms',
    timeout: '1500ms',
    amount: 3,
    users: [
      { name: 'reader', share: 2, loop: [{ name: 'news', wait: 'news' }] },
      { name: 'writer', loop: [{ name: 'write', send: 'x' }, { think: '1m' }] },
    ],
  });
  const { result } = await stepped(FAILED_OR_LATE, file, feed.url, silent.url);
  assert.deepEqual(
    result.trials.map(({ steps: { news } }) => [news.count, news.failed]),
    [
      [2, 0],
      [2, 2],
    ],
  );
});

test('where nobody sends, a feed that dies before the window ends fails, and a slow one passes', async (t) => {
  const pushing = (timesMs) =>
    wsServer(t, { onConnection: (socket) => timesMs.map((ms) => setTimeout(() => socket.send('news'), ms)) });
  const users = [{ loop: [{ name: 'news', wait: 'news' }] }];
  const file = testFile(t, { ...small, duration: '300ms', timeout: '3s', users });
  const [dying, slow] = await Promise.all([pushing([0]), pushing([0, 2000])]);
  const [failed, held] = await Promise.all([stepped(1, file, dying.url), stepped(0, file, slow.url)]);
  assert.deepEqual(failed.trial.steps.news.errors, { 'wait-timeout': 2 });
  assert.equal(held.trial.steps.news.count, 4);
  await stepped(HELD_OR_LATE, file, slow.url, '--interval 50ms');
});

test('replies go by their order only where nothing else comes', async (t) => {
  const greeter = await wsServer(t, { onConnection: (socket) => socket.send('welcome') });
  const pusher = await wsServer(t, { onMessage: (socket) => ['push', 'reply'].map((text) => socket.send(text)) });
  const { result } = await stepped(
    3,
    testFile(t, { ...small, messages: 3, users: [{ loop: [{ name: 'ask', request: 'hi' }] }] }),
    greeter.url,
    pusher.url,
  );
  assert.deepEqual(
    result.trials.map((trial) => [findingCodes(trial).includes('unpaired-steps'), trial.steps.ask.latency?.count]),
    [
      [false, 6],
      [true, undefined],
    ],
  );
});

test("another user's message with the same id is not taken for the reply", async (t) => {
  const sockets = new Set();
  const server = await wsServer(t, {
    onConnection: (socket) => sockets.add(socket),
    onMessage: (_, data) => [...sockets].map((socket) => socket.send(String(data))),
  });
  const withId = (id) =>
    testFile(t, { ...small, duration: '200ms', users: [{ loop: [{ request: { id } }, { think: '10ms' }] }] });
  assert.ok(findingCodes((await stepped(3, withId('1'), server.url)).trial).includes('unpaired-steps'));
  await stepped(HELD_OR_LATE, withId('{{uuid}}'), server.url, '-H', ['Cookie: {{env.COOKIE}}'], {
    env: { COOKIE: 'crumb' },
  });
  assert.equal(server.requests.at(-1).headers.cookie, 'crumb');
});

test('a connection that ends in mid-step loses its message, once', async (t) => {
  const server = await wsServer(t, {
    onMessage: (socket, data, _, count) => (count < 3 ? socket.send(String(data)) : socket.terminate()),
  });
  const { trial } = await stepped(1, testFile(t, { ...small, messages: 5, users: [{ loop: [ask] }] }), server.url);
  assert.deepEqual([trial.messages.sent, trial.messages.lost, trial.connections.dropped], [server.messages, 2, 2]);
  assert.deepEqual(trial.steps.ask.errors, { 'connection-lost': 2 });
});

for (const [mishap, code, pattern] of [
  ['throws', "throw new Error('out of ideas')", /out of ideas/],
  ['hangs', 'await new Promise(() => {})', /no step for a whole --timeout/],
])
  test(`a module that ${mishap} ends the run, and what was measured is kept`, async (t) => {
    const server = await wsServer(t);
    const module = `export default async (user) => { for (const id of [1, 2, 3]) await user.request({ id }); ${code} }`;
    const file = testFile(
      t,
      { amount: 1, duration: '100s', timeout: '1s', users: [{ module: 'user.mjs' }] },
      { 'user.mjs': module },
    );
    const report = join(folderWith(t), 'report.md');
    const { trial } = await stepped(3, file, server.url, ['-o', report]);
    assert.match(readFileSync(report, 'utf8'), /^\| request +\| +3 \| +0 \| +\d/m);
    assertFindings(trial, { has: 'module-failed' });
    assert.match(trial.findings.find((finding) => finding.code === 'module-failed').message, pattern);
    assert.deepEqual([trial.steps.request.latency.count, server.messages], [3, 3]);
  });

test('a module that loops for ever ends with the window', async (t) => {
  const server = await wsServer(t);
  const module = 'export default async (user) => { for (;;) { await user.send("x"); await user.think(5); } }';
  const { trial } = await stepped(
    HELD_OR_LATE,
    testFile(t, { ...small, duration: '300ms', users: [{ module: 'user.mjs' }] }, { 'user.mjs': module }),
    server.url,
  );
  assert.equal(trial.messages.sent, server.messages);
});

test('the library takes users, and --data a file with no header whose rows it reuses', async (t) => {
  const names = [];
  const server = await wsServer(t, { onMessage: (_, data) => names.push(JSON.parse(data).name) });
  const data = join(folderWith(t, { 'rows.csv': 'a "b";1\nc;2\n' }), 'rows.csv');
  const keys = {
    url: server.url,
    amount: 5,
    workers: 2,
    data,
    'data-columns': 'name,n',
    users: [{ loop: [{ send: '{"name":"{{name}}"}' }] }],
  };
  await assert.rejects(run(keys), /2 rows for 5 connections.*--data-reuse/);
  await run({ ...keys, 'data-reuse': true });
  assert.deepEqual(names.sort(), ['a "b"', 'a "b"', 'a "b"', 'c', 'c']);
});

test('mistakes in a test file name their line', async (t) => {
  const server = await wsServer(t);
  for (const [step, pattern] of [
    ['{ reqest: x }', /unknown key "reqest".*request/],
    ['{ send: x, wait: y }', /exactly one of/],
    ['{ send: x, expect: y }', /no reply to expect/],
    ['{ think: 2s..1s }', /range/],
    ['{ wait: "(" }', /no regular expression/],
    ['{ send: "{{session}}" }', /earlier capture/],
    ['{ send: "{{stamp}}" }', /publishes and a \{\{stamp\}\}/],
    ['{ send: x, joins: a }', /belongs in setup/],
    ['{ send: "{{env.NO_SUCH_VARIABLE}}" }', /environment has no/],
    ['{ send: { name: x } }', /JSON-RPC payload reads/],
  ]) {
    const scenario = join(
      folderWith(t, { 't.yaml': `protocol: json-rpc\nusers:\n  - loop:\n      - ${step}\n` }),
      't.yaml',
    );
    await assert.rejects(run({ scenario, url: server.url, amount: 1 }), ({ name, message }) => {
      assert.match(message, /t\.yaml:4: /);
      assert.match(message, pattern);
      return name === 'UsageError';
    });
  }
  await refused(
    /--message would have no effect/,
    testFile(t, { users: [{ loop: [ask] }] }),
    server.url,
    '--message hi',
  );
  assert.equal(server.connections, 0);
});

test('a capacity search paces the passes', async (t) => {
  const server = await wsServer(t, {
    onMessage: (socket, data, _, count) =>
      socket.send(count > 10 ? String(data).replace('}', ',"error":"busy"}') : String(data)),
  });
  const file = testFile(t, {
    amount: 1,
    rate: 50,
    duration: '200ms',
    warmup: '0s',
    threshold: 'step.ask.failed<1',
    users: [{ interval: '1s', loop: [ask] }],
  });
  const { trial } = await stepped(HELD_OR_LATE, file, server.url, '--find-capacity');
  assert.ok(
    trial.capacity.rate <= 50 && trial.capacity.steps.some(({ rate, outcome }) => rate > 50 && outcome !== 'held'),
  );
});

test('a user whose passes pile up without end is abandoned', async (t) => {
  const { url } = await wsServer(t, { onMessage() {} });
  const file = testFile(t, { amount: 1, messages: 1100, rate: 5000, timeout: '5s', users: [{ loop: [ask] }] });
  const { trial } = await stepped(FAILED_OR_LATE, file, url);
  assert.deepEqual([trial.errors['too-many-passes'], trial.connections.abandoned, trial.messages.lost], [1, 1, 1000]);
});
