import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import getPort from 'get-port';
import { quote } from 'shell-quote';
import { addCounts, sumOf } from '../../src/base/numbers.js';
import { run } from '../../src/index.js';
import { jsonRpcServer, testFile } from '../support/applications.js';
import { echoAfter, wsServer } from '../support/servers.js';
import {
  BIN,
  folderWith,
  HELD_OR_LATE,
  needs,
  needsLinux,
  refused,
  start,
  until,
  wsbattle,
} from '../support/wsbattle.js';

const linesOf = (path) => readFileSync(path, 'utf8').split('\n').slice(0, -1).map(JSON.parse);

/** One kind of user whose step passes, and one whose step fails. */
const TWO_STEPS = {
  protocol: 'json-rpc',
  amount: 4,
  interval: '100ms',
  users: [
    { name: 'patient', loop: [{ name: 'slow', request: { method: 'slow' } }] },
    { name: 'lost', loop: [{ name: 'wrong', request: { method: 'nothing' } }] },
  ],
};

/** Starts a run that lasts until `stop`, which gives its result. */
function startLong(t, ...pieces) {
  const running = start(...pieces, '--duration 100s --json');
  t.after(() => running.child.kill('SIGKILL'));
  return Object.assign(running, { stop: () => running.child.kill('SIGINT') && running.done });
}

/** A shell in a real terminal. */
function terminal(t, columns, command) {
  const socket = join(folderWith(t), 'tmux');
  const tmux = (...args) => execFileSync('tmux', ['-u', '-S', socket, ...args.map(String)], { encoding: 'utf8' });
  // The folder, and the socket with it, is gone before a later hook could use it.
  const pid = tmux(
    '-f',
    '/dev/null',
    'new',
    '-dP',
    '-F',
    '#{pid}',
    '-x',
    columns,
    '-y',
    30,
    `seq 40; ${command}; sleep 100`,
  );
  t.after(() => process.kill(Number(pid)));
  const text = () => tmux('capture-pane', '-pJ', '-S', '-200');
  return { tmux, text, shows: (pattern) => until(() => pattern.exec(text())) };
}

describe('watching', { concurrency: 4 }, () => {
  test('without a terminal, a plain line comes after ten seconds', async (t) => {
    const server = await wsServer(t, { onMessage: echoAfter(20) });
    const running = startLong(t, '-A 4 -W 1 --rate 20', server.url);
    await until(() => running.stderr.includes('\n'));
    assert.match(
      running.stderr,
      /^0:\d\d sending, 1:\d\d left: 4 open, 4 opened; \d+ sent \(.*\), \d+ answered \(.*\); rtt p50 [\d.]+ m?s, p99 [\d.]+ m?s\n$/,
    );
    await running.stop();
  });

  test('.ndjson has each second while the run goes on, and they add up to the result', async (t) => {
    const server = await jsonRpcServer(t);
    const path = join(folderWith(t), 's.ndjson');
    const running = startLong(t, testFile(t, TWO_STEPS), server.url, '-W 2 -o', [path]);
    await until(() => existsSync(path) && linesOf(path).length > 0);
    const { trial } = await running.stop();
    const seconds = linesOf(path);
    const fields = Object.keys(trial.series[0]);
    assert.deepEqual(
      seconds.map((second) => Object.fromEntries(fields.map((name) => [name, second[name]]))),
      trial.series,
    );
    const causes = {};
    for (const second of seconds) addCounts(causes, second.causes);
    assert.deepEqual(causes, trial.errors);
    const total = (read) => sumOf(seconds, read);
    assert.deepEqual(
      [total(({ steps }) => steps.slow.latency?.count ?? 0), total(({ steps }) => steps.wrong.failed)],
      [server.calls.slow, server.calls.nothing],
    );
    assert.deepEqual(
      [total(({ lost }) => lost), total(({ bytes }) => bytes.sent), total(({ handshake }) => handshake?.count ?? 0)],
      [trial.messages.lost, trial.bytes.sent, 4],
    );

    const given = [];
    await run({ ...TWO_STEPS, url: server.url, messages: 1 }, { onSecond: (second) => given.push(second) });
    assert.deepEqual(Object.keys(given[0]), Object.keys(seconds[0]));
  });

  test(
    'a real Prometheus scrapes a run, and no counter passes the result',
    needs('prometheus', 'promtool'),
    async (t) => {
      const server = await jsonRpcServer(t);
      const [port, ownPort] = [await getPort({ host: '127.0.0.1' }), await getPort({ host: '127.0.0.1' })];
      const job = { job_name: 'load', scrape_interval: '500ms', static_configs: [{ targets: [`127.0.0.1:${port}`] }] };
      const cwd = folderWith(t, { 'prometheus.yml': JSON.stringify({ scrape_configs: [job] }) });
      const flags = [
        '--config.file=prometheus.yml',
        '--storage.tsdb.path=data',
        `--web.listen-address=127.0.0.1:${ownPort}`,
      ];
      const prometheus = spawn('prometheus', flags, { cwd, stdio: 'ignore', timeout: 100_000 });
      const ask = (query) =>
        fetch(`http://127.0.0.1:${ownPort}/api/v1/query?${new URLSearchParams({ query })}`)
          .then((response) => response.json())
          .then(({ data }) => Number(data.result[0].value[1]))
          .catch(() => Number.NaN);
      try {
        const running = startLong(t, testFile(t, TWO_STEPS), server.url, `--prometheus ${port}`);
        await until(async () => (await ask(`wsbattle_connections_open{target="${server.url}"}`)) === 4, 60_000);
        const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
        const lint = spawnSync('promtool', ['check', 'metrics'], { input: text, encoding: 'utf8' });
        assert.deepEqual([lint.status, lint.stderr], [0, '']);
        const { trial } = await running.stop();
        const totals = {
          connections_opened_total: trial.connections.opened,
          messages_sent_total: trial.messages.sent,
          messages_answered_total: trial.messages.answered,
          messages_lost_total: trial.messages.lost,
          sent_bytes_total: trial.bytes.sent,
          received_bytes_total: trial.bytes.received,
          rtt_seconds_count: trial.rtt.count,
          'errors_total{cause="error-reply"}': trial.errors['error-reply'],
          'steps_total{step="slow"}': trial.steps.slow.count,
          'steps_failed_total{step="wrong"}': trial.steps.wrong.failed,
          'step_duration_seconds_count{step="slow"}': trial.steps.slow.latency.count,
        };
        for (const [name, total] of Object.entries(totals)) {
          const most = await ask(`max_over_time(wsbattle_${name}[5m])`);
          assert.ok(most > 0 && most <= total, `${name} reached ${most}, of ${total}`);
        }
        // The server holds each reply for 40 ms.
        assert.equal(await ask('max_over_time(wsbattle_rtt_seconds_bucket{le="0.025"}[5m])'), 0);
        assert.ok((await ask('max_over_time(wsbattle_rtt_seconds_bucket{le="2.5"}[5m])')) > 0);
      } finally {
        prometheus.kill('SIGKILL');
        await once(prometheus, 'close');
      }
    },
  );

  test('the live view follows a resize, and leaves nothing behind on Ctrl-C', needs('tmux'), async (t) => {
    const onMessage = (socket, ...rest) => (socket.isDoomed ? socket.close(1011) : echoAfter(20)(socket, ...rest));
    const onConnection = (socket) => Object.assign(socket, { isDoomed: server.connections === 1 });
    const server = await wsServer(t, { onMessage, onConnection });
    const command = quote([process.execPath, BIN, server.url, ...'-A 5 -W 1 --rate 20 --duration 100s'.split(' ')]);
    const { tmux, text, shows } = terminal(t, 200, `trap : INT; ${command}`);
    await shows(
      /sending, 1:\d\d left *\nConnections +4 open.*\n.*\nErrors +1 closed-1011 *\nrtt p50 +[\d.]+ m?s +[▁-█·]+ +top/,
    );
    tmux('resize-window', '-x', 40);
    await shows(/^rtt p99 +[\d.]+ m?s *$/m);
    tmux('resize-window', '-x', 80);
    await shows(/^rtt p99 .* top /m);
    assert.equal(text().match(/^Connections/gm).length, 1);
    tmux('send-keys', 'C-c');
    await shows(/Incomplete/);
    assert.match(text(), /^40 *\nStopping\. .*\nws:/m);
  });

  test('a paused terminal does not hold the run up', needs('tmux'), async (t) => {
    const server = await wsServer(t);
    const command = quote([process.execPath, BIN, server.url, ...'-A 2 -W 1 --rate 10 --duration 4s'.split(' ')]);
    const { tmux, shows } = terminal(t, 80, command);
    await shows(/Connections/);
    tmux('send-keys', 'C-s');
    await until(() => server.connections === 2 && server.open === 0);
    tmux('send-keys', 'C-q');
    await shows(/Results/);
  });

  test('a battle shows its scorecard before it is over', needs('tmux', 'nginx'), async (t) => {
    const flags = 'battle quick --proxies nginx,http-proxy -A 20 --repeat 50'.split(' ');
    const { tmux, shows } = terminal(t, 80, `trap : INT; ${quote([process.execPath, BIN, ...flags])}`);
    await shows(/Scorecard so far *\n(.*\n)?Figure +nginx +http-proxy.*\[\d+\/\d+, \d+:\d\d left\]/s);
    tmux('send-keys', 'C-c');
    await shows(/Incomplete/);
  });

  test('readers that never read hold nothing up', needsLinux('mkfifo'), async (t) => {
    const server = await wsServer(t);
    const pipe = join(folderWith(t), 'pipe.ndjson');
    execFileSync('mkfifo', [pipe]);
    const running = start('-A 2 --rate 10 --duration 2s --prometheus 0 --json -o', [pipe], server.url);
    const [, port] = await until(() => /http:\/\/127\.0\.0\.1:(\d+)\/metrics/.exec(running.stderr));
    const scraper = net.connect(Number(port), '127.0.0.1').on('error', () => {});
    t.after(() => scraper.destroy());
    scraper.write('GET /metrics HTTP/1.1\r\n');
    const { code, trial } = await running.done;
    assert.ok(HELD_OR_LATE.includes(code));
    assert.equal(trial.messages.answered, 20);
  });

  test("bad outputs are refused before any load, and a refused run keeps the last run's file", async (t) => {
    const server = await wsServer(t);
    const cwd = folderWith(t, { 'kept.ndjson': 'old' });
    await refused(/must read PORT or HOST:PORT/, '--prometheus 70000', server.url);
    await refused(/cannot write no\/s\.ndjson: no such file/, '-o no/s.ndjson', server.url, { cwd });
    await refused(/--timeout/, '-o kept.ndjson --timeout soon', server.url, { cwd });
    const { code, stderr } = await wsbattle(`--prometheus ${server.port}`, server.url);
    assert.deepEqual([code, server.connections, readFileSync(join(cwd, 'kept.ndjson'), 'utf8')], [3, 0, 'old']);
    assert.match(stderr, /the port is in use/);
  });
});
