import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  assertReadsDelay,
  graphqlServer,
  jsonRpcServer,
  socketIoServer,
  stepped,
  testFile,
} from '../support/applications.js';
import { assertFindings } from '../support/findings.js';
import { wsServer } from '../support/servers.js';
import { findingCodes, HELD_OR_LATE, measured, ROOT, refused } from '../support/wsbattle.js';

const example = (name) => [join(ROOT, 'docs/examples', name)];

test('the page on applications shows its examples as they are', () => {
  const page = readFileSync(join(ROOT, 'docs/applications.md'), 'utf8');
  for (const name of ['chat.yaml', 'rpc.yaml', 'writer.js', 'signalr.js'])
    assert.ok(page.includes(readFileSync(example(name)[0], 'utf8')), name);
  assert.ok(readFileSync(example('signalr.js')[0], 'utf8').split('\n').length < 40);
});

test("the chat example outlives a heartbeat, with the server's counts", async (t) => {
  const server = await socketIoServer(t, { pingInterval: 300, pingTimeout: 1500 });
  const { trial } = await stepped(HELD_OR_LATE, example('chat.yaml'), server.url, '-A 40 -W 2 --duration 2s');
  const { steps, deliveries, delivery } = trial;
  assert.deepEqual(server.calls, { 'connect /': steps.connect.count, join: steps.join.count, say: steps.say.count });
  assert.deepEqual([steps.say.count, server.timedOut], [80, 0]);
  assert.deepEqual([deliveries.expected, deliveries.received, delivery.count], Array(3).fill(server.owed));
});

test("the chat example runs on the page's own server", async () => {
  const backend = ['--backend', 'node chat-server.mjs {{port}}'];
  const flags = '--proxies control -A 20 --duration 2s';
  const { trial } = await measured(HELD_OR_LATE, 'battle chat.yaml', backend, flags, {
    cwd: join(ROOT, 'docs/examples'),
  });
  assert.deepEqual([trial.steps.say.count, trial.deliveries.received], [40, 360]);
});

test('Socket.IO by flags: a namespace, a delay, a binary reply, an error and a refused login', async (t) => {
  const server = await socketIoServer(t);
  const flags = `${server.url}/staff --protocol socket.io -W 1`;
  await assertReadsDelay(
    server,
    async () => (await stepped(HELD_OR_LATE, flags, '-A 1 -M 15 --message ["slow"]')).trial.rtt,
  );
  assert.equal(server.calls['connect /'], undefined);
  assert.equal((await stepped(0, flags, '-A 2 -M 3 --message ["bytes"]')).trial.messages.answered, server.calls.bytes);
  assert.deepEqual((await stepped(1, flags, '-A 2 --message ["forbidden"]')).trial.errors, { 'error-reply': 2 });
  const { trial, stdout } = await stepped(1, flags, '-A 5 -M 0 --connect {"token":"badhunter"}');
  assert.deepEqual(trial.steps.connect.errors, { refused: 5 });
  assert.match(trial.steps.connect.example, /not you/);
  assert.doesNotMatch(stdout, /hunter/);
});

test('a Socket.IO reply has come once its binary arguments have', async (t) => {
  const { url } = await wsServer(t, {
    onConnection: (socket) => socket.send('0{}'),
    onMessage(socket, data) {
      if (String(data) === '40') return socket.send('40{}');
      socket.send(`462-${/^42(\d+)/.exec(data)[1]}[{"_placeholder":true,"num":0},{"_placeholder":true,"num":1}]`);
      socket.send(Buffer.from('2'));
      setTimeout(() => socket.send(Buffer.from('41')), 100);
    },
  });
  const { trial } = await stepped(0, url, '-P socket.io -A 1 -M 3 --message ["file"]');
  assert.ok(trial.rtt.minMs > 95, String(trial.rtt.minMs));
});

test('connect and message may be written as YAML', async (t) => {
  const server = await socketIoServer(t);
  const keys = { protocol: 'socket.io', amount: 1, message: ['bytes'] };
  await stepped(0, testFile(t, { ...keys, connect: { token: 'fine' } }), server.url);
  const { trial, stdout } = await stepped(1, testFile(t, { ...keys, connect: { token: 'badhunter' } }), server.url);
  assert.deepEqual([server.calls.bytes, trial.errors], [1, { refused: 1 }]);
  assert.doesNotMatch(stdout, /hunter/);
});

test("JSON-RPC: the server's requests are answered, but not an echo of ours, and an error needs no id", async (t) => {
  const asking = await wsServer(t, {
    onMessage(socket, data) {
      const { id, method } = JSON.parse(data);
      socket.send(JSON.stringify(method ? { id, method: 'confirm' } : { id, result: 'done' }));
    },
  });
  const refusing = await wsServer(t, { onMessage: (socket) => socket.send('{"error":{"message":"no"}}') });
  const flags = '-P json-rpc -A 1 --message {"method":"pay"}';
  assert.equal((await stepped(0, asking.url, flags)).trial.messages.answered, 1);
  assert.deepEqual((await stepped(1, (await wsServer(t)).url, flags, '--timeout 1s')).trial.errors, {
    'reply-timeout': 1,
  });
  assert.deepEqual((await stepped(1, refusing.url, flags, '--reply none')).trial.errors, { 'server-error': 1 });
});

test('a protocol with an async method is refused, and one whose constructor throws ends the run', async (t) => {
  const { url } = await wsServer(t);
  const using = (members) => [
    testFile(
      t,
      { protocol: './own.mjs', amount: 1, message: 'x' },
      { 'own.mjs': `export default class { send() {} receive() {} ${members} }` },
    ),
    url,
  ];
  await refused(/request method cannot be async/, ...using('async request() {}'));
  const { trial } = await stepped(3, ...using("request() {} constructor() { throw new Error('mine'); }"));
  assert.match(trial.findings.map(({ message }) => message).join(), /its protocol threw: mine/);
});

test('the JSON-RPC example splits its users exactly, and each carries its own session', async (t) => {
  const server = await jsonRpcServer(t);
  const { trial, result } = await stepped(HELD_OR_LATE, example('rpc.yaml'), server.url, '-A 30 -W 2 -M 2');
  assert.deepEqual(server.calls, { login: 30, read: 60, write: 6 });
  assert.deepEqual(
    Object.fromEntries(Object.entries(trial.steps).map(([name, { count }]) => [name, count])),
    server.calls,
  );
  assert.match(result.plan.points[0].workload.users, /^27 reader.*3 writer/);
});

test('JSON-RPC: a delay, a refused login, and a captured value that an error quotes', async (t) => {
  const server = await jsonRpcServer(t);
  const flags = `${server.url} -P json-rpc -W 1`;
  await assertReadsDelay(
    server,
    async () => (await stepped(HELD_OR_LATE, flags, '-A 1 -M 15 --message {"method":"slow"}')).trial.rtt,
  );
  const login = {
    name: 'login',
    request: { method: 'login', params: { token: '{{env.TOKEN}}' } },
    capture: { session: 'result.session' },
  };
  const file = testFile(t, {
    amount: 4,
    users: [{ setup: [login], loop: [{ name: 'tell', request: { method: 'tell' } }] }],
  });
  const refusal = await stepped(1, file, flags, { env: { TOKEN: 'badhunter' } });
  assert.equal(refusal.result.outcome.summary, 'Failed: 4 failed steps.');
  assert.equal(server.calls.tell, undefined);
  assert.doesNotMatch(refusal.stdout, /hunter/);
  const { trial, stdout } = await stepped(1, file, flags, { env: { TOKEN: 'fine' } });
  assert.match(trial.steps.tell.example, /\* has expired/);
  assert.doesNotMatch(stdout, /sesame/);
});

test('graphql-ws: subscriptions, a delay, errors and a refused login', async (t) => {
  const server = await graphqlServer(t);
  const flags = `${server.url} -P graphql-ws`;
  const setup = [{ send: { query: 'subscription { posted }' }, joins: 'news' }, { request: { query: '{ ready }' } }];
  const post = { query: 'mutation ($text: String!) { post(text: $text) }', variables: { text: '{{stamp}}' } };
  const users = [
    { share: 4, setup },
    { loop: [{ name: 'post', request: post, expect: { data: { post: true } }, publishes: 'news' }] },
  ];
  const { trial } = await stepped(0, testFile(t, { amount: 10, messages: 5, workers: 2, users }), flags);
  assert.deepEqual([trial.deliveries.expected, trial.deliveries.received, server.pushed], [80, 80, 80]);
  assert.equal(server.calls.operation, 2 * 8 + trial.steps.post.count);
  await assertReadsDelay(
    server,
    async () => (await stepped(HELD_OR_LATE, flags, '-A 1 -M 15 --message {"query":"{slow}"}')).trial.rtt,
  );
  assert.deepEqual((await stepped(1, flags, '-A 1 --message {"query":"{broken}"}')).trial.errors, { 'error-reply': 1 });
  assert.deepEqual(
    (await stepped(1, flags, '-A 1 --reply none --hold 500ms --message {"query":"{nothing}"}')).trial.errors,
    { 'server-error': 1 },
  );
  assert.deepEqual((await stepped(1, flags, '-A 2 -W 1 -M 0 --connect {"token":"bad"}')).trial.errors, {
    'closed-4403': 2,
  });
});

test('the SignalR example finds several records in a frame', async (t) => {
  const server = await wsServer(t, {
    onMessage(socket, data) {
      const { protocol, invocationId } = JSON.parse(String(data).slice(0, -1));
      const records = protocol
        ? [{}, { type: 6 }]
        : [
            { type: 1, target: 'news' },
            { type: 3, invocationId, result: 1 },
          ];
      socket.send(records.map((record) => `${JSON.stringify(record)}\x1e`).join(''));
    },
  });
  const loop = [
    { request: { target: 'ask' }, expect: { result: 1 } },
    { name: 'news', wait: { target: 'news' } },
  ];
  const { trial } = await stepped(
    0,
    testFile(t, { amount: 3, messages: 4, workers: 1, users: [{ loop }] }),
    server.url,
    '-P',
    example('signalr.js'),
  );
  assert.deepEqual([trial.messages.answered, trial.steps.news.count, server.messages], [12, 12, 15]);
});

test('a bare URL is told which flag it lacks, and only then', async (t) => {
  const [chat, graph, echo] = await Promise.all([socketIoServer(t), graphqlServer(t), wsServer(t)]);
  const urls = [`${chat.url}/socket.io/?EIO=4&transport=websocket`, chat.url, graph.url, echo.url];
  const { result } = await stepped(1, urls, '-A 1 --timeout 2s');
  const hints = result.trials.map(
    ({ findings }) => /--protocol (\S+)\./.exec(findings.map(({ message }) => message))?.[1],
  );
  assert.deepEqual(hints, ['socket.io', 'socket.io', 'graphql-ws', undefined]);
});

test("--answer and --heartbeat keep an application's own heartbeat going", async (t) => {
  const heard = { 3: 0, beat: 0 };
  const server = await wsServer(t, {
    onConnection: (socket) => socket.send('2'),
    onMessage: (socket, data) => (String(data) in heard ? heard[data]++ : socket.send(String(data))),
  });
  const { trial } = await stepped(0, server.url, '-A 3 -W 1 -M 2 --hold 400ms --answer 2=3 --heartbeat 50ms=beat');
  assert.deepEqual([heard[3], trial.messages.unsolicited, trial.messages.untimed], [3, 0, 3 + heard.beat]);
  assert.ok(heard.beat >= 3);
  assert.ok(!findingCodes(trial).includes('unpaired-replies'));
});

test('--answer also answers while steps are under way, and no heartbeat passes for a reply', async (t) => {
  // Only the answer to its heartbeat gets a reply.
  const server = await wsServer(t, { onMessage: (socket, data) => socket.send(String(data) === '3' ? 'done' : '2') });
  const file = testFile(t, { users: [{ name: 'user', loop: [{ name: 'work', request: 'work', expect: 'done' }] }] });
  const { trial } = await stepped(0, 'run', file, server.url, '-A 2 -W 1 -M 5 --answer 2=3');
  assert.deepEqual([trial.steps.work.count, trial.messages.untimed, server.messages], [10, 10, 20]);
});

test('an echo load on a JSON-RPC server is told which flag to add', async (t) => {
  const { trial } = await stepped(1, (await jsonRpcServer(t)).url, '-A 1 --timeout 500ms');
  assertFindings(trial, { has: 'protocol-recognised' });
  assert.match(trial.findings.at(-1).message + trial.findings[0].message, /--protocol json-rpc/);
});

test('a message that the protocol cannot read drops its connection, and is quoted', async (t) => {
  const { url } = await wsServer(t, { onMessage: (socket) => socket.send('<html>') });
  const { trial } = await stepped(1, url, '-A 2 --protocol json-rpc --message {"method":"read"}');
  assert.deepEqual([trial.connections.dropped, trial.errors['protocol-error']], [2, 2]);
  assert.match(trial.errorDetails['protocol-error'], /not JSON: <html>/);
});
