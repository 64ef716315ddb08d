import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inK6, k6, own, serverOf } from './application-peers.js';
import {
  ECHO,
  median,
  onClientCpu,
  ROUNDS,
  ratiosTo,
  rounded,
  sampled,
  startServer,
  timed,
  WSBATTLE,
} from './tools.js';

const USER_COUNT = 100;
const BROADCAST = { userCount: USER_COUNT, intervalMs: 40, bytes: 100 };
/**
 * At the first rate each delivery takes a read of its own. At the second a read often finds several.
 * Even the short runs get a whole rehearsal, so that it drops out of the difference.
 */
const BROADCASTS = {
  '25,000/s': { ...BROADCAST, publisherCount: 10, counts: [100, 350] },
  '125,000/s': { ...BROADCAST, publisherCount: 100, intervalMs: 80, counts: [100, 200] },
};
const ROW_COUNT = 1e6;
const HELD_COUNTS = [2000, 12_000];

/**
 * Each client's CPU for one more of `counts`, in every round. It is the difference of a long run and a short one,
 * which leaves start-up out. The server must have had that many messages from each sender.
 */
async function costsOf(clients, serverCommand, counts, senderCount) {
  const costsUs = Object.fromEntries(Object.keys(clients).map((name) => [name, []]));
  const [few, many] = counts;
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, command] of Object.entries(clients)) {
      const server = await startServer(serverCommand);
      let served;
      try {
        const [short, long] = counts.map((count) => timed(onClientCpu(command(server.url, count))).cpuMs);
        costsUs[name].push((1000 * (long - short)) / (many - few));
      } finally {
        served = await server.stop();
      }
      assert.equal(served.messages, senderCount * (few + many), name);
    }
  return costsUs;
}

/** CPU for a delivery that is received and timed. Either client exits with an error if one is missing. */
export async function deliveries() {
  const table = {};
  for (const [name, { counts, ...job }] of Object.entries(BROADCASTS)) {
    const { userCount, publisherCount, intervalMs, bytes } = job;
    const flags = ['-A', userCount, '--publishers', publisherCount, '--interval', `${intervalMs}ms`, '-B', bytes];
    const clients = {
      wsbattle: (url, count) => [...WSBATTLE, url, '-W', 1, ...flags, '-M', count],
      ...(k6 && { k6: (url, count) => inK6('k6-deliveries.js', { ...job, url, count }) }),
    };
    const { wsbattle, ...peers } = await costsOf(clients, [...ECHO, '--broadcast'], counts, publisherCount);
    const costUs = median(wsbattle) / (publisherCount * (userCount - 1));
    table[name] = { 'µs a delivery': rounded(costUs), ...ratiosTo(wsbattle, peers) };
  }
  return table;
}

/** Memory is read only every second or two, so a short hold could end before its peak is seen. */
async function peakBytesOf(url, userCount) {
  const test = ['run', own('socket.io-steps.yaml'), url, '-W', 1, '-A', userCount, '--hold', '12s'];
  return (await sampled(test)).peakMemoryBytes;
}

/** Memory for a Socket.IO user that has made a request and is held: the difference of two peaks. */
export async function heldUsers() {
  const server = await startServer(serverOf('socket.io'));
  const [few, many] = HELD_COUNTS;
  const kilobytes = [];
  try {
    for (let round = 0; round < ROUNDS; round++) {
      const [fewBytes, manyBytes] = [await peakBytesOf(server.url, few), await peakBytesOf(server.url, many)];
      kilobytes.push((manyBytes - fewBytes) / (many - few) / 1000);
    }
  } finally {
    await server.stop();
  }
  return [{ 'kB a user': rounded(median(kilobytes)), 'highest round': rounded(Math.max(...kilobytes)) }];
}

/** What it takes a shard to start Node, and to pick its workers' rows out of a million. */
export function dataFile() {
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  const path = join(folder, 'users.csv');
  const rows = Array.from({ length: ROW_COUNT }, (_, i) => `user${i},${randomUUID()},user${i}@example.com\n`);
  try {
    writeFileSync(path, `name,token,email\n${rows.join('')}`);
    return [100, 10].map((shardCount) => {
      const command = onClientCpu([process.execPath, own('plan-shard.js'), path, ROW_COUNT, shardCount]);
      const runs = Array.from({ length: ROUNDS }, () => timed(command));
      return {
        shards: shardCount,
        s: rounded(median(runs.map(({ wallMs }) => wallMs / 1000))),
        MB: rounded(median(runs.map(({ stdout }) => Number(stdout) / 1e6))),
      };
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
