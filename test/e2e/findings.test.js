import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { readProc } from '../../src/host/proc.js';
import { battleOf, editedNginx, faulty } from '../support/battles.js';
import { assertFindings } from '../support/findings.js';
import { descendants } from '../support/processes.js';
import { echoAfter, wsServer } from '../support/servers.js';
import {
  absent,
  folderWith,
  HELD_OR_LATE,
  measured,
  needs,
  needsLinux,
  skipIf,
  start,
  until,
} from '../support/wsbattle.js';

test('a proxy that answers one message in a hundred by itself is caught by the counts', async (t) => {
  const { result } = await battleOf(t, 3, {
    proxies: [faulty('answers-every', 100), faulty('none')],
    amount: 10,
    messages: 10,
  });
  const [cheat, honest] = result.trials;
  assertFindings(cheat, { has: 'count-mismatch' });
  assert.deepEqual([cheat.messages.answered, cheat.served.messages, cheat.errors], [100, 99, {}]);
  assertFindings(honest, { lacks: ['count-mismatch', 'backend-saturated', 'cpus-left', 'more-processes'] });
});

test('a backend that is made slow is named as the bottleneck', async (t) => {
  const folder = folderWith(t, {
    'slow.cjs': `const { prototype } = require('net').Socket;
      const { write } = prototype;
      if (/echo.(backend|worker)/.test(process.argv[1])) prototype.write = function (...args) {
        for (const endMs = Date.now() + 10; Date.now() < endMs; );
        return write.apply(this, args);
      };`,
  });
  // Where it is allowed, this keeps other programs from taking the backend's core.
  const options = {
    shell: 'renice -n -15 -p $$ >/dev/null 2>&1',
    env: { NODE_OPTIONS: `--require "${join(folder, 'slow.cjs')}"` },
  };
  for (let attempt = 0; attempt < 3; attempt++) {
    const flags = 'battle --proxies control -A 4 -W 1 --warmup 100ms --duration 1s';
    const { trial } = await measured(HELD_OR_LATE, flags, options);
    const { busiestProcessCpuMs, elapsedMs } = trial.backend;
    assert.ok(busiestProcessCpuMs > trial.rtt.count, 'its CPU was not seen');
    if (busiestProcessCpuMs > 0.9 * elapsedMs)
      return assertFindings(trial, { has: 'backend-saturated', lacks: 'generator-saturated' });
  }
  t.skip('other programs never left the backend a core');
});

test(
  'a proxy that leaves its CPU in mid-trial is marked',
  skipIf(absent('taskset') || (availableParallelism() < 2 && 'it needs two CPUs')),
  async (t) => {
    const [, cpus] = /Cpus_allowed_list:\s*(\S+)/.exec(readProc('self/status'));
    assertFindings((await battleOf(t, 0, { proxies: [faulty('takes-cpus', cpus)], amount: 2 })).trial, {
      has: 'cpus-left',
    });
  },
);

test(
  'a config with its own worker count or one backend is marked, and a sticky one gets all backends',
  needs('nginx'),
  async (t) => {
    const proxies = [
      editedNginx(t, 'many', '{{workers}}', '3'),
      editedNginx(t, 'lopsided', /\{\{#backends\}\}[\s\S]*?\{\{\/backends\}\}/, 'server {{backend}};'),
      editedNginx(t, 'sticky', /upstream \S+ \{/, '$& ip_hash;'),
    ];
    const [many, lopsided, sticky] = (await battleOf(t, 0, { proxies, amount: 120, backends: 3 })).result.trials;
    assertFindings(many, { has: 'more-processes', lacks: 'backends-uneven' });
    assertFindings(lopsided, { has: 'backends-uneven', lacks: 'more-processes' });
    assert.deepEqual(lopsided.served.byBackend, [120, 0, 0]);
    assert.ok(Math.min(...sticky.served.byBackend) > 0, sticky.served.byBackend.join());
  },
);

test('a temporary folder that we cannot make is not blamed on the proxy', async (t) => {
  const env = { TMPDIR: join(folderWith(t, { file: '' }), 'file') };
  const { trial } = await measured(3, 'battle --proxies http-proxy -A 1', { env });
  assertFindings(trial, { has: 'rig-failed', lacks: 'proxy-did-not-start' });
});

test("a worker that ends as it starts, and a module that throws later on, are the generator's faults", async (t) => {
  const cwd = folderWith(t, {
    'quits.cjs': 'process.exit(1);',
    'throws.cjs': "exports.utf8 = () => { throw new Error('dry'); };",
  });
  const trialWith = async (name) => (await measured(3, `battle --proxies control -A 1 -G ${name}`, { cwd })).trial;
  assertFindings(await trialWith('quits.cjs'), { has: 'generator-did-not-start', lacks: 'generator-failed' });
  assertFindings(await trialWith('throws.cjs'), { has: 'generator-failed', lacks: 'generator-did-not-start' });
});

test('only the URL whose connections had to wait for open files is told so', needsLinux(), async (t) => {
  const [slow, quick] = [await wsServer(t, { onMessage: echoAfter(1500) }), await wsServer(t)];
  const { result } = await measured(HELD_OR_LATE, '-A 150 -C 2 -W 1', slow.url, quick.url, { shell: 'ulimit -n 256' });
  assertFindings(result.trials[0], { has: 'open-files-capped', lacks: 'local-limit' });
  assertFindings(result.trials[1], { lacks: 'open-files-capped' });
  assert.deepEqual([slow.messages, quick.messages], [150, 150]);
});

test('a run that begins after its --start-at says so', async (t) => {
  const { url } = await wsServer(t);
  const at = new Date(Date.now() - 1000).toISOString();
  assertFindings((await measured(0, `-A 1 --start-at ${at}`, url)).trial, { has: 'shard-late' });
  assertFindings((await measured(0, '-A 1', url)).trial, { lacks: 'shard-late' });
});

test(
  'a worker that stands still for a second voids the trial, and is not blamed on the server',
  needsLinux(),
  async (t) => {
    const server = await wsServer(t, { onMessage: echoAfter(10) });
    const run = start('-A 2 -W 1 -M 150 --json', server.url);
    await until(() => server.messages > 0);
    const [worker] = await descendants(run.child.pid, /load\/worker/);
    process.kill(worker, 'SIGSTOP');
    await sleep(1200);
    process.kill(worker, 'SIGCONT');
    const { code, trial } = await run.done;
    assertFindings(trial, { has: 'generator-stalled' });
    assert.deepEqual([code, trial.errors, trial.messages.answered], [3, {}, 300]);
  },
);

test(
  'on one CPU the proxy is said to share it, and one that picks its own cipher is named',
  needsLinux('taskset', 'nginx'),
  async (t) => {
    const [, cpu] = /Cpus_allowed_list:\s*(\d+)/.exec(readProc('self/status'));
    const own = editedNginx(t, 'own', '{{curves}}', 'prime256v1');
    const scenario = { proxies: [own, 'http-proxy'], amount: 2, tls: true };
    const { result, trial } = await battleOf(t, 0, scenario, { shell: `taskset -pc ${cpu} $$ >/dev/null` });
    assertFindings(trial, { has: 'shared-cpus' });
    assertFindings(result, { has: 'unequal-tls' });
  },
);

test('connections that queue behind a wait for an acknowledgement have no rates', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary, nth) => nth > 1 && socket.send(data, { binary }),
  });
  const { trial } = await measured(0, '-A 2 --max-open 1 --first-message login', url);
  assertFindings(trial, { has: 'queued-behind-waits' });
  assert.deepEqual([trial.spans, trial.rtt.count], [{}, 2]);
});
