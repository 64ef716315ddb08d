import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Sampler } from '../src/host/sampler.js';
import { here, median, onClientCpu, ROUNDS, rounded, startServer, timed, WSBATTLE } from './tools.js';

const SERVER = [process.execPath, here('socket-io-server.js')];
const MESSAGE = ['--protocol', 'socket.io', '--message', '["ask",{"text":"hello from {{id}}","pass":"{{seq}}"}]'];
const USER_COUNT = 100;
const REQUEST_COUNTS = [200, 1200];
const HELD_COUNTS = [2000, 12_000];

const CLIENTS = {
  wsbattle: (url, count) => [...WSBATTLE, url, ...MESSAGE, '-W', 1, '-A', USER_COUNT, '-M', count],
  'socket.io-client': (url, count) => [process.execPath, here('socket-io-client.js'), url, USER_COUNT, count],
};

/** CPU for a Socket.IO request. It is the difference of a long run and a short one, which leaves start-up out. */
export async function applications() {
  const costsUs = Object.fromEntries(Object.keys(CLIENTS).map((name) => [name, []]));
  const [few, many] = REQUEST_COUNTS;
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, command] of Object.entries(CLIENTS)) {
      const server = await startServer(SERVER);
      let served;
      try {
        const [short, long] = REQUEST_COUNTS.map((count) => timed(onClientCpu(command(server.url, count))).cpuMs);
        costsUs[name].push((1000 * (long - short)) / (USER_COUNT * (many - few)));
      } finally {
        served = await server.stop();
      }
      assert.equal(served.messages, USER_COUNT * (few + many));
    }
  const stockUs = costsUs['socket.io-client'];
  return Object.entries(costsUs).map(([client, ownUs]) => ({
    client,
    'µs a request': rounded(median(ownUs)),
    'of socket.io-client': rounded(median(ownUs.map((costUs, round) => costUs / stockUs[round]))),
  }));
}

/** Memory for a Socket.IO user that has made a request and is held: the difference of two peaks. */
export async function heldUsers() {
  const server = await startServer(SERVER);
  const peaksBytes = [];
  try {
    for (const count of HELD_COUNTS) {
      const [program, ...args] = onClientCpu([
        ...WSBATTLE,
        server.url,
        ...MESSAGE,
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
