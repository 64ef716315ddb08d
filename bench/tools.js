import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { EXIT } from '../src/base/exit-codes.js';
import { assignableCpus } from '../src/host/placement.js';
import { Sampler } from '../src/host/sampler.js';

export const here = (name) => fileURLToPath(new URL(name, import.meta.url));
export const WSBATTLE = [process.execPath, here('../bin/wsbattle.js')];
export const ROUNDS = Number(process.env.ROUNDS ?? 3);
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const rounded = (value) => Number(value.toPrecision(3));

/** How many times as much each peer takes, compared within rounds. */
export const ratiosTo = (ownUs, peers) =>
  Object.fromEntries(
    Object.entries(peers).map(([peer, peerUs]) => [
      `× ${peer}`,
      rounded(median(peerUs.map((costUs, round) => costUs / ownUs[round]))),
    ]),
  );

const [clientCpu, serverCpu] = assignableCpus();
if (serverCpu === undefined) throw new Error('The benchmark needs Linux, taskset and two CPUs.');
export const onClientCpu = (command) => ['taskset', '-c', clientCpu, ...command];

/** A batch process takes the CPU from no other as it wakes, so each side works through all that has come. */
export const inBatches = (command) => ['chrt', '--batch', 0, ...onClientCpu(command)];

export const ECHO = [...WSBATTLE, 'echo', '--port', 0, '--json'];
export const STOCK_ECHO = [process.execPath, here('stock-server.js')];

const onServerCpu = (command) => ['taskset', '-c', serverCpu, ...command];

/** Starts a server, by default on a CPU of its own. `stop` gives its counts, and its CPU once it was listening. */
export async function startServer(command, place = onServerCpu) {
  const [program, ...args] = place(command).map(String);
  const child = spawn(program, args);
  const [url] = /wss?:\S+/.exec(await once(child.stderr, 'data'));
  const sampler = new Sampler([child.pid]);
  await sampler.start();
  sampler.cancel();
  return {
    url,
    /** For the servers in applications/. */
    async messageCount() {
      child.kill('SIGUSR2');
      return Number(await once(child.stderr, 'data'));
    },
    async stop() {
      const { cpuMs } = await sampler.finish();
      child.kill();
      return { ...JSON.parse(await text(child.stdout)), cpuMs };
    },
  };
}

export async function withEcho(measure) {
  const server = await startServer(ECHO);
  return measure(server.url).finally(server.stop);
}

/** Runs a command to its end. The CPU time is the kernel's, of the command and all that it waited for. */
export function timed(command, { mayBeUnmeasured = false } = {}) {
  const startedAtMs = performance.now();
  const script = '"$@" || echo "exit $?" >&2; times >&2';
  // With a socket for its input, bash would run the user's .bashrc on our clock.
  const { stdout, stderr } = spawnSync('bash', ['--norc', '-c', script, 'bench', ...command.map(String)], {
    encoding: 'utf8',
    timeout: 900_000,
    maxBuffer: 1e9,
  });
  const code = Number(/^exit (\d+)$/m.exec(stderr)?.[1] ?? 0);
  if (code !== 0 && !(mayBeUnmeasured && code === EXIT.unmeasured))
    throw new Error(`${command.join(' ')}\n${stdout.slice(-2000)}${stderr}`);
  const [user, system] = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)]
    .slice(-2)
    .map(([, minutes, seconds]) => 60_000 * minutes + 1000 * seconds);
  return { stdout, cpuMs: user + system, wallMs: performance.now() - startedAtMs };
}

export const trialOf = (flags, options) =>
  JSON.parse(timed(onClientCpu([...WSBATTLE, '--json', ...flags]), options).stdout).trials[0];

export const start = ([program, ...args]) => spawn(program, args.map(String), { stdio: ['ignore', 'pipe', 'ignore'] });

/** What a run's processes took, as a whole and over time. */
export async function sampled(flags) {
  const child = start(onClientCpu([...WSBATTLE, ...flags]));
  const report = text(child.stdout);
  const sampler = new Sampler([child.pid]);
  await sampler.start();
  const [code] = await once(child, 'exit');
  const usage = await sampler.finish();
  if (code !== 0) throw new Error(`wsbattle ${flags.join(' ')} exited with ${code}\n${await report}`);
  return usage;
}
