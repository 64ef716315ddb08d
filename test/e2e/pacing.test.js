import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumOf } from '../../src/base/numbers.js';
import { descendants } from '../support/processes.js';
import { echoBack, echoCommand, wsServer } from '../support/servers.js';
import {
  FAILED_OR_LATE,
  findingCodes,
  folderWith,
  HELD_OR_LATE,
  measured,
  needsLinux,
  start,
  until,
  wsbattle,
} from '../support/wsbattle.js';

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

for (const pace of ['-M 10', '-M 40 --pipeline 4', '--rate 40 --duration 1s']) {
  test(`the median is within 1 ms + 2% of the server's own delay, with ${pace}`, async (t) => {
    const delaysMs = [];
    const onMessage = (socket, data, binary) => {
      const arrivedAtMs = performance.now();
      setTimeout(() => delaysMs.push(performance.now() - arrivedAtMs) && echoBack(socket, data, binary), 100);
    };
    const { url } = await wsServer(t, { onMessage });
    // A busy machine can only add to a round trip, so the best of a few tries shows the tool's own error.
    let errorMs = Number.POSITIVE_INFINITY;
    for (let attempt = 0; attempt < 12 && errorMs > 3; attempt++) {
      const { trial } = await measured(HELD_OR_LATE, '-A 2', pace, url);
      errorMs = Math.abs(trial.rtt.p50Ms - median(delaysMs.splice(0)));
    }
    assert.ok(errorMs <= 3, `it is off by ${errorMs} ms`);
  });
}

test(
  'a server that is frozen for 1 s of 5 puts p99 above 900 ms, and the generator is not blamed',
  needsLinux(),
  async (t) => {
    const echo = await echoCommand(t, '-W 1');
    const [server] = await descendants(echo.pid, /worker/);
    const fileCount = () => readdirSync(`/proc/${server}/fd`).length;
    const idleCount = fileCount();
    const run = start('-A 10 -W 1 --rate 500 --duration 5s --json', echo.url);
    await until(() => fileCount() >= idleCount + 10);
    await sleep(1000);
    process.kill(server, 'SIGSTOP');
    await sleep(1000);
    process.kill(server, 'SIGCONT');
    const { trial } = await run.done;
    assert.ok(trial.rtt.p99Ms > 900 && trial.plannedToReply.p99Ms > 900, `p99 is ${trial.rtt.p99Ms} ms`);
    assert.ok(trial.plannedToSent.p99Ms < 500);
    assert.ok(!findingCodes(trial).includes('generator-saturated'));
  },
);

for (const [rate, seconds, workers] of [
  [0.5, 3, 3],
  [7, 1, 5],
  [1000, 1, 3],
  [50_000, 1, 2],
]) {
  test(`--rate ${rate} on ${workers} workers is the server's own count`, async (t) => {
    const echo = await echoCommand(t, '-W 1');
    const { trial } = await measured(
      HELD_OR_LATE,
      `-A 11 -B 16 -W ${workers} --rate ${rate} --duration ${seconds}s`,
      echo.url,
    );
    const { messages } = await echo.stop();
    assert.equal(trial.messages.sent, messages);
    if (!findingCodes(trial).includes('schedule-missed')) assert.equal(messages, Math.ceil(rate * seconds));
  });
}

test('--interval spreads the connections over the interval, and never waits for a reply', async (t) => {
  const arrivalsMs = [];
  const onMessage = (socket, data, binary) =>
    arrivalsMs.push(performance.now()) && setTimeout(() => echoBack(socket, data, binary), 2000);
  const { trial } = await measured(
    HELD_OR_LATE,
    '-A 10 -W 3 -M 2 --interval 500ms',
    (await wsServer(t, { onMessage })).url,
  );
  const gapMs = median(arrivalsMs.slice(1).map((atMs, i) => atMs - arrivalsMs[i]));
  assert.ok(gapMs > 25 && gapMs < 75, `the usual gap is ${gapMs} ms`);
  assert.ok(arrivalsMs[19] - arrivalsMs[0] < 2000);
  assert.equal(trial.plannedToSent.count, 20);
});

test('warm-up messages are counted and not timed, and the series adds up to the totals', async (t) => {
  const server = await wsServer(t);
  const { trial } = await measured(HELD_OR_LATE, '-A 5 --rate 100 --warmup 500ms --duration 2s', server.url);
  assert.deepEqual([server.messages, trial.messages.sent, trial.messages.warmup, trial.rtt.count], [250, 250, 50, 200]);
  assert.deepEqual(
    [({ sent }) => sent, ({ opened }) => opened, ({ rtt }) => rtt?.count ?? 0].map((read) => sumOf(trial.series, read)),
    [250, 5, 200],
  );
  assert.equal(trial.series[1].open, 5);
});

test('a closed loop with --duration waits for what is in flight', async (t) => {
  const server = await wsServer(t, {
    onMessage: (socket, data, binary) => setTimeout(() => echoBack(socket, data, binary), 70),
  });
  const { trial } = await measured(0, '-A 3 --pipeline 2 --duration 500ms', server.url);
  assert.deepEqual([trial.messages.answered, trial.messages.lost], [server.messages, 0]);
  assert.ok(trial.window.elapsedMs >= 499);
});

test('--rate holds when connections drop', async (t) => {
  const server = await wsServer(t, {
    onConnection: (socket, { url }) => Number(url.slice(1)) % 2 && socket.close(),
    onMessage: echoBack,
  });
  const { trial } = await measured(FAILED_OR_LATE, '-A 6 -W 1 --rate 100 --duration 1s', `${server.url}/{{id}}`);
  assert.equal(trial.connections.dropped, 3);
  assert.equal(trial.messages.sent, 100);
});

test('--connect-rate never runs ahead, and --max-open is never passed', async (t) => {
  const { trial } = await measured(0, '-A 11 -W 2 --connect-rate 20', (await wsServer(t)).url);
  assert.ok(trial.onlineMs >= 500);
  for (const pace of ['', '--rate 300', '--interval 10ms']) {
    let busy = 0;
    let most = 0;
    const server = await wsServer(t, {
      onConnection: () => (most = Math.max(most, ++busy)),
      onMessage: (socket, data, binary, nth) =>
        setTimeout(() => {
          if (nth === 3) busy--;
          echoBack(socket, data, binary);
        }, 30),
    });
    await measured(HELD_OR_LATE, '-A 20 -W 2 -M 3 --max-open 5', pace, server.url);
    assert.deepEqual([most, server.messages], [5, 60]);
  }
});

test('a generator that cannot keep up says so, and exits 3', async (t) => {
  const cwd = folderWith(t, {
    'heavy.js': "exports.utf8 = () => { for (const end = Date.now() + 3; Date.now() < end; ); return 'x'; };",
  });
  const { code, stdout } = await wsbattle('-A 2 -W 1 --rate 2000 --duration 1s -G heavy.js', (await wsServer(t)).url, {
    cwd,
  });
  assert.equal(code, 3);
  assert.match(stdout, /schedule-missed/);
  assert.match(stdout, /generator-saturated +The generator was a bottleneck/);
});

test('a light load on a slow server raises no alarm', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary) => setTimeout(() => echoBack(socket, data, binary), 200),
  });
  assert.deepEqual((await measured(0, '-A 50 -M 6', url)).trial.findings, []);
});

test('a slow server does not lower the rate that it was given', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary) => setTimeout(() => echoBack(socket, data, binary), 700),
  });
  const { trial } = await measured(HELD_OR_LATE, '-A 2 --rate 100 --duration 1s', url);
  assert.deepEqual([trial.rtt.count, trial.window.elapsedMs], [100, 1000]);
});

test('a rate that the open connections cannot carry is a finding', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary) => setTimeout(() => echoBack(socket, data, binary), 50),
  });
  const { trial } = await measured(HELD_OR_LATE, '-A 30 --max-open 2 --rate 1000', url);
  assert.ok(findingCodes(trial).some((code) => code === 'rate-not-reached' || code === 'schedule-missed'));
});

test('a stall that begins in the warm-up shows in a closed loop', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data, binary, nth) => setTimeout(() => echoBack(socket, data, binary), nth === 1 ? 900 : 10),
  });
  assert.ok((await measured(0, '-A 1 --warmup 500ms --duration 1s', url)).trial.rtt.maxMs > 890);
});

test('no more requests overlap than --pipeline allows', async (t) => {
  for (const pipeline of [1, 4]) {
    let waiting = 0;
    let most = 0;
    const onMessage = (socket, data) => {
      most = Math.max(most, ++waiting);
      setTimeout(() => waiting-- && echoBack(socket, data, false), 10);
    };
    await measured(0, `-A 1 -M 21 --pipeline ${pipeline}`, (await wsServer(t, { onMessage })).url);
    assert.equal(most, pipeline);
  }
});

test('a second in which the server does not read shows in the percentiles', async (t) => {
  const onMessage = (socket, data, binary, nth) => {
    echoBack(socket, data, binary);
    if (nth === 100) socket.pause() ?? setTimeout(() => socket.resume(), 1000);
  };
  const server = await wsServer(t, { onMessage });
  const { trial } = await measured(HELD_OR_LATE, '-A 1 -B 64KiB --rate 200 --duration 2s', server.url);
  assert.ok(trial.rtt.p99Ms > 900, `p99 is ${trial.rtt.p99Ms} ms`);
  assert.equal(server.messages, 400);
});
