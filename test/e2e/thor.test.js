import assert from 'node:assert/strict';
import { test } from 'node:test';
import { echoCommand, wsServer } from '../support/servers.js';
import { findingCodes, folderWith, measured, refused, wsbattle } from '../support/wsbattle.js';

test("Thor's command line works as typed, and the backend counts the same", async (t) => {
  const echo = await echoCommand(t);
  const { trial } = await measured(0, '--workers 6 --amount 10000 --concurrent 100', echo.url);
  assert.deepEqual(await echo.stop(), { connections: 10_000, messages: 10_000, bytes: 10_240_000 });
  assert.deepEqual(
    [trial.connections.opened, trial.rtt.count, trial.handshake.count, trial.workers.length],
    [10_000, 10_000, 10_000, 6],
  );
});

test("the report has all that Thor's has, within 100 columns", async (t) => {
  const { url } = await wsServer(t);
  const { stdout, code } = await wsbattle('-A 20 -M 2 --masked', url);
  assert.equal(code, 0);
  for (const word of [
    'Online',
    'Time taken',
    'Connected',
    'Disconnected',
    'Failed',
    'Transferred',
    'min',
    'mean',
    'stddev',
    'median',
    'max',
  ])
    assert.ok(stdout.includes(word), word);
  for (const percent of [50, 66, 75, 80, 90, 95, 98, 99, 99.9, 100])
    assert.match(stdout, new RegExp(`^p${percent} .*\\d\\.\\d{3}$`, 'm'));
  assert.ok(stdout.split('\n').every((line) => line.length <= 100));
});

test('-B, -b and -P reach the server', async (t) => {
  const frames = [];
  const server = await wsServer(t, {
    onMessage: (socket, data, binary) => frames.push([data.length, binary]) && socket.send(data, { binary }),
  });
  for (const flags of ['-B 0', '-B 1', '-B 70KiB -b -P 8']) await measured(0, '-A 1', flags, server.url);
  assert.deepEqual(frames, [
    [0, false],
    [1, false],
    [71_680, true],
  ]);
  assert.equal(server.requests[2].headers['sec-websocket-version'], '8');
});

test('-C caps the handshakes in flight, over all workers', async (t) => {
  let inFlight = 0;
  let most = 0;
  const verifyClient = (_, accept) => {
    most = Math.max(most, ++inFlight);
    setTimeout(() => inFlight-- && accept(true), 40);
  };
  await measured(0, '-A 30 -C 3 -W 4', (await wsServer(t, { verifyClient })).url);
  assert.equal(most, 3);
});

test('several URLs get a trial each', async (t) => {
  const servers = [await wsServer(t), await wsServer(t)];
  const { result } = await measured(0, '-A 7', ...servers.map(({ url }) => url));
  assert.deepEqual(
    result.trials.map(({ target, rtt }) => [target, rtt.count]),
    servers.map(({ url }) => [url, 7]),
  );
  assert.deepEqual(
    servers.map(({ connections }) => connections),
    [7, 7],
  );
});

const GENERATORS = {
  'callback.js': "exports.utf8 = (size, done) => done(undefined, 'g'.repeat(size));",
  'late-callback.js': "module.exports = { utf8: (size, done) => setTimeout(done, 5, null, Buffer.alloc(size, 'g')) };",
  'returned.mjs': "export const utf8 = (size) => 'g'.repeat(size);",
  'promised.mjs': "export default { utf8: async (size) => new TextEncoder().encode('g'.repeat(size)) };",
};
for (const [name, source] of Object.entries(GENERATORS)) {
  test(`a generator like ${name} makes the payloads`, async (t) => {
    const payloads = [];
    const { url } = await wsServer(t, {
      onMessage: (socket, data) => payloads.push(String(data)) && socket.send('ok'),
    });
    await measured(0, `-A 3 -M 4 --pipeline 2 -B 5 -G ${name}`, url, { cwd: folderWith(t, { [name]: source }) });
    assert.deepEqual(payloads, Array(12).fill('ggggg'));
  });
}

test("a generator's own time is not in the round trip", async (t) => {
  const cwd = folderWith(t, {
    'slow.js': 'let n = 0; exports.binary = (size, done) => setTimeout(done, 500, null, Buffer.from([n++]));',
  });
  const { trial } = await measured(0, '-A 1 -M 3 -b -G slow.js --reply echo', (await wsServer(t)).url, { cwd });
  assert.ok(trial.rtt.minMs < 400);
  assert.equal(trial.rtt.count, 3);
});

const FAULTY_GENERATORS = [
  ['throws', "exports.utf8 = () => { throw new Error('out of ink'); };", 'generator-failed', /out of ink/],
  [
    'throws later',
    "exports.utf8 = (size, done) => setTimeout(() => { throw new Error('out of ink'); });",
    'generator-lost',
    /out of ink/,
  ],
  ['returns a number', 'exports.utf8 = () => 42;', 'generator-failed', /gave number/],
  ['never calls back', 'exports.utf8 = (size, done) => {};', 'generator-failed', /no payload within --timeout/],
  ['never returns', 'exports.utf8 = () => { for (;;); };', 'generator-lost', /stopped answering/],
];
for (const [what, source, code, message] of FAULTY_GENERATORS) {
  test(`a generator that ${what} ends the run with its cause`, async (t) => {
    const { trial } = await measured(3, '-A 2 -W 1 --timeout 2s -G g.js', (await wsServer(t)).url, {
      cwd: folderWith(t, { 'g.js': source }),
    });
    assert.match(trial.findings[findingCodes(trial).indexOf(code)].message, message);
  });
}

test('bad flags, URLs and files give one line and exit 2, and start nothing', async (t) => {
  const server = await wsServer(t);
  const cwd = folderWith(t, { 'empty.js': '', 'broken.js': 'exports.utf8 = (' });
  const mistakes = [
    ['--amout 5', /unknown option '--amout'.*--amount/],
    ['-A many', /--amount: "many" is not valid/],
    ['-A 0', /below the minimum/],
    ['-A 1.5', /whole number/],
    ['--timeout 5', /needs a unit/],
    ['-B 1GB', /above the limit/],
    ['-P 12', /not one of 8, 13/],
    ['--rate 5 --interval 1s', /exclude each other/],
    ['-M 5 --duration 1s', /exclude each other/],
    ['--expect (', /--expect/],
    ['-G absent.js', /no such file/],
    ['-G empty.js', /exports no function utf8/],
    ['-G broken.js', /--generator/],
    ['--message {{name}}', /needs --data/],
    [['-H', 'X-A: one\r\nX-B: two'], /line break/],
    ['--threshold rtt.p98<5ms', /no metric "rtt.p98"; did you mean/],
    ['-o result.txt', /must end in/],
    ['-o absent/result.json', /cannot write/],
    ['localhost:80', /start it with ws:\/\//],
    ['ws://', /not a valid URL/],
  ];
  for (const [flags, pattern] of mistakes) await refused(pattern, flags, server.url, { cwd });
  await refused(/did you mean "battle"/, 'battel');
  assert.equal(server.connections, 0);
});

test('-V prints the version, and every command has examples in its help', async () => {
  assert.match((await wsbattle('-V')).stdout, /^\d+\.\d+\.\d+\n$/);
  for (const command of ['', 'run', 'battle', 'echo', 'report', 'compare', 'merge', 'kubernetes', 'doctor']) {
    assert.match((await wsbattle(command, '--help')).stdout, /Examples:\n {2}wsbattle /);
  }
});

test('101 connections on 4 workers are 101, and -M 5 is five messages', async (t) => {
  const server = await wsServer(t);
  const { trial } = await measured(0, '-A 101 -W 4 -M 5', server.url);
  assert.deepEqual([server.connections, server.messages, trial.rtt.count], [101, 505, 505]);
});
