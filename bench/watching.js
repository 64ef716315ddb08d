import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { quote } from 'shell-quote';
import { metricNamed } from '../src/results/metrics.js';
import { ECHO, here, median, onClientCpu, ROUNDS, rounded, startServer, WSBATTLE } from './tools.js';

const DURATION_MS = 10_000;
/** The first second is passed on after three, and its code has then run once. */
const STEADY_FROM_MS = 4500;
const SCRAPE_MS = 1000;

/** One closed loop, with the worker and the command's own process on one CPU. */
async function carry(url, isWatched, folder) {
  const [resultFile, secondsFile, cpuFile] = ['result.json', 'seconds.ndjson', 'cpu'].map((name) => join(folder, name));
  const port = await getPort({ host: '127.0.0.1' });
  const [node, bin] = WSBATTLE;
  const command = [node, '--import', here('own-cpu.js'), bin, url, '-W', 1, '-A', 100, '-B', 64];
  command.push('--duration', `${DURATION_MS}ms`, '-o', resultFile);
  if (isWatched) command.push('-o', secondsFile, '--prometheus', port);
  // `script` gives it a terminal, and so the live view.
  const typed = isWatched ? ['script', '-qec', quote(command.map(String)), '/dev/null'] : command;
  const [program, ...args] = onClientCpu(typed).map(String);
  const span = { OWN_CPU_FROM_MS: STEADY_FROM_MS, OWN_CPU_SPAN_MS: DURATION_MS - STEADY_FROM_MS };
  const child = spawn(program, args, { env: { ...process.env, TERM: 'xterm', OWN_CPU_FILE: cpuFile, ...span } });
  const seen = { screen: '', metrics: '' };
  child.stdout.on('data', (text) => {
    seen.screen += text;
  });
  async function scrape() {
    seen.metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  }
  const scraper = isWatched ? setInterval(() => scrape().catch(() => {}), SCRAPE_MS) : undefined;
  const [code] = await once(child, 'close');
  clearInterval(scraper);
  assert.equal(code, 0, seen.screen.slice(-2000));
  if (isWatched) {
    assert.match(seen.screen, /rtt p99/);
    assert.match(seen.metrics, /^wsbattle_rtt_seconds_count/m);
    assert.match(readFileSync(secondsFile, 'utf8'), /"second":9/);
  }
  const [trial] = JSON.parse(readFileSync(resultFile, 'utf8')).trials;
  return { perSecond: metricNamed('messages.rate').read(trial), ownShare: Number(readFileSync(cpuFile, 'utf8')) };
}

/**
 * The live view, .ndjson and Prometheus with a scrape each second, against none of them. Outputs run in the command's
 * own process, so its share of the CPU is what they can take from a worker, and is far steadier than the rate.
 */
export async function watching() {
  const runs = { none: [], all: [] };
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  const server = await startServer(ECHO);
  try {
    for (let round = 0; round < ROUNDS; round++)
      for (const outputs of round % 2 === 0 ? ['none', 'all'] : ['all', 'none'])
        runs[outputs].push(await carry(server.url, outputs === 'all', folder));
  } finally {
    await server.stop();
    rmSync(folder, { recursive: true });
  }
  return Object.entries(runs).map(([outputs, own]) => {
    const ratios = own.map(({ perSecond }, round) => perSecond / runs.none[round].perSecond);
    return {
      outputs,
      'messages/s': rounded(median(own.map(({ perSecond }) => perSecond))),
      'of none': rounded(median(ratios)),
      'lowest round': rounded(Math.min(...ratios)),
      'highest round': rounded(Math.max(...ratios)),
      'own process, % of a core': rounded(100 * median(own.map(({ ownShare }) => ownShare))),
    };
  });
}
