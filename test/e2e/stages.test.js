import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { diagnose } from '../../src/analysis/findings.js';
import { chartSections } from '../../src/report/html/charts.js';
import { stepped, testFile } from '../support/applications.js';
import { assertFindings } from '../support/findings.js';
import { echoAfter, echoBack, wsServer } from '../support/servers.js';
import {
  assertWithin,
  atBest,
  FAILED_OR_LATE,
  folderWith,
  HELD_OR_LATE,
  measured,
  refused,
  start,
  until,
  wsbattle,
} from '../support/wsbattle.js';

/** A server that answers at once, until more than so many users are open. */
async function turningAt(t, users, delayMs) {
  const server = await wsServer(t, {
    onMessage: (...message) => (server.open > users ? echoAfter(delayMs) : echoBack)(...message),
  });
  return server;
}

async function reportOf(t, result) {
  const path = join(folderWith(t, { 'result.json': JSON.stringify(result) }), 'result.json');
  return (await wsbattle('report', [path])).stdout;
}

describe('stages', { concurrency: 2 }, () => {
  test("the server's own count of open connections follows the stages, up and down", async (t) => {
    const corners = [
      [0, 0],
      [2000, 200],
      [2500, 200],
      [4000, 50],
      [5000, 100],
      [Infinity, 100],
    ];
    function line(atMs) {
      const next = corners.findIndex(([cornerMs]) => cornerMs > Math.max(0, atMs));
      const [[fromMs, from], [toMs, to]] = corners.slice(next - 1);
      return from + ((to - from) * (Math.max(0, atMs) - fromMs)) / (toMs - fromMs);
    }
    const runs = [];
    await atBest(async () => {
      const counts = [];
      const note = () => counts.push([performance.timeOrigin + performance.now(), server.open]);
      const server = await wsServer(t, { onConnection: (socket) => note() && socket.on('close', note) });
      const flags = '-W 2 --interval 200ms --stage 2s:200 --stage 500ms:200 --stage 1500ms:50 --stage 1s:100';
      const { trial } = await measured(HELD_OR_LATE, flags, server.url);
      runs.push({ server, trial });
      // A busy machine can put the count behind the line, and never ahead of it.
      function assertFollows(atMs, open) {
        const recent = [0, 200, 400, 600, 800].map((agoMs) => line(atMs - agoMs));
        assertWithin(open, Math.min(...recent) - 10, Math.max(...recent) + 10, `the count at ${atMs} ms`);
      }
      for (const { startMs, durationMs, open } of trial.stages) assertFollows(startMs + durationMs, open);
      for (const [atEpochMs, open] of counts.slice(0, 400))
        assertFollows(atEpochMs - Date.parse(trial.startedAt), open);
    });
    // No machine excuses a wrong count, so these hold in every try.
    for (const { server, trial } of runs) {
      assert.deepEqual([server.connections, server.messages], [250, trial.messages.sent]);
      assert.equal(
        trial.stages.reduce((sum, { rtt }) => sum + rtt.count, 0),
        server.messages,
      );
    }
  });

  test('the table, the threshold and the chart show the stage at which latency turns', (t) =>
    atBest(async () => {
      const { url } = await turningAt(t, 41, 600);
      const stages = [20, 40, 60, 80].map((users) => `--stage 1s:${users}`).join(' ');
      const flags = `-W 2 --interval 100ms --threshold rtt.p99<550ms ${stages}`;
      const { result, trial } = await measured(FAILED_OR_LATE, flags, url);
      const turned = [false, false, true, true];
      assert.deepEqual(
        trial.stages.map(({ rtt }) => rtt.maxMs > 550),
        turned,
      );
      const report = await reportOf(t, result);
      assert.match(report.replace(/\s+/g, ' '), /it first broke in stage 3, at 40 to 60 users/);
      assert.deepEqual(
        report.match(/^\d +\d+ to \d+ .*/gm).map((row) => row.includes('rtt.p99<550ms')),
        turned,
      );
      const chart = chartSections(result)[0].charts.find(({ title }) => title === 'Latency (p99) by open users');
      assert.deepEqual(
        chart.series[0].points.map(([users, p99Ms]) => users > 41 && p99Ms > 550),
        turned,
      );
    }));

  test('a stage in which the server answers nothing has broken a limit on round trips', async (t) => {
    const held = [];
    const server = await wsServer(t, {
      onMessage: (...message) => (server.open > 2 ? held.push(message) : echoBack(...message)),
    });
    const flags =
      '-W 1 --interval 50ms --timeout 2s --threshold rtt.p99<1s --stage 0s:2 --stage 500ms:2 --stage 0s:4 --stage 400ms:4 --stage 400ms:4';
    const { result } = await measured(FAILED_OR_LATE, flags, server.url);
    assert.match(await reportOf(t, result), /^5 +4 .*no samples.*rtt\.p99<1s/m);
  });

  test('users with steps keep their mix in every stage, and leave in mid-think', async (t) => {
    const roles = [];
    const server = await wsServer(t, {
      onMessage(socket, data, binary) {
        roles.push(JSON.parse(data).role);
        echoBack(socket, data, binary);
      },
    });
    const user = (name, share) => ({
      name,
      share,
      loop: [{ name, request: { id: '{{seq}}', role: name } }, { think: '1m' }],
    });
    const file = testFile(t, {
      stage: ['1s:40', '500ms:0', '1m:0'],
      workers: 2,
      users: [user('reader', 3), user('writer', 1)],
    });
    const { trial } = await stepped(HELD_OR_LATE, file, server.url);
    assert.deepEqual([trial.steps.reader.count, trial.steps.writer.count], [30, 10]);
    assertWithin(roles.slice(0, 20).filter((role) => role === 'writer').length, 3, 7);
    assert.ok(trial.elapsedMs < 30_000, `the users left only with the window, after ${trial.elapsedMs} ms`);
  });

  test('a server whose handshakes fall behind the stages is pointed out', async (t) => {
    const { url } = await wsServer(t, { verifyClient: (_, accept) => setTimeout(accept, 1500, true) });
    const { trial } = await measured(HELD_OR_LATE, '-W 1 -M 0 --stage 1s:20 --stage 3s:20 --stage 0s:21', url);
    assert.equal(trial.connections.opened, 21);
    assertFindings(trial, { has: 'stage-not-reached' });
    assert.match(trial.findings.at(-1).message, /Stage 1 ended with 0 of its 20 users/);
    assertFindings(diagnose({ ...trial, stages: trial.stages.slice(1), findings: [] }, {}), {
      lacks: 'stage-not-reached',
    });
  });

  test('one that keeps them waiting through a stage fails the run', async (t) => {
    const { url } = await wsServer(t, { verifyClient: (_, accept) => setTimeout(accept, 2000, true) });
    const { result } = await measured(FAILED_OR_LATE, '-W 1 -M 0 --stage 0s:20 --stage 1200ms:20', url);
    assert.match(result.outcome.summary, /a stage whose users did not get in/);
  });

  test("replies that come after the end are in no stage's rate, and a jump down takes nobody early", async (t) => {
    const { url } = await wsServer(t, { onMessage: (...message) => setTimeout(echoBack, 3000, ...message) });
    const path = join(folderWith(t), 'result.json');
    const stages = '--stage 0s:40 --stage 1s:40 --stage 0s:5 --stage 500ms:5';
    const { trial } = await measured(HELD_OR_LATE, '-W 2 --interval 200ms', stages, url, '-o', [path]);
    const [, held, , last] = trial.stages;
    assert.deepEqual([held.open, last.lateReplies], [40, trial.messages.answered]);
    assert.match((await wsbattle('report', [path])).stdout, /^4 +5 +\d+ +0\/s /m);
  });

  test('a stage that a signal cuts short has only the time that it ran', async (t) => {
    const server = await wsServer(t);
    const run = start('-W 1 --interval 100ms --stage 1m:600 --json', server.url);
    await until(() => server.connections >= 5);
    run.child.kill('SIGINT');
    const { trial } = await run.done;
    assertWithin(trial.stages[0].durationMs, 400, 30_000);
    assertFindings(trial, { has: 'interrupted', lacks: 'stage-not-reached' });
  });

  test('shards share the stages, and their rows add up', async (t) => {
    const server = await wsServer(t);
    const folder = folderWith(t);
    const flags = `-W 1 --rate 200 --stage 1s:21 --stage 1s:21 --start-at ${new Date(Date.now() + 2500).toISOString()}`;
    const paths = await Promise.all(
      [0, 1].map(async (index) => {
        const { stdout } = await measured(HELD_OR_LATE, flags, `--shard ${index}/2`, server.url);
        writeFileSync(join(folder, `${index}.json`), stdout);
        return join(folder, `${index}.json`);
      }),
    );
    const { stages } = (await measured(HELD_OR_LATE, 'merge', paths)).trial;
    assert.deepEqual([stages[1].users, stages[1].open, server.connections], [21, 21, 21]);
    assert.equal(stages[0].rtt.count + stages[1].rtt.count, server.messages);
    assertWithin(server.messages, 300, 400);
  });

  test('--find-capacity users finds the number at which latency turns', async (t) => {
    const { url } = await turningAt(t, 5, 300);
    const flags =
      '-A 4 -W 1 --interval 50ms --duration 200ms --warmup 0 --threshold rtt.p50<250ms --find-capacity users';
    const { capacity } = (await measured(HELD_OR_LATE, flags, url)).trial;
    assert.deepEqual([capacity.users, capacity.rate, capacity.atLeast], [5, null, false]);
    await refused(/sheds users/, '--find-capacity --reconnect 1s', url);
    await refused(/both vary the load/, '--find-capacity --stage 1s:1', url);
  });

  test('a search that runs out of --data rows gives a lower bound', async (t) => {
    const { url } = await wsServer(t);
    const data = join(folderWith(t, { 'users.csv': 'name\na\nb\nc\n' }), 'users.csv');
    const flags =
      '-A 2 -W 1 --interval 50ms --duration 100ms --warmup 0 --threshold rtt.p50<1m --find-capacity users --data';
    const { capacity } = (await measured(HELD_OR_LATE, flags, [data], `${url}/{{name}}`)).trial;
    assert.deepEqual([capacity.users, capacity.atLeast], [3, true]);
  });
});
