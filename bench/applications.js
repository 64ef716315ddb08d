import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../src/host/programs.js';
import { Sampler } from '../src/host/sampler.js';
import { ECHO, here, inBatches, median, onClientCpu, ROUNDS, rounded, startServer, timed, WSBATTLE } from './tools.js';

const USER_COUNT = 100;
const REQUEST_COUNTS = [200, 1200];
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

const k6 = findProgram(process.env.K6 ?? 'k6');
const artillery = findProgram(process.env.ARTILLERY ?? 'artillery');
const own = (name) => here(`applications/${name}`);
const serverOf = (protocol) => [process.execPath, own(`${protocol.replace('.', '-')}-server.js`)];
const K6_FLAGS = ['--quiet', '--no-usage-report', '--address=127.0.0.1:0'];
const inK6 = (script, job) => [k6, 'run', ...K6_FLAGS, '-e', `JOB=${JSON.stringify(job)}`, own(script)];

/** The command of each client that is installed, for a URL and a number of requests from each user. */
function requesters(protocol) {
  const ofFile = (file) => (url, count) => [...WSBATTLE, 'run', own(file), url, '-W', 1, '-A', USER_COUNT, '-M', count];
  const isSocketIo = protocol === 'socket.io';
  return {
    steps: ofFile(`${protocol}-steps.yaml`),
    module: ofFile(`${protocol}-module.yaml`),
    ...(isSocketIo && {
      'socket.io-client': (url, count) => [process.execPath, own('socket-io-client.js'), url, USER_COUNT, count],
    }),
    ...(isSocketIo && {
      'a bare socket': (url, count) => [process.execPath, own('socket-io-bare.js'), url, USER_COUNT, count],
    }),
    ...(k6 && { k6: (url, count) => inK6('k6-requests.js', { url, protocol, userCount: USER_COUNT, count }) }),
    ...(isSocketIo &&
      artillery && {
        Artillery: (url, count) => [
          ...['env', 'ARTILLERY_DISABLE_TELEMETRY=true', `USER_COUNT=${USER_COUNT}`, `COUNT=${count}`],
          ...[artillery, 'run', '--quiet', '--target', url, own('artillery.yaml')],
        ],
      }),
  };
}

/**
 * Each client's CPU for one more of `counts`, in every round. It is the difference of a long run and a short one,
 * which leaves start-up out. The server must have had that many messages from each sender.
 */
async function costsOf(clients, serverCommand, counts, senderCount, place) {
  const costsUs = Object.fromEntries(Object.keys(clients).map((name) => [name, []]));
  const [few, many] = counts;
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, command] of Object.entries(clients)) {
      const server = await startServer(serverCommand, place);
      let served;
      try {
        const [short, long] = counts.map((count) => timed((place ?? onClientCpu)(command(server.url, count))).cpuMs);
        costsUs[name].push((1000 * (long - short)) / (many - few));
      } finally {
        served = await server.stop();
      }
      assert.equal(served.messages, senderCount * (few + many), name);
    }
  return costsUs;
}

/** How many times as much each peer takes, compared within rounds. */
const ratiosTo = (ownUs, peers) =>
  Object.fromEntries(
    Object.entries(peers).map(([peer, peerUs]) => [
      `× ${peer}`,
      rounded(median(peerUs.map((costUs, round) => costUs / ownUs[round]))),
    ]),
  );

/**
 * CPU for a request and its reply, on a real server of each protocol. A client that is quicker than the server sleeps
 * before each reply, and is charged for waking up.
 */
export const applications = () => requests();

/** The same where a client always finds replies waiting, as it does when its core is full. */
export const applicationsBusy = () => requests(inBatches);

async function requests(place) {
  const table = {};
  for (const protocol of ['socket.io', 'json-rpc']) {
    const costsUs = await costsOf(requesters(protocol), serverOf(protocol), REQUEST_COUNTS, USER_COUNT, place);
    const { steps, module, ...peers } = costsUs;
    for (const [form, ownUs] of Object.entries({ steps, module }))
      table[`${protocol}, ${form}`] = {
        'µs a request': rounded(median(ownUs) / USER_COUNT),
        ...ratiosTo(ownUs, peers),
      };
  }
  return table;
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

/** Memory for a Socket.IO user that has made a request and is held: the difference of two peaks. */
export async function heldUsers() {
  const server = await startServer(serverOf('socket.io'));
  const peaksBytes = [];
  try {
    for (const count of HELD_COUNTS) {
      const [program, ...args] = onClientCpu([
        ...WSBATTLE,
        'run',
        own('socket.io-steps.yaml'),
        server.url,
        '-W',
        1,
        '-A',
        count,
        '--hold',
        '3s',
      ]);
      const child = spawn(program, args.map(String), { stdio: 'ignore' });
      const sampler = new Sampler([child.pid]);
      const [[code]] = await Promise.all([once(child, 'exit'), sampler.start()]);
      peaksBytes.push((await sampler.finish()).peakMemoryBytes);
      assert.equal(code, 0);
    }
  } finally {
    await server.stop();
  }
  return [{ 'kB a user': rounded((peaksBytes[1] - peaksBytes[0]) / (HELD_COUNTS[1] - HELD_COUNTS[0]) / 1000) }];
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
