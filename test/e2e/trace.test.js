import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { describe, test } from 'node:test';
import { graphqlServer, jsonRpcServer, socketIoServer, testFile } from '../support/applications.js';
import { echoBack, rawServer, wsServer } from '../support/servers.js';
import { folderWith, needs, refused, wsbattle } from '../support/wsbattle.js';

/** A trace's entries, each as its user, arrow and meaning without times, and the text below it. */
async function traced(expectedCode, ...pieces) {
  const { code, stdout, stderr } = await wsbattle('--trace', ...pieces);
  assert.equal(code, expectedCode, stdout + stderr);
  return { stdout, entries: entriesIn(stdout) };
}

const entriesIn = (text) =>
  Array.from(text.matchAll(/^ +\d+\.\d{4} +(.*)\n((?: {10,}.*\n)*)/gm), ([, head, body]) => ({
    head: head.replace(/(,| after) [\d.,]+ (µs|ms|s)/g, '').replace(/ +/g, ' '),
    body: body.replace(/^ +/gm, '').trim(),
  }));

const bodiesOf = (entries, head) => entries.filter((entry) => entry.head === head).map(({ body }) => body);

describe('--trace', { concurrency: 3 }, () => {
  test("keeps a GraphQL query's names, and blanks its literals", async (t) => {
    const setup = [{ request: { query: '{ ready(code: "hush") }' } }];
    const file = testFile(t, { protocol: 'graphql-ws', users: [{ setup }] });
    const { stdout } = await traced(1, file, (await graphqlServer(t)).url);
    assert.match(stdout, /ready\(code: \\"\*/);
    assert.doesNotMatch(stdout, /hush/);
  });

  test('shows what the server got and said, tells a reply from a push and a heartbeat, and loads nothing', async (t) => {
    const got = [];
    const server = await wsServer(t, {
      perMessageDeflate: { threshold: 0 },
      onMessage(socket, data, binary) {
        got.push(String(data));
        if (String(data) === 'PONG') return;
        socket.send(`news \x1b[2J${'long '.repeat(1000)}`);
        socket.send('PING');
        echoBack(socket, data, binary);
      },
    });
    const cwd = folderWith(t);
    const flags = '-A 5000 -M 1000 --deflate --message hello-{{id}} --reply echo --answer PING=PONG -o r.json';
    const { stdout, entries } = await traced(0, flags, server.url, { cwd });
    assert.deepEqual([server.connections, readdirSync(cwd)], [1, []]);
    assert.match(entries[0].body, /^GET \/ HTTP\/1.1\n.*permessage-deflate/s);
    assert.match(entries[1].body, /^HTTP\/1.1 101 /);
    assert.deepEqual(got, ['hello-0', 'PONG', 'hello-0', 'PONG', 'hello-0', 'PONG']);
    const round = ['→ message', '← push', '← heartbeat', '→ answer to the heartbeat', '← reply'];
    assert.deepEqual(
      entries.map(({ head }) => head),
      ['→ upgrade', '← upgraded', ...round, ...round, ...round, '→ Close 1000', '← Close 1000', 'ended'],
    );
    for (const head of ['→ message', '← reply']) assert.deepEqual(bodiesOf(entries, head), Array(3).fill('hello-0'));
    assert.match(bodiesOf(entries, '← push')[0], /^news \\u001b\[2J(long ){70,80}\w*… \(5,009 bytes\)$/);
    assert.doesNotMatch(stdout, /(?!\n)\p{Cc}/u);
  });

  test('runs each kind of user with its own row, names the steps, and blanks credentials unless asked', async (t) => {
    const server = await jsonRpcServer(t);
    const setup = [
      { name: 'login', request: { method: 'login', params: { token: '{{who}}' } }, capture: { own: 'result.session' } },
    ];
    const loop = (method) => [{ name: method, request: { method, params: { session: '{{own}}', pwd: 'hushtyped' } } }];
    const users = [
      { name: 'reader', share: 2, setup, loop: loop('read') },
      { name: 'teller', share: 1, setup, loop: loop('tell') },
    ];
    const keys = { protocol: 'json-rpc', data: 'users.csv', amount: 3, users };
    const file = testFile(t, keys, { 'users.csv': 'who\nhushone\nhushtwo\nhushthree\n' });
    const pieces = [file, `${server.url.replace('//', '//me:hushurl@')}/?q=hushquery -H X-Own:hushheader`];
    const { stdout, entries } = await traced(1, ...pieces);
    assert.deepEqual(server.calls, { login: 2, read: 1, tell: 1 });
    assert.doesNotMatch(stdout, /hush|sesame|bWU6/);
    assert.match(bodiesOf(entries, 'reader → step read')[0], /"method":"read"/);
    assert.match(bodiesOf(entries, 'reader ← reply to read')[0], /"ok":true/);
    assert.match(bodiesOf(entries, 'teller ← reply to tell, FAILED: error-reply')[0], /"\* has expired"/);

    const shown = await traced(1, ...pieces, '--show-secrets');
    assert.match(bodiesOf(shown.entries, 'teller → step login')[0], /hushthree/);
    assert.match(shown.stdout, /q=hushquery.*Basic bWU6.*X-Own: hushheader.*sesame\d has expired/s);
    await refused(/--show-secrets would have no effect/, server.url, '--show-secrets');
  });

  test("shows a protocol's opening and heartbeats, and a delivery between two users of one kind", async (t) => {
    const server = await socketIoServer(t, { pingInterval: 200 });
    const setup = [{ name: 'join', request: ['join', { user: '{{id}}' }], joins: 'room' }];
    const loop = [{ name: 'say', send: ['say', '{{stamp}}'], publishes: 'room' }];
    const file = testFile(t, {
      protocol: 'socket.io',
      amount: 500,
      duration: '1h',
      users: [{ name: 'm', setup, loop }],
    });
    const { entries } = await traced(0, file, server.url);
    assert.deepEqual([server.calls.join, server.calls.say], [2, 6]);
    for (const user of ['m 1', 'm 2']) {
      assert.match(bodiesOf(entries, `${user} ← reply to the opening (connect)`)[0], /^40/);
      assert.equal(bodiesOf(entries, `${user} → step say, awaits no reply`).length, 3);
      assert.equal(bodiesOf(entries, `${user} ← push, a delivery`).length, 3);
      assert.equal(bodiesOf(entries, `${user} ← heartbeat`)[0], '2');
    }
  });

  test('a failed run points to it, and it shows the refusal', async (t) => {
    const url = await rawServer(t, (socket) =>
      socket.end('HTTP/1.1 403 Forbidden\r\nSet-Cookie: a=hush\r\n\r\nwrong tenant'),
    );
    assert.match((await wsbattle('-A 1', url)).stderr, /Add --trace/);
    const { entries } = await traced(1, url);
    assert.deepEqual(bodiesOf(entries, '← not upgraded'), ['HTTP/1.1 403 Forbidden\nSet-Cookie: *\nwrong tenant']);
    assert.match(entries.at(-2).head, /^FAILED: http-403/);
  });

  test('a flood of pushes is counted, and the timeout after it still shows', async (t) => {
    const server = await wsServer(t, {
      onMessage(socket) {
        for (let i = 0; i < 2000; i++) socket.send('tick');
      },
    });
    const { stdout, entries } = await traced(1, '--timeout 1500ms', server.url);
    assert.equal(bodiesOf(entries, '← push').length, 50);
    assert.match(stdout, /FAILED: reply-timeout.*Not shown: 1,950 more pushes/s);
  });

  test('a user that never ends is stopped', async (t) => {
    const server = await wsServer(t);
    const module = 'export default async (user) => { for (;;) await user.request("again"); };';
    const file = testFile(
      t,
      { users: [{ name: 'busy', module: 'busy.js' }] },
      { 'busy.js': module, 'package.json': '{"type":"module"}' },
    );
    const { stdout, entries } = await traced(3, file, server.url);
    assert.equal(entries.length, 1000);
    assert.match(stdout, /The trace was stopped/);
  });

  test("goes through a battle's first proxy", needs('nginx'), async () => {
    const { code, stdout } = await wsbattle('battle --proxies control,nginx,http-proxy --tls --trace');
    assert.equal(code, 0, stdout);
    const entries = entriesIn(stdout);
    assert.match(bodiesOf(entries, '← upgraded')[0], /^Server: nginx/m);
    assert.ok(bodiesOf(entries, '← reply').length > 0);
  });
});
