import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertFindings } from '../support/findings.js';
import { needsNamespaces } from '../support/namespaces.js';
import { assertNothingLeft, commandOf } from '../support/processes.js';
import { ADDRESSES, boundAddresses, connectionCount, SSH_PROGRAMS, sshHosts } from '../support/ssh-hosts.js';
import { folderWith, HELD_OR_LATE, measured, ROOT, start, until, wsbattle } from '../support/wsbattle.js';

const NEEDS_HOSTS = needsNamespaces(...SSH_PROGRAMS, 'nginx');
const THREE_HOSTS = '--on proxy=proxy --on backend=backend --on load=load';
const CONNECTIONS = 20;

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
const rolesIn = ({ environment }) => environment.map(({ role }) => role);

function assertCounts({ connections, messages, served }, expected) {
  assert.deepEqual(served, { ...expected, dropped: 0, byBackend: [expected.connections] });
  assert.deepEqual({ connections: connections.opened, messages: messages.answered }, expected);
}

/** The backend's own sockets would not tell, since it rehearses. */
const isUnderLoad = ({ proxy }) => connectionCount(proxy) >= 2 * CONNECTIONS;

/** An sshd may wait long on a dead link; that is not ours to stop. */
async function assertHostsClear({ all, scratch }, withinMs = 10_000) {
  const ours = () => all.flatMap((host) => host.guests()).filter((pid) => !commandOf(pid).startsWith('sshd'));
  await until(() => ours().length === 0, withinMs).catch(() => assert.deepEqual(ours().map(commandOf), []));
  await assertNothingLeft([], scratch);
}

/** Starts a battle of three trials, and returns when the first is saved and the second is under load. */
async function inSecondTrial(t, hosts) {
  const output = join(folderWith(t), 'result.json');
  const load = `-A ${CONNECTIONS} -W 1 --interval 100ms --duration 2s --timeout 6s`;
  const run = start(
    'battle --proxies nginx --repeat 3',
    load,
    THREE_HOSTS,
    ['-o', output],
    hosts.access(),
    hosts.onController(),
  );
  await until(() => {
    assert.equal(run.child.exitCode, null, run.stderr);
    return existsSync(output) && isUnderLoad(hosts);
  }, 60_000);
  assert.ok(hosts.proxy.guests().some((pid) => /nginx/.test(commandOf(pid))));
  return { run, output };
}

function assertFirstTrialKept({ complete, trials: [first] }) {
  assert.equal(complete, false);
  assertCounts(first, { connections: CONNECTIONS, messages: first.messages.sent });
}

test('a battle runs on three hosts, with the counts of the backend and the proxy sampled', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const { result } = await measured(
    0,
    'battle --proxies control,nginx -A 200 -M 20 -W 1',
    THREE_HOSTS,
    hosts.access(),
    hosts.onController(),
  );
  assert.deepEqual(rolesIn(result), ['load', 'proxy', 'backend']);
  assert.deepEqual(
    result.trials.map(({ target }) => target),
    ['control', 'nginx'],
  );
  for (const trial of result.trials) assertCounts(trial, { connections: 200, messages: 4000 });
  const [control, nginx] = result.trials;
  assert.equal(control.proxy, null);
  assert.ok(nginx.proxy.cpuMs > 0 && nginx.proxy.peakMemoryBytes > 0, JSON.stringify(nginx.proxy));
  await assertHostsClear(hosts);
});

test('two load hosts add up exactly', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const { result, trial } = await measured(
    0,
    'battle --proxies nginx -A 101 -M 3 -W 1 --on load=backend',
    THREE_HOSTS,
    hosts.access(),
    hosts.onController(),
  );
  assert.deepEqual(rolesIn(result), ['load, backend', 'load', 'proxy']);
  assertCounts(trial, { connections: 101, messages: 303 });
  assert.equal(trial.rtt.count, 303);
});

test('proxies take turns over SSH, with the counts of the backend', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const { result } = await measured(
    HELD_OR_LATE,
    'battle --proxies control,nginx -A 10 -W 1 --rate 200 --warmup 500ms --duration 1s --on load=backend',
    THREE_HOSTS,
    hosts.access(),
    hosts.onController(),
  );
  for (const trial of result.trials) {
    assertCounts(trial, { connections: 10, messages: 300 });
    assert.deepEqual([trial.turns > 1, trial.rtt.count], [true, 200]);
  }
  await assertHostsClear(hosts);
});

test('a drill acts on the hosts, and its drops are those that the backend saw', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const { trial } = await measured(
    HELD_OR_LATE,
    'battle --proxies nginx --backends 2 -A 10 -W 1 --interval 100ms --duration 2s --reconnect 100ms',
    '--at 200ms:reload --at 1200ms:kill-backend',
    THREE_HOSTS,
    hosts.access(),
    hosts.onController(),
  );
  assert.deepEqual([...trial.events.map(({ dropped }) => dropped), trial.served.dropped], [0, 5, 5]);
  await assertHostsClear(hosts);
});

test('roles that are not named stay local', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const { result, trial } = await measured(
    0,
    'battle --proxies nginx -A 30 -M 2 -W 1 --on proxy=proxy',
    hosts.access(),
    hosts.onController(),
  );
  assert.deepEqual(rolesIn(result), ['load, backend', 'proxy']);
  assertCounts(trial, { connections: 30, messages: 60 });
  assert.ok(result.configs.some(({ text }) => text.includes(`server ${ADDRESSES.controller}:`)));
});

test(
  'through a bastion, a local role listens where the host reaches it, or the cause is named',
  NEEDS_HOSTS,
  async (t) => {
    const hosts = await sshHosts(t);
    const battle = [
      'battle --proxies nginx -A 30 -W 1 --on proxy=proxy-by-bastion',
      hosts.access(),
      hosts.onController(),
    ];
    assertCounts((await measured(0, ...battle)).trial, { connections: 30, messages: 30 });
    hosts.proxy.ip(`route add blackhole ${ADDRESSES.controller}`);
    const { code, stderr } = await wsbattle(...battle);
    assert.match(stderr, /proxy-by-bastion cannot connect back .* 192\.0\.2\.2, a bastion/);
    assert.equal(code, 3);
    // Load on a running proxy needs no way back. Nothing listens there, so it is refused.
    const folder = folderWith(t, { 's.yaml': 'proxies: [{ name: live, url: "ws://127.0.0.1:1" }]' });
    const load = await measured(
      1,
      'battle -A 1 --on load=proxy-by-bastion',
      [join(folder, 's.yaml')],
      ...battle.slice(1),
    );
    assert.deepEqual(load.trial.errors, { refused: 1 });
  },
);

test('a host with another version is refused before any trial', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const other = folderWith(t, {
    'package.json': JSON.stringify({ ...readJson(join(ROOT, 'package.json')), version: '0.0.1' }),
  });
  for (const name of ['bin', 'src']) cpSync(join(ROOT, name), join(other, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(other, 'node_modules'));
  const { code, stdout, stderr } = await wsbattle(
    'battle --proxies nginx -A 1',
    THREE_HOSTS,
    hosts.access(join(other, 'bin/wsbattle.js')),
    hosts.onController(),
  );
  assert.match(stderr, /^wsbattle: \w+ has wsbattle 0\.0\.1 and this machine .*\n$/);
  assert.deepEqual({ code, stdout }, { code: 3, stdout: '' });
  await assertHostsClear(hosts);
});

test('a cut link leaves no process on any host, and keeps the finished trials', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const { run, output } = await inSecondTrial(t, hosts);
  hosts.controller.ip('link set to-proxy down');
  const { code, stderr } = await run.done;
  assert.equal(code, 3, stderr);
  const result = readJson(output);
  assertFirstTrialKept(result);
  assertFindings(result.trials[0], { lacks: 'host-lost' });
  assertFindings(result.trials.at(-1), { has: 'host-lost' });
  await assertHostsClear(hosts, 30_000);
});

test('a killed controller leaves no process on any host, and keeps the finished trials', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const { run, output } = await inSecondTrial(t, hosts);
  run.child.kill('SIGKILL');
  await run.done;
  await assertHostsClear(hosts);
  assertFirstTrialKept(readJson(output));
});

test('listeners bind only the address that the next hop needs', NEEDS_HOSTS, async (t) => {
  const hosts = await sshHosts(t);
  const run = start(
    `battle --proxies nginx -A ${CONNECTIONS} -W 1 --hold 1m`,
    THREE_HOSTS,
    hosts.access(),
    hosts.onController(),
  );
  await until(() => isUnderLoad(hosts));
  const { controller, load, proxy, backend } = hosts;
  assert.deepEqual([controller, load, proxy, backend].map(boundAddresses), [
    [],
    [],
    [ADDRESSES.proxy],
    [ADDRESSES.backend],
  ]);
  run.child.kill('SIGINT');
  assert.equal((await run.done).code, 130);
  await assertHostsClear(hosts);
});
