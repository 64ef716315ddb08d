import assert from 'node:assert/strict';
import { openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { assertFindings } from '../support/findings.js';
import { assertNothingLeft, descendants, midTrial } from '../support/processes.js';
import { wsServer } from '../support/servers.js';
import { folderWith, measured, needsLinux, start, until, wsbattle } from '../support/wsbattle.js';

/** A battle whose first trial has finished, and whose second, of nginx, is under way. */
async function battleInMidTrial(t) {
  const [TMPDIR, cwd] = [
    folderWith(t),
    folderWith(t, {
      's.yaml':
        'proxies: [nginx]\namount: 10\nworkers: 1\nproxy-workers: 2\nsweeps: { short: {}, long: { rate: 100, duration: 100s } }',
    }),
  ];
  const run = start('battle s.yaml -o r.json', { cwd, env: { TMPDIR } });
  await until(() => run.stderr.includes('[2/2'));
  const pids = await midTrial(run);
  // Long enough for some round trips.
  await sleep(400);
  return {
    run,
    find: async (pattern) => (await descendants(run.child.pid, pattern))[0],
    async ended() {
      const done = await run.done;
      await assertNothingLeft(pids, TMPDIR);
      const { trials, complete } = JSON.parse(readFileSync(join(cwd, 'r.json'), 'utf8'));
      assert.equal(trials[0].rtt.count, 10);
      return { ...done, trials, complete };
    },
  };
}

const VICTIMS = [
  ['a worker', /load\/worker/, { has: 'generator-lost' }, { has: 'generator-lost' }],
  [
    'the backend',
    /echo\/backend/,
    { has: 'backend-died', lacks: 'backend-frozen' },
    { has: 'backend-frozen', lacks: 'backend-died' },
  ],
  [
    'the proxy',
    /nginx: master/,
    { has: 'proxy-died', lacks: 'proxy-frozen' },
    { has: 'proxy-frozen', lacks: 'proxy-died' },
  ],
  [
    'a proxy worker',
    /nginx: worker/,
    { has: 'proxy-died', lacks: 'proxy-frozen' },
    { has: 'proxy-frozen', lacks: 'proxy-died' },
  ],
];
for (const [victim, pattern, ...expected] of VICTIMS) {
  for (const [i, signal] of ['SIGKILL', 'SIGSTOP'].entries()) {
    test(`${signal} to ${victim} marks the trial, and leaves nothing`, needsLinux('nginx'), async (t) => {
      const battle = await battleInMidTrial(t);
      process.kill(await battle.find(pattern), signal);
      const { code, stdout, trials } = await battle.ended();
      assert.equal(code, 3);
      assertFindings(trials[1], expected[i]);
      assert.match(stdout, /nginx †/);
    });
  }
}

for (const [signal, exitCode] of Object.entries({ SIGINT: 130, SIGTERM: 143, SIGHUP: 129 })) {
  test(`${signal} reports and saves what was measured`, needsLinux('nginx'), async (t) => {
    const battle = await battleInMidTrial(t);
    battle.run.child.kill(signal);
    const { code, stdout, trials, complete } = await battle.ended();
    assert.deepEqual([code, complete, trials[1].connections.opened, trials[1].messages.lost], [exitCode, false, 10, 0]);
    assertFindings(trials[0], { lacks: 'interrupted' });
    assertFindings(trials[1], { has: 'interrupted', lacks: 'generator-lost' });
    assert.match(stdout, /Incomplete/);
  });
}

test('a second SIGINT quits at once', needsLinux('nginx'), async (t) => {
  const battle = await battleInMidTrial(t);
  process.kill(await battle.find(/load\/worker/), 'SIGSTOP');
  battle.run.child.kill('SIGINT');
  await until(() => battle.run.stderr.includes('Stopping'));
  await sleep(200);
  battle.run.child.kill('SIGINT');
  const { code, stdout } = await battle.ended();
  assert.deepEqual([code, stdout], [130, '']);
});

test('after SIGKILL no child survives, not even a frozen one', needsLinux('nginx'), async (t) => {
  const battle = await battleInMidTrial(t);
  process.kill(await battle.find(/nginx: worker/), 'SIGSTOP');
  battle.run.child.kill('SIGKILL');
  assert.equal((await battle.ended()).signal, 'SIGKILL');
});

test("Ctrl-C in a run gives the server's counts", async (t) => {
  const server = await wsServer(t);
  const run = start('-A 5 -M 1e9 --json', server.url);
  await until(() => server.messages > 100);
  run.child.kill('SIGINT');
  const { code, trial } = await run.done;
  assert.deepEqual([code, trial.messages.sent], [130, server.messages]);
  assert.equal(trial.messages.sent, trial.rtt.count + trial.messages.lost);
});

test('a port that is taken is named', async (t) => {
  const { port } = await wsServer(t);
  const { code, stderr } = await wsbattle(`echo --port ${port}`);
  assert.deepEqual([code, stderr], [3, `wsbattle: cannot listen on 127.0.0.1 port ${port}: the port is in use\n`]);
  const { trial } = await measured(3, 'battle s.yaml', {
    cwd: folderWith(t, { 's.yaml': `proxies: [control]\nbackend-port: ${port}` }),
  });
  assertFindings(trial, { has: 'backend-did-not-start', lacks: 'proxy-did-not-start' });
  assert.match(trial.findings[0].message, /the port is in use/);
});

test('a closed pipe on stdout changes neither the files nor the exit code', async (t) => {
  const cwd = folderWith(t);
  const run = start('-A 3 -o r.json', (await wsServer(t)).url, { cwd });
  run.child.stdout.destroy();
  const { code, stderr } = await run.done;
  assert.deepEqual([code, stderr, readdirSync(cwd)], [0, '', ['r.json']]);
});

test('where a result does not fit on the disk, the earlier one stays whole and the report is printed', async (t) => {
  const cwd = folderWith(t, { 'r.json': 'earlier' });
  const { code, stdout, stderr } = await wsbattle('-A 3 -o r.json', (await wsServer(t)).url, {
    cwd,
    shell: 'ulimit -f 1',
  });
  assert.deepEqual([code, readFileSync(join(cwd, 'r.json'), 'utf8'), readdirSync(cwd)], [3, 'earlier', ['r.json']]);
  assert.match(stderr, /cannot write r\.json/);
  assert.match(stdout, /3 answered/);
});

test('a full disk under stdout is an error', needsLinux(), async (t) => {
  const { code, stderr } = await wsbattle('-A 1', (await wsServer(t)).url, {
    stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
  });
  assert.equal(code, 3);
  assert.match(stderr, /cannot write to standard output/);
});

test('a terminal shows live progress, and NO_COLOR holds', needsLinux('script'), async (t) => {
  const { url } = await wsServer(t);
  const onTerminal = async (env) =>
    (
      await wsbattle('-A 3 --hold 800ms', url, {
        env: { TERM: 'xterm-256color', CI: undefined, ...env },
        shell: 'exec script -qec "$*" /dev/null',
      })
    ).stdout;
  const colored = await onTerminal({ NO_COLOR: undefined });
  assert.match(colored, /0:0\d holding.*\r\nConnections +3 open, 3 opened/);
  assert.ok(colored.includes('\x1b[32m'));
  assert.ok(!(await onTerminal({ NO_COLOR: '1', FORCE_COLOR: undefined })).includes('\x1b[32m'));
});
