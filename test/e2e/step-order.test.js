// Steps that overlap, race or outlast their pass.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compare } from '../../src/index.js';
import { stepped, testFile } from '../support/applications.js';
import { assertFindings } from '../support/findings.js';
import { wsServer } from '../support/servers.js';
import { FAILED_OR_LATE, HELD_OR_LATE } from '../support/wsbattle.js';

const one = { amount: 1, workers: 1 };
const withModule = (t, body, keys) =>
  testFile(
    t,
    { ...one, ...keys, users: [{ module: 'user.mjs' }] },
    { 'user.mjs': `export default async (user) => { ${body} }` },
  );

test('a wait that begins before its request is owed, and is not called off as a feed', async (t) => {
  const server = await wsServer(t, { onMessage: (socket, _data, _binary, count) => count < 3 && socket.send('done') });
  const body = "await Promise.all([user.wait(/done/, { name: 'done' }), user.send('job')])";
  const { trial } = await stepped(FAILED_OR_LATE, withModule(t, body, { duration: '1s', timeout: '2s' }), server.url);
  assert.deepEqual(trial.steps.done.errors, { 'wait-timeout': 1 });
});

test('a wait that loses a race is called off when the pass returns, and text is a regular expression', async (t) => {
  const { url } = await wsServer(t);
  const body = `await user.send('job done');
    await Promise.race([user.wait('d.ne', { name: 'done' }), user.wait('failed', { name: 'failed' })]);
    await user.request({ id: 'a', text: 'hello world' }, { expect: 'hello' })`;
  const { steps } = (await stepped(0, withModule(t, body, { messages: 4, timeout: '2s' }), url)).trial;
  assert.deepEqual([steps.done.count, steps.failed.count, steps.request.count], [4, 0, 4]);
});

test('races end with the window, of answers and of feeds', async (t) => {
  const { url } = await wsServer(t, { onConnection: (socket) => socket.send('news') });
  const race =
    "await Promise.race([user.wait('done|news', { name: 'done' }), user.wait('failed', { name: 'failed' })])";
  const asking = (between) => `await user.send('done'); ${between}; ${race}; await user.think(60_000)`;
  // After a request, the winner's message is there before the race begins.
  for (const body of [asking(''), asking("await user.request({ id: 'a' })"), race])
    await stepped(0, withModule(t, body, { duration: '300ms', timeout: '5s' }), url);
});

test('the late answer to a wait that gave up gives no time to the next, and a request keeps its own', async (t) => {
  const held = [];
  const { url } = await wsServer(t, {
    onMessage(socket, data) {
      if (String(data) !== 'job') socket.send(String(data));
      else if (held.push(data) > 1) socket.send('done');
    },
  });
  const body = `await user.request({ id: \`u\${Math.random()}\` });
    await user.send('job');
    await Promise.race([user.wait('done', { name: 'done' }), user.wait('failed'), user.think(300)])`;
  const file = withModule(t, body, { messages: 3, threshold: ['step.done.p50<1s', 'step.request.p50<10s'] });
  const { trial, result } = await stepped(3, file, url);
  assertFindings(trial, { has: 'unpaired-waits' });
  assert.deepEqual([trial.steps.done.latency, trial.steps.request.latency.count], [null, 3]);
  assert.match(result.outcome.summary, /^Undecided: 1 threshold/);
  const sound = { ...trial, findings: [], steps: { ...trial.steps, done: trial.steps.request } };
  const { outcome, notes } = await compare({ ...result, trials: [sound] }, result);
  assert.equal(outcome.exitCode, 3);
  assert.match(notes.join(), /no sound step.done.p50/);
});

test('passes that overlap each use their own capture', async (t) => {
  const paid = [];
  let orderCount = 0;
  const server = await wsServer(t, {
    onMessage(socket, data) {
      const { id, pay } = JSON.parse(data);
      if (pay) paid.push(pay);
      socket.send(JSON.stringify({ id, order: pay ?? ++orderCount }));
    },
  });
  const loop = [
    { name: 'order', request: { id: '{{uuid}}' }, capture: { order: 'order' } },
    { think: '200ms' },
    { name: 'pay', request: { id: '{{uuid}}', pay: '{{order}}' } },
  ];
  await stepped(HELD_OR_LATE, testFile(t, { ...one, messages: 5, users: [{ interval: '20ms', loop }] }), server.url);
  assert.deepEqual(paid.sort(), [1, 2, 3, 4, 5]);
});

test('a wait has no times where more messages fit it than were asked for', async (t) => {
  const answering = (wordsOf) =>
    wsServer(t, { onMessage: (socket, data) => wordsOf(data).map((words) => socket.send(words)) });
  const twice = await answering((job) => [`done ${job}`, `done ${job}`]);
  const streaming = await answering(() => ['word', 'word', 'word', 'done']);
  const jobs = async ({ url }, ...patterns) => {
    const waits = patterns.map((wait, i) => ({ name: `wait${i}`, wait }));
    const users = [{ loop: [{ send: 'job-{{seq}}' }, ...waits, { think: '50ms' }] }];
    return (await stepped(0, testFile(t, { ...one, messages: 5, users }), url)).trial;
  };
  const unsure = await jobs(twice, 'done');
  assertFindings(unsure, { has: 'unpaired-waits' });
  assert.equal(unsure.steps.wait0.latency, null);
  for (const sure of [await jobs(twice, 'done job-{{seq}}'), await jobs(streaming, 'word', 'done')]) {
    assertFindings(sure, { lacks: 'unpaired-waits' });
    assert.equal(sure.steps.wait0.latency.count, 5);
  }
});

test('a pass that thinks first sends nothing after the window, and carries its rate', async (t) => {
  const server = await wsServer(t);
  const users = [{ loop: [{ think: '1100ms' }, { name: 'ask', request: { id: '{{uuid}}' } }] }];
  const file = testFile(t, { amount: 20, workers: 1, duration: '1090ms', users });
  for (const pace of ['', '--rate 100']) {
    const { trial } = await stepped(HELD_OR_LATE, file, server.url, pace);
    assertFindings(trial, { lacks: 'rate-not-reached' });
  }
  assert.equal(server.messages, 0);
  const { trial } = await stepped(HELD_OR_LATE, file, server.url, '--rate 100 --duration 2s');
  assertFindings(trial, { lacks: 'rate-not-reached' });
});

for (const [mishap, body, pattern] of [
  ['sends another message before its stamp', "user.stamp('a'); await user.send('typing')", /must carry/],
  ['thinks before it sends its stamp', "user.stamp('a'); await user.think(1)", /must carry/],
  ['makes two stamps at once', "user.stamp('a'); user.stamp('a')", /must carry/],
  ['leaves a timer that sends', "setTimeout(() => user.send('x'), 1); await user.send('x')", /had returned/],
])
  test(`a module that ${mishap} ends the run`, async (t) => {
    const { url } = await wsServer(t);
    const file = testFile(
      t,
      { ...one, duration: '20s', users: [{ joins: 'a', module: 'user.mjs' }] },
      { 'user.mjs': `export default async (user) => { ${body} }` },
    );
    const { trial } = await stepped(3, file, url);
    assert.match(trial.findings.find(({ code }) => code === 'module-failed').message, pattern);
  });
