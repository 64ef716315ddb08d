import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { sumOf } from '../../src/base/numbers.js';
import { openFileLimit } from '../../src/host/limits.js';
import { readProc } from '../../src/host/proc.js';
import { battleOf } from '../support/battles.js';
import { assertFindings } from '../support/findings.js';
import { assertNothingLeft, descendants, midTrial } from '../support/processes.js';
import { echoCommand, wsServer } from '../support/servers.js';
import {
  absent,
  findingCodes,
  folderWith,
  HELD_OR_LATE,
  measured,
  metricOf,
  needs,
  needsLinux,
  ROOT,
  skipIf,
  start,
  wsbattle,
} from '../support/wsbattle.js';

function assertClean({ trials }, amount) {
  for (const { target, connections, messages, served, errors } of trials) {
    assert.deepEqual(
      [target, connections.opened, errors, served.connections, sumOf(served.byBackend, Number), served.messages],
      [target, amount, {}, amount, amount, messages.sent],
    );
  }
}

test(
  "the four contestants take 10,000 connections, and the counts are the backend's",
  needs('nginx', 'haproxy'),
  async () => {
    const { result } = await measured(0, 'battle --proxies control,http-proxy,nginx,haproxy -A 10000');
    assertClean(result, 10_000);
    assert.deepEqual(
      result.trials.map(({ proxy }) => proxy && proxy.cpuMs > 0 && proxy.peakMemoryBytes > 1e6),
      [null, true, true, true],
    );
    assert.match(result.configs.find(({ target }) => target === 'nginx').text, /listen 127\.0\.0\.1:\d+ reuseport/);
    assert.match(result.versions.haproxy, /^\d+\.\d+/);
  },
);

test("the default battle prints BalancerBattle's table, works in any TMPDIR and leaves nothing there", async (t) => {
  const TMPDIR = join(folderWith(t), `it's "très" $odd; a b`);
  mkdirSync(TMPDIR);
  const { code, stdout, stderr } = await wsbattle('battle -A 50', { env: { TMPDIR } });
  assert.equal(code, 0, stdout);
  assert.match(stdout, /Handshaken.*Latency/);
  assert.match(stdout, /^http-proxy +50 +[\d.]+ .?s .* MB .* 0$/m);
  assert.match(stdout, /One repeat names no winner/);
  assert.match(stderr, /Plan: \d trials.*\n\[1\/\d\] control\n\[2\/\d, \d+:\d\d left\]/);
  assert.ok(stdout.split('\n').every((line) => line.length <= 100));
  assert.deepEqual(readdirSync(TMPDIR), []);
});

for (const [flags, version, cipher] of [
  ['', 'TLSv1.3', 'TLS_AES_128_GCM_SHA256'],
  ['--tls-version 1.2 --tls-key ecdsa', 'TLSv1.2', 'ECDHE-ECDSA-AES256-GCM-SHA384'],
]) {
  test(
    `every built-in proxy balances over two backends with the same ${version}`,
    needs('nginx', 'haproxy', 'hitch', 'caddy', 'traefik'),
    async () => {
      const { result } = await measured(
        0,
        'battle -A 20 --backends 2 --tls',
        flags,
        '--proxies control,http-proxy,nginx,haproxy,haproxy-tcp,haproxy-hitch,caddy,traefik',
      );
      assertClean(result, 20);
      for (const { negotiated } of result.trials)
        assert.deepEqual(
          [negotiated.tlsVersion, negotiated.cipher, negotiated.keyExchange],
          [version, cipher, 'X25519'],
        );
      assert.equal(result.trials.find(({ target }) => target === 'haproxy-hitch').proxy.processes, 3);
      assert.doesNotMatch(JSON.stringify(result), /PRIVATE KEY/);
    },
  );
}

test(
  'under 256 open files each proxy gets the processes that it needs, and the report says so',
  needsLinux('nginx', 'haproxy'),
  async () => {
    const { result } = await measured(0, 'battle -A 300 -C 10 --hold 0 --proxies http-proxy,nginx,haproxy', {
      shell: 'ulimit -n 256',
    });
    assertClean(result, 300);
    for (const trial of result.trials)
      assert.ok(trial.connections.peak === 300 && findingCodes(trial).includes('more-processes'));
  },
);

const lacksRoom = process.platform !== 'linux' || openFileLimit() < 10_000;
test(
  '50,000 connections are held through nginx',
  skipIf(absent('nginx') || (lacksRoom && 'it needs Linux and 10,000 open files')),
  async () => {
    const { result, trial } = await measured(HELD_OR_LATE, 'battle -A 50000 --hold 0 --proxies nginx');
    assertClean(result, 50_000);
    assert.equal(trial.connections.peak, 50_000);
  },
);

test('a missing proxy that is asked for is an error with its install line', async (t) => {
  const cwd = folderWith(t, {
    's.yaml': 'proxies: [{ name: mine, command: no-such-proxy, install: { apt: mine, brew: mine } }]',
  });
  const { code, stderr } = await wsbattle('battle s.yaml', { cwd });
  assert.equal(code, 3);
  assert.match(stderr, /no-such-proxy was not found.*apt install mine.*brew install mine/);
});

test(
  'a missing proxy of a built-in scenario is listed, and the others run',
  skipIf(!absent('hitch') && process.getuid() !== 0 && 'hiding an installed proxy takes root'),
  async (t) => {
    const hide = `exec unshare -m sh -c 'mount --bind ${folderWith(t)} /usr/sbin && exec "$@"' sh "$@"`;
    const { result } = await measured(
      0,
      'battle balancerbattle -A 10 -W 1 --tls --repeat 1',
      absent('hitch') ? {} : { shell: hide },
    );
    assertFindings(result, { has: 'proxy-missing' });
    assert.match(result.findings.at(-1).message, /haproxy-hitch was left out.*apt install hitch/);
    assert.ok(result.trials.some(({ target }) => target === 'http-proxy'));
  },
);

test('a proxy that does not start shows its own log, and the others still run', needs('nginx'), async (t) => {
  const cwd = folderWith(t, {
    'bad.conf': 'wrker_processes {{workers}};',
    's.yaml': 'proxies: [{ name: bad, use: nginx, template: bad.conf }, control]',
  });
  const { result } = await measured(3, 'battle s.yaml -A 5', { cwd });
  assert.match(result.trials[0].findings[0].message, /exited with code 1.*\n.*unknown directive "wrker_processes"/);
  assert.equal(result.trials[1].connections.opened, 5);
  assertFindings(result.trials[0], { has: 'proxy-did-not-start', lacks: ['rig-failed', 'backend-did-not-start'] });
  assertFindings(result, { lacks: 'proxy-missing' });
});

test("a user's config, command and running proxy take part, from outside the checkout", needs('nginx'), async (t) => {
  const echo = await echoCommand(t);
  const cwd = folderWith(t, {
    'my nginx.conf': readFileSync(join(ROOT, 'configs/nginx/nginx.conf'), 'utf8').replace('7d', '{{vars.patience}}'),
    'relay.mjs': readFileSync(join(ROOT, 'test/servers/slow-proxy.js')),
    's.yaml': `
      amount: 10
      proxies:
        - { name: mine, use: nginx, template: my nginx.conf, vars: { patience: 99s } }
        - { name: relay, command: 'node {{home}}/relay.mjs {{port}} {{backendPort}} 0' }
        - { name: running, url: '${echo.url}', pid: ${echo.pid} }`,
  });
  const { result } = await measured(0, 'battle --save-configs', [join(cwd, 's.yaml')]);
  assert.match(result.configs[0].text, /proxy_read_timeout 99s/);
  assert.deepEqual(
    result.trials.map(({ rtt, proxy }) => [rtt.count, proxy.peakMemoryBytes > 0]),
    Array(3).fill([10, true]),
  );
  assert.equal((await echo.stop()).messages, 10);
  const [mine, , running] = result.trials;
  assertFindings(result, { lacks: 'backend-uncounted' });
  assertFindings(mine, { lacks: 'memory-not-fresh' });
  assertFindings(running, { has: 'memory-not-fresh' });
  assert.equal(metricOf(running, 'proxy.memoryPerConnection'), null);
});

test('a running proxy is asked for --path, and a pid that carries no load voids its trial', needsLinux(), async (t) => {
  const paths = new Set();
  const { url } = await wsServer(t, { verifyClient: ({ req }) => paths.add(req.url) });
  const sleeper = spawn('sleep', ['60']);
  t.after(() => sleeper.kill());
  const proxies = [{ name: 'running', url, pid: sleeper.pid }];
  const { trial } = await battleOf(t, 3, { proxies, amount: 10, messages: 20 }, '--path /ws/');
  assertFindings(trial, { has: 'proxy-idle' });
  assert.deepEqual([...paths], ['/ws/']);
});

test('a planted delay is called, and breaks a threshold relative to the control', async (t) => {
  const proxy = (name, delayMs) => ({
    name,
    command: ['node', join(ROOT, 'test/servers/slow-proxy.js'), '{{port}}', '{{backendPort}}', delayMs],
  });
  const scenario = {
    proxies: [proxy('before', 20), proxy('after', 200)],
    control: 'before',
    repeat: 3,
    amount: 2,
    messages: 5,
    metrics: ['rtt.p50'],
    threshold: 'rtt.p50<1.5x',
  };
  const { code, stdout, stderr } = await wsbattle('battle s.yaml', {
    cwd: folderWith(t, { 's.yaml': JSON.stringify(scenario) }),
  });
  assert.equal(code, 1);
  assert.match(stdout, /before is best for latency \(median\)/);
  assert.match(stdout, /broken +rtt.p50<1.5x: after has/);
  assert.deepEqual(stderr.match(/(before|after)(?=, round)/g), [
    'before',
    'after',
    'after',
    'before',
    'before',
    'after',
  ]);
});

test('two battles at once do not disturb each other', async () => {
  for (const { result } of await Promise.all([0, 1].map(() => measured(0, 'battle -A 300')))) assertClean(result, 300);
});

test(
  'a proxy that becomes a daemon is told to stay in the foreground, and is stopped',
  needsLinux('nginx'),
  async (t) => {
    const template = readFileSync(join(ROOT, 'configs/nginx/nginx.conf'), 'utf8').replace('daemon off;', '');
    const cwd = folderWith(t, { 'n.conf': template.replace('pid nginx.pid', 'pid {{vars.pid}}') });
    writeFileSync(
      join(cwd, 's.yaml'),
      `proxies: [{ name: n, use: nginx, template: n.conf, vars: { pid: ${cwd}/pid } }]`,
    );
    const TMPDIR = folderWith(t);
    const { trial } = await measured(3, 'battle s.yaml -A 1', { cwd, env: { TMPDIR } });
    assert.match(trial.findings[0].message, /foreground/);
    await assertNothingLeft([Number(readFileSync(join(cwd, 'pid'), 'utf8'))], TMPDIR);
  },
);

test("the CPU of a proxy's short-lived children is counted", needsLinux(), async (t) => {
  const forking = `
    require('net').createServer((client) => {
      require('child_process').spawnSync(process.execPath, ['-e', 'while (process.cpuUsage().user < 60000);']);
      client.on('error', () => {}).pipe(require('net').connect(process.argv[3], '127.0.0.1').on('error', () => {})).pipe(client);
    }).listen(process.argv[2], '127.0.0.1');`;
  const cwd = folderWith(t, {
    'p.cjs': forking,
    's.yaml': 'proxies: [{ name: p, command: "node {{home}}/p.cjs {{port}} {{backendPort}}" }]',
  });
  assert.ok((await measured(0, 'battle s.yaml -A 10', { cwd })).trial.proxy.cpuMs > 550);
});

test(
  'hitch, which pins its own workers, runs on the CPUs that the result names',
  needsLinux('hitch', 'haproxy', 'taskset'),
  async () => {
    const run = start('battle --proxies haproxy-hitch --tls -A 10 -W 1 --hold 1m --json');
    await midTrial(run);
    const lists = (await descendants(run.child.pid, /^\S*hitch /)).map(
      (pid) => /Cpus_allowed_list:\s*(\S+)/.exec(readProc(`${pid}/status`))[1],
    );
    run.child.kill('SIGINT');
    const { trial } = await run.done;
    assertFindings(trial, { lacks: 'cpus-left' });
    assert.deepEqual(lists, Array(2).fill(trial.cpus.proxy.join()));
  },
);

test(
  "the backend passes a proxy's health checks, leaves them out of its counts, and compresses",
  needs('haproxy'),
  async (t) => {
    const config = `defaults
      mode http
      timeout connect 5s
      timeout client 1m
      timeout server 1m
    listen checked
      bind {{listen}}
      option httpchk GET /ready
      server only {{backend}} check inter 100ms fall 1 rise 1\n`;
    const proxies = [{ name: 'checked', use: 'haproxy', template: join(folderWith(t, { 'h.cfg': config }), 'h.cfg') }];
    const { result, trial } = await battleOf(t, 0, { proxies, amount: 10, 'connect-rate': 10, deflate: true });
    assertClean(result, 10);
    assert.match(trial.negotiated.extensions, /permessage-deflate/);
  },
);
