import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { processTree } from '../src/host/process-tree.js';
import { Sampler } from '../src/host/sampler.js';
import { artillery, inK6, k6, own, serverOf } from './application-peers.js';
import { inBatches, median, onClientCpu, ROUNDS, ratiosTo, rounded, startServer, timed, WSBATTLE } from './tools.js';

const REAL_SERVERS = { 'socket.io': serverOf('socket.io'), 'json-rpc': serverOf('json-rpc') };
const USER_COUNT = 100;
/** Requests for each user: more than any client gets through in its turns. */
const ENDLESS = 50_000;
const CHECKED_COUNT = 20;
/** A shared machine changes its speed within seconds, so each client runs for less than that at a time. */
const TURN_MS = 200;
const TURN_COUNT = 10;
/** Each client has compiled its code by then. */
const WARMUP_COUNT = 60_000;

/** The command of each client that is installed, for a URL and a number of requests from each user. */
function requesters(protocol) {
  const ofFile = (file) => (url, count) => [
    ...WSBATTLE,
    'run',
    own(file),
    url,
    '-W',
    1,
    '-A',
    USER_COUNT,
    '-M',
    count,
    '--timeout',
    '1m',
  ];
  const isSocketIo = protocol === 'socket.io';
  return {
    steps: ofFile(`${protocol}-steps.yaml`),
    'a module': ofFile(`${protocol}-module.yaml`),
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

/** The clients are killed in mid-run, so each must first show that its requests succeed. */
async function checkClient(command, serverCommand) {
  const server = await startServer(serverCommand);
  try {
    timed(command(server.url, CHECKED_COUNT));
    assert.equal(await server.messageCount(), USER_COUNT * CHECKED_COUNT);
  } finally {
    await server.stop();
  }
}

/** A client and a server of its own. The client runs only during its turns. */
class Pair {
  #pids = [];

  constructor(server, [program, ...args]) {
    this.server = server;
    this.client = spawn(program, args.map(String), { stdio: 'ignore' });
    this.exit = once(this.client, 'exit');
  }

  async #signal(name) {
    assert.equal(this.client.exitCode, null, `${this.client.spawnargs.join(' ')} has ended`);
    if (name === 'SIGSTOP') this.#pids = await processTree([this.client.pid]);
    for (const pid of this.#pids) process.kill(pid, name);
  }

  async takeTurn() {
    await this.#signal('SIGCONT');
    await sleep(TURN_MS);
    await this.#signal('SIGSTOP');
  }

  /** Resolves to a function that gives the client's CPU since then, and the count of requests that its server has had. */
  async measure() {
    const sampler = new Sampler([this.client.pid]);
    const startCount = await this.server.messageCount();
    await sampler.start();
    sampler.cancel();
    return async () => ({
      cpuMs: (await sampler.finish()).cpuMs,
      count: (await this.server.messageCount()) - startCount,
    });
  }

  async stop() {
    for (const pid of await processTree([this.client.pid])) process.kill(pid, 'SIGKILL');
    await Promise.all([this.exit, this.server.stop()]);
  }
}

/**
 * Each client's CPU and requests, in every round of short turns. Two take part, since with more the work that a client
 * does each second would be spread over too few requests.
 */
async function costsOf(commands, serverCommand, place) {
  const pairs = [];
  const takeTurns = async () => {
    for (const pair of pairs) await pair.takeTurn();
  };
  const leastCount = async () => Math.min(...(await Promise.all(pairs.map(({ server }) => server.messageCount()))));
  try {
    const servers = await Promise.all(commands.map(() => startServer(serverCommand, place)));
    pairs.push(
      ...servers.map((server, i) => new Pair(server, (place ?? onClientCpu)(commands[i](server.url, ENDLESS)))),
    );
    while ((await leastCount()) < WARMUP_COUNT) await takeTurns();
    const costs = commands.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      const readings = await Promise.all(pairs.map((pair) => pair.measure()));
      for (let turn = 0; turn < TURN_COUNT; turn++) await takeTurns();
      for (const [i, read] of readings.entries()) costs[i].push(await read());
    }
    return costs;
  } finally {
    await Promise.all(pairs.map((pair) => pair.stop()));
  }
}

const costUsOf = ({ cpuMs, count }) => (1000 * cpuMs) / count;

async function requests(servers, place) {
  const table = {};
  for (const [protocol, serverCommand] of Object.entries(servers)) {
    const { steps, ...peers } = requesters(protocol);
    for (const command of [steps, ...Object.values(peers)]) await checkClient(command, serverCommand);
    const allOwn = [];
    const ratios = {};
    for (const [name, peer] of Object.entries(peers)) {
      const [ours, theirs] = await costsOf([steps, peer], serverCommand, place);
      allOwn.push(...ours);
      Object.assign(ratios, ratiosTo(ours.map(costUsOf), { [name]: theirs.map(costUsOf) }));
    }
    table[protocol] = {
      'µs a request in steps': rounded(median(allOwn.map(costUsOf))),
      'of a core': rounded(median(allOwn.map(({ cpuMs }) => cpuMs / (TURN_COUNT * TURN_MS)))),
      ...ratios,
    };
  }
  return table;
}

/**
 * CPU for a request and its reply, on a real server of each protocol. A client that is quicker than the server sleeps
 * before each reply, and is charged for waking up.
 */
export const applications = () => requests(REAL_SERVERS);

/** The same where a client always finds replies waiting. It shares the server's CPU, and so its caches. */
export const applicationsBusy = () => requests(REAL_SERVERS, inBatches);

/** The same where a client fills a CPU of its own, since a stand-in answers as fast as it asks. */
export const applicationsFull = () => requests({ 'socket.io': serverOf('socket-io-quick') });
