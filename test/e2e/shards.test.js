import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import hdr from 'hdr-histogram-js';
import { sumOf } from '../../src/base/numbers.js';
import { echoBack, wsServer } from '../support/servers.js';
import { FAILED_OR_LATE, findingCodes, folderWith, HELD_OR_LATE, measured, refused } from '../support/wsbattle.js';

test('four shards are exactly one run', async (t) => {
  const server = await wsServer(t, {
    onConnection: (socket, { url }) => Object.assign(socket, { delayMs: 30 * (url.slice(1) % 4) }),
    onMessage: (socket, data, binary) => setTimeout(() => echoBack(socket, data, binary), socket.delayMs),
  });
  const startAt = new Date(Date.now() + 4000).toISOString();
  const flags = `-A 23 -W 2 --rate 101 --duration 2s --start-at ${startAt} --threshold rtt.p99<1h ${server.url}/{{id}}`;
  const runs = await Promise.all([0, 1, 2, 3].map((index) => measured(HELD_OR_LATE, `--shard ${index}/4`, flags)));
  const cwd = folderWith(t, {
    ...Object.fromEntries(runs.map(({ stdout }, index) => [index, stdout])),
    log: runs.map(({ stdout }, index) => `[pod/load-${index}] a remark\n[pod/load-${index}] ${stdout}`).join(''),
  });
  const changed = (name, change) => {
    const result = structuredClone(runs[3].result);
    change(result, result.trials[0]);
    writeFileSync(join(cwd, name), JSON.stringify(result));
    return name;
  };

  await t.test("merged, they have the server's counts and the percentiles of the pooled samples", async () => {
    const { trial } = await measured(HELD_OR_LATE, 'merge 2 0 3 1', { cwd });
    assert.deepEqual(
      server.requests.map(({ url }) => Number(url.slice(1))).sort((a, b) => a - b),
      [...Array(23).keys()],
    );
    assert.deepEqual(
      [
        trial.connections.opened,
        trial.connections.peak,
        trial.messages.sent,
        sumOf(trial.series, ({ sent }) => sent),
        server.messages,
      ],
      [23, 23, 202, 202, 202],
    );
    const pooled = hdr.build();
    for (const run of runs) pooled.add(hdr.decodeFromCompressedBase64(run.trial.rtt.hdr));
    assert.deepEqual([trial.rtt.p50Ms, trial.rtt.count], [pooled.getValueAtPercentile(50) / 1000, 202]);
    assert.ok(Date.parse(trial.startedAt) >= Date.parse(startAt));
    assert.deepEqual((await measured(HELD_OR_LATE, 'merge log', { cwd })).trial, trial);
  });

  await t.test('thresholds apply to the whole', () =>
    measured(FAILED_OR_LATE, 'merge log --threshold rtt.max<60ms', { cwd }),
  );

  await t.test('missing, repeated, foreign and disjoint shards are refused', async () => {
    await refused(/shard 3 of 4 is missing/, 'merge 0 1 2', { cwd });
    await refused(/shard 2 is given more than once/, 'merge 0 1 2 2 3', { cwd });
    await refused(
      /another run: it differs in workload/,
      'merge 0 1 2',
      changed('a', ({ plan }) => plan.points[0].workload.rate++),
      { cwd },
    );
    await refused(
      /another run: it differs in start time/,
      'merge 0 1 2',
      changed('b', ({ plan }) => (plan.shard.startAt = null)),
      { cwd },
    );
    await refused(
      /do not overlap/,
      'merge 0 1 2',
      changed('c', (_, trial) => (trial.window.startMs += 60_000)),
      { cwd },
    );
  });

  await t.test('a late or saturated shard is a finding on the whole', async () => {
    const troubled = changed('d', (_, trial) => {
      trial.window.startMs += 1500;
      trial.findings.push({ code: 'generator-saturated', message: 'evidence' });
    });
    const { trial } = await measured(HELD_OR_LATE, 'merge 0 1 2', troubled, { cwd });
    assert.ok(findingCodes(trial).includes('shard-late'));
    assert.ok(trial.findings.some(({ message }) => message === 'Shard 3: evidence'));
  });
});

test('a shard must exist, and a start time must have a zone', async () => {
  await refused(/I from 0/, '--shard 4/4 ws://127.0.0.1:9');
  await refused(/at least the 4 shards/, '--shard 0/4 -C 2 ws://127.0.0.1:9');
  await refused(/with its zone/, '--start-at 2030-01-01T00:00:00 ws://127.0.0.1:9');
});

test("a shard sends its own rows of --data, and blanks the others' too", async (t) => {
  const server = await wsServer(t, { onMessage: (socket) => socket.close(1008, 'alder is not birch') });
  const cwd = folderWith(t, { 'trees.csv': 'tree\nalder\nbirch\ncedar\nelm\n' });
  const { trial } = await measured(1, `-A 4 -W 2 --shard 1/2 --data trees.csv ${server.url}/{{tree}}`, { cwd });
  assert.deepEqual(server.requests.map(({ url }) => url).sort(), ['/birch', '/elm']);
  assert.match(trial.errorDetails['closed-1008'], /: \* is not \*$/);
});
