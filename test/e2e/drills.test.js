import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { processState, processTree } from '../../src/host/process-tree.js';
import { chartSections } from '../../src/report/html/charts.js';
import { stepped, testFile } from '../support/applications.js';
import { battleOf, faulty, scenarioFile } from '../support/battles.js';
import { assertFindings } from '../support/findings.js';
import { assertNothingLeft, descendants } from '../support/processes.js';
import { echoBack, echoCommand, wsServer } from '../support/servers.js';
import {
  assertWithin,
  FAILED_OR_LATE,
  findingCodes,
  folderWith,
  HELD_OR_LATE,
  measured,
  metricOf,
  needsLinux,
  refused,
  start,
  until,
  wsbattle,
} from '../support/wsbattle.js';

const USERS = '-A 20 -W 2 --interval 100ms --reconnect 200ms..400ms';
const DRILL = { amount: 40, workers: 2, interval: '100ms', reconnect: '100ms..300ms', duration: '2500ms' };

/** A server that cuts all its connections off so long after the first message, and then refuses so many. */
async function cuttingServer(t, { afterMs = 500, refusals = 0, onMessage = echoBack } = {}) {
  const sockets = new Set();
  let leftCount = 0;
  function cut() {
    leftCount = refusals;
    for (const socket of sockets) socket.terminate();
  }
  const server = await wsServer(t, {
    verifyClient: () => leftCount-- <= 0,
    onConnection: (socket) => sockets.add(socket),
    onMessage(...message) {
      if (server.messages === 1) setTimeout(cut, afterMs);
      onMessage(...message);
    },
  });
  return server;
}

describe('reconnects', { concurrency: 3 }, () => {
  test("drops, refused tries and returns equal the server's counts, and the outage spans every try", async (t) => {
    const server = await cuttingServer(t, { refusals: 30 });
    const { trial, result } = await measured(HELD_OR_LATE, USERS, '--duration 3s', server.url);
    const { dropped, reconnected, stranded, failed, opened } = trial.connections;
    assert.deepEqual(
      { dropped, reconnected, stranded, failed, opened },
      { dropped: 20, reconnected: 20, stranded: 0, failed: 30, opened: server.connections },
    );
    assert.ok(trial.outage.count === 20 && trial.outage.minMs >= 199 && trial.outage.maxMs >= 599);
    assertWithin(server.messages, trial.messages.answered, trial.messages.sent);
    // They send again at their old pace, and make nothing up.
    assertWithin(trial.messages.sent, 100, 20 * 28);
    assert.equal(metricOf(trial, 'errors.rate'), 0);
    assert.match(result.outcome.summary, /every user came back, after 20 drops|Could not/);
  });

  test('a threshold judges the drops, and the summary says when they came', async (t) => {
    const { url } = await cuttingServer(t);
    const { code, stdout } = await wsbattle(USERS, '--duration 1500ms --threshold connections.dropped<20', url);
    assert.ok(FAILED_OR_LATE.includes(code));
    assert.match(stdout, /Disconnected +20, between \d and \d s into the run\nReconnected +20,/);
    assert.match(stdout, /broken +connections.dropped<20/);
  });

  test('users who never come back fail the run, after one more try', async (t) => {
    const { url } = await cuttingServer(t, { refusals: 1e9 });
    const { trial, result } = await measured(FAILED_OR_LATE, USERS, '--duration 1s', url);
    assert.deepEqual([trial.connections.stranded, trial.outage, metricOf(trial, 'errors.rate')], [20, null, 100]);
    assert.match(result.outcome.summary, /20 users that never came back/);
  });

  test('one that is dropped just before the end is waited for', async (t) => {
    const { url } = await cuttingServer(t);
    const { trial } = await measured(HELD_OR_LATE, '-A 4 -W 1 --interval 50ms --reconnect 2s --duration 1500ms', url);
    assert.deepEqual([trial.connections.reconnected, trial.outage.minMs >= 1999], [4, true]);
  });

  test('a server that drops every connection as it opens does not pass', async (t) => {
    const { url } = await wsServer(t, { onConnection: (socket) => socket.close(1008) });
    await measured(FAILED_OR_LATE, '-W 1 --stage 200ms:4 --stage 500ms:4 --interval 50ms --reconnect 50ms', url);
  });

  test('lost messages that no drop explains still fail it', async (t) => {
    const { url } = await cuttingServer(t, {
      afterMs: 1500,
      onMessage: (socket, data, binary, count) => count !== 2 && echoBack(socket, data, binary),
    });
    const { trial } = await measured(FAILED_OR_LATE, USERS, '--duration 2500ms --timeout 700ms', url);
    assert.ok(trial.messages.lost - trial.expected.lost >= 20);
  });

  test('under --rate, what was due while all were away is not sent afterwards', async (t) => {
    const server = await cuttingServer(t);
    const { trial } = await measured(HELD_OR_LATE, '-A 4 -W 1 --rate 200 --reconnect 1s --duration 2500ms', server.url);
    assertWithin(trial.messages.sent, 150, 305);
  });

  test('in a hold, users come back and send nothing again', async (t) => {
    const server = await cuttingServer(t, { afterMs: 1000 });
    const { trial } = await measured(HELD_OR_LATE, '-A 6 -W 2 -M 2 --hold 2s --reconnect 100ms', server.url);
    assert.deepEqual([trial.connections.reconnected, server.connections, server.messages], [6, 12, 12]);
  });

  test('users with steps log in again, and the requests that a drop cut off are no failure', async (t) => {
    let loginCount = 0;
    const server = await cuttingServer(t, {
      afterMs: 1000,
      onMessage(...message) {
        const isLogin = JSON.parse(message[1]).login && ++loginCount;
        setTimeout(echoBack, isLogin ? 300 : 100, ...message);
      },
    });
    const users = [
      {
        name: 'user',
        setup: [{ name: 'login', request: { id: '{{seq}}', login: true } }],
        loop: [{ name: 'read', request: { id: '{{seq}}' } }],
      },
    ];
    const { trial } = await stepped(
      HELD_OR_LATE,
      testFile(t, { amount: 6, duration: '2s', reconnect: '100ms', users }),
      server.url,
    );
    assert.deepEqual([loginCount, trial.steps.login.count, trial.connections.reconnected], [12, 12, 6]);
    assert.ok(trial.steps.read.failed > 0 && trial.outage.minMs >= 399);
  });
});

test('deliveries that a user misses while it is away are counted exactly', async (t) => {
  const sockets = new Set();
  let deliveredCount = 0;
  const server = await wsServer(t, {
    onConnection: (socket) => sockets.add(socket),
    onMessage(from, data) {
      const others = [...sockets].filter((socket) => socket !== from);
      for (const socket of others) socket.send(data, { binary: false });
      deliveredCount += others.length;
      if (server.messages === 5 && sockets.delete(others[0])) others[0].close(1001);
    },
  });
  const flags = '-A 5 -W 2 --publishers 1 --interval 50ms --duration 1500ms --reconnect 400ms --timeout 1s';
  const { deliveries, connections } = (await stepped(HELD_OR_LATE, flags, server.url)).trial;
  assert.deepEqual([connections.reconnected, deliveries.duplicated], [1, 0]);
  assert.deepEqual([deliveries.received, deliveries.missing], [deliveredCount, 4 * server.messages - deliveredCount]);
  assert.ok(deliveries.missing > 0);
});

test('a drop does not excuse deliveries that go missing once all are back, in shards too', async (t) => {
  const sockets = new Set();
  let withheldCount = 0;
  const server = await wsServer(t, {
    onConnection: (socket) => sockets.add(socket),
    onMessage(from, data) {
      const others = [...sockets].filter((socket) => socket !== from);
      // A deploy that breaks the fan-out.
      if (server.connections > 4) withheldCount += others.length;
      else for (const socket of others) socket.send(data, { binary: false });
      if (server.messages === 2 && sockets.delete(others[0])) others[0].close(1001);
    },
  });
  const startAt = new Date(Date.now() + 2500).toISOString();
  const flags = '-A 4 -W 1 --publishers 1 --interval 50ms --duration 3s --reconnect 100ms --timeout 2s';
  const paths = [0, 1].map((index) => join(folderWith(t), `${index}.json`));
  await Promise.all(
    paths.map((path, i) => wsbattle(flags, server.url, `--start-at ${startAt} --shard ${i}/2 -o`, [path])),
  );
  const { result, trial } = await wsbattle('merge --json', paths);
  if (findingCodes(trial).includes('joined-late')) return t.diagnostic('a shard was late, and said so');
  const { missing, cutOff } = trial.deliveries;
  assertWithin(missing - cutOff, withheldCount / 2, withheldCount);
  assert.match(result.outcome.summary, new RegExp(`${missing - cutOff} missing deliveries`));
});

test('users who come back to another topic leave the deliveries in doubt', async (t) => {
  const server = await wsServer(t, {
    onMessage(socket, data, _binary, count) {
      if (count === 1) socket.send(JSON.stringify({ ...JSON.parse(data), room: server.connections }));
      else if (server.connections === 1) socket.close(1001);
    },
  });
  const setup = [{ request: { id: 'join' }, capture: { room: 'room' }, joins: '{{room}}' }];
  const users = [{ setup, interval: '50ms', loop: [{ send: 'x' }] }];
  const file = testFile(t, { amount: 1, duration: '1s', reconnect: '10ms', users });
  const { trial } = await stepped(3, file, server.url);
  assert.match(trial.findings.find(({ code }) => code === 'deliveries-unsound').message, /another topic/);
});

describe('commands', { concurrency: 3 }, () => {
  test('one acts on a running server at its time, and stays out of the result', async (t) => {
    const echo = await echoCommand(t, '-W 1');
    const at = ['--at', `700ms:run:kill -9 ${echo.pid} # hush-hush`];
    const { trial, stdout } = await measured(
      FAILED_OR_LATE,
      '-A 5 -W 1 --interval 50ms --duration 2s --pid',
      echo.pid,
      at,
      echo.url,
    );
    const [{ action, atMs, dropped, recoveryMs }] = trial.events;
    assert.deepEqual([action, dropped, recoveryMs, trial.proxy], ['run', 5, null, null]);
    assertWithin(atMs, 700, 1500);
    assertFindings(trial, {
      has: ['no-reconnect', 'pid-ended'],
      lacks: ['proxy-died', 'event-failed', 'event-unfinished'],
    });
    assert.doesNotMatch(stdout, /hush/);
  });

  test('a drop before the first event was not asked for', async (t) => {
    const { url } = await cuttingServer(t, { afterMs: 200 });
    const { trial } = await measured(FAILED_OR_LATE, USERS, '--duration 3s --at 1500ms:run:true', url);
    assert.deepEqual([trial.connections.reconnected, trial.expected.dropped, trial.events[0].dropped], [20, 0, 0]);
    assertFindings(trial, { lacks: ['no-reconnect', 'pid-ended'] });
  });

  test('a new user who is turned away after one tries again, and has had no outage', async (t) => {
    let refusedCount = 0;
    const server = await wsServer(t, { verifyClient: () => server.connections < 5 || ++refusedCount > 3 });
    const flags = '-W 1 --stage 1s:10 --stage 500ms:10 --interval 100ms --reconnect 100ms --at 0s:run:true';
    const { connections, outage } = (await measured(HELD_OR_LATE, flags, server.url)).trial;
    assert.deepEqual([connections.opened, connections.failed, connections.reconnected, outage], [10, 3, 0, null]);
  });

  test('one that fails ends the run, with its log', async (t) => {
    const { url } = await wsServer(t);
    const { trial } = await measured(3, USERS, '--duration 1m', ['--at', '0s:run:ls /no/where'], url);
    assertFindings(trial, { has: 'event-failed' });
    assert.match(trial.findings[0].message, /The command at 0 \S+ failed: it exited with code \d.*\n.*No such file/s);
  });

  test(
    'one that outlasts the load voids the run and is stopped, and what one leaves in the background stays',
    needsLinux(),
    async (t) => {
      const { url } = await wsServer(t);
      const cwd = folderWith(t);
      const at = ['--at', '0s:run:sleep 20 & echo $! > left', '--at', '0s:run:echo $$ > hung; exec sleep 20'];
      const { trial } = await measured(3, '-A 1 --interval 50ms --duration 500ms --timeout 1s', at, url, {
        cwd,
      });
      const [left, hung] = ['left', 'hung'].map((name) => Number(readFileSync(join(cwd, name))));
      assert.deepEqual([processState(left), processState(hung)], ['S', undefined]);
      process.kill(left);
      assertFindings(trial, { has: 'event-unfinished' });
    },
  );

  test('events that cannot be done are refused', async () => {
    await refused(/for a running server, use run:COMMAND/, '--duration 2s --at 1s:reload ws://127.0.0.1:1');
    await refused(/cannot go with shards/, '--duration 2s --at 1s:run:true --shard 0/2 ws://127.0.0.1:1');
    await refused(/control is the backend alone/, 'battle --proxies control --duration 2s --at 1s:reload');
    await refused(/traefik has no reload/, 'battle --proxies traefik --duration 2s --at 1s:reload');
    await refused(/kills 2 backends/, 'battle --duration 2s --at 0s:kill-backend --at 1s:kill-backend');
  });
});

describe('proxies', { concurrency: 2 }, () => {
  for (const use of ['nginx', 'haproxy']) {
    test(
      `${use}: a reload drops what the backends saw dropped, with a time limit and without`,
      needsLinux(use),
      async (t) => {
        const proxies = [use, { name: 'limited', use, vars: { shutdownAfter: '500ms' } }];
        const { result } = await battleOf(t, HELD_OR_LATE, { ...DRILL, proxies, backends: 2, at: '200ms:reload' });
        const figures = result.trials.map(({ events: [event], served, connections }) => [
          event.dropped,
          served.dropped,
          connections.reconnected,
          served.connections,
          event.oldProcesses,
        ]);
        assert.deepEqual(figures, [
          [0, 0, 0, 40, 1],
          [40, 40, 40, 80, 0],
        ]);
        const [patient, limited] = result.trials;
        assert.ok(patient.events[0].oldMemoryBytes > 1e5);
        assertWithin(limited.events[0].recoveryMs, 600, 2300);
        assertWithin(limited.events[0].peakReconnects, 20, 40);
        assertFindings(limited, { lacks: ['reload-unseen', 'proxy-died', 'count-mismatch'] });
        const { marks } = chartSections(result)[0].charts.find(({ title }) => title.startsWith('Open connections'));
        assert.deepEqual(marks, [{ x: patient.events[0].trialMs / 1000, label: 'reload' }]);
      },
    );
  }

  test('a killed backend drops its own users, who move to the other', needsLinux('nginx'), async (t) => {
    const { trial } = await battleOf(t, HELD_OR_LATE, {
      ...DRILL,
      proxies: ['nginx'],
      backends: 2,
      at: '300ms:kill-backend',
    });
    assert.deepEqual([trial.events[0].dropped, trial.served.dropped, trial.served.byBackend], [20, 20, [20, 40]]);
  });

  test('a restart drops all, and the new process is sampled', needsLinux(), async (t) => {
    const { trial } = await battleOf(t, HELD_OR_LATE, {
      ...DRILL,
      duration: '4s',
      proxies: ['http-proxy'],
      at: '300ms:restart',
    });
    assert.deepEqual([trial.events[0].dropped, trial.served.dropped, trial.connections.reconnected], [40, 40, 40]);
    assert.ok(trial.proxy.series.at(-1).memoryBytes > 1e7);
  });

  test('a reload signal that starts no worker is pointed out', needsLinux(), async (t) => {
    const proxies = [{ ...faulty('none'), reload: 'SIGWINCH' }];
    const { trial } = await battleOf(t, HELD_OR_LATE, { ...DRILL, duration: '500ms', proxies, at: '0s:reload' });
    assertFindings(trial, { has: 'reload-unseen' });
    assert.equal(trial.events[0].oldProcesses, null);
  });

  /** A long drill, once nginx has an old worker and a new one. */
  async function midDrill(t) {
    const folder = folderWith(t);
    const output = join(folderWith(t), 'result.json');
    const scenario = scenarioFile(t, { ...DRILL, duration: '1m', proxies: ['nginx'], at: '200ms:reload' });
    const run = start(['battle', scenario, '-o', output], { env: { TMPDIR: folder } });
    t.after(() => run.child.kill('SIGKILL'));
    await until(async () => (await descendants(run.child.pid, /is shutting down/)).length > 0);
    return { run, folder, output, pids: await processTree([run.child.pid]) };
  }

  test('a worker that dies unasked after a reload is still a fault', needsLinux('nginx'), async (t) => {
    const { run, output } = await midDrill(t);
    // A worker that has only just started may still be one of the reload's own.
    await until(async () => {
      for (const pid of await descendants(run.child.pid, /nginx: worker process *$/)) process.kill(pid, 'SIGKILL');
      await new Promise((resolve) => setTimeout(resolve, 1500));
      return existsSync(output);
    });
    assert.equal((await run.done).code, 3);
    assertFindings(JSON.parse(readFileSync(output)).trials[0], { has: 'proxy-died' });
  });

  for (const signal of ['SIGINT', 'SIGKILL']) {
    test(`${signal} in mid-drill leaves nothing, old workers included`, needsLinux('nginx'), async (t) => {
      const { run, pids, folder, output } = await midDrill(t);
      run.child.kill(signal);
      await run.done;
      await assertNothingLeft(pids, folder);
      if (signal === 'SIGINT') assert.equal(JSON.parse(readFileSync(output)).trials[0].events.length, 1);
    });
  }
});
