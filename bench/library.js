import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { here, median, ROUNDS, rounded, timed, WSBATTLE, withEcho } from './tools.js';

const inLibrary = (name, ...args) => [process.execPath, here('library-call.js'), name, JSON.stringify(args)];

/** The same job as a command, and as a call from a program that does nothing else. */
function bothWays(name, { scenario, url, ...flags }) {
  const words = [scenario, url, ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)];
  return [[...WSBATTLE, name, ...words.filter(Boolean), '--json'], inLibrary(name, { scenario, url, ...flags })];
}

/** Time from start to exit, and CPU, through the library beside the command line. */
export const library = () =>
  withEcho(async (url) => {
    const folder = mkdtempSync(join(tmpdir(), 'bench-'));
    const [steps, saved] = [join(folder, 'steps.yaml'), join(folder, 'result.json')];
    const battle = { proxies: 'control,http-proxy', amount: 500, repeat: 2 };
    const jobs = {
      'one connection': bothWays('run', { url, amount: 1 }),
      '300,000 echoes': bothWays('run', { url, workers: 1, amount: 300, messages: 1000 }),
      '10,000 connections': bothWays('run', { url, workers: 1, amount: 10_000, concurrent: 50 }),
      'one step': bothWays('run', { scenario: steps, url, amount: 1 }),
      '100,000 steps': bothWays('run', { scenario: steps, url, workers: 1, amount: 200, messages: 500 }),
      'a battle of four trials': bothWays('battle', battle),
      compare: [[...WSBATTLE, 'compare', saved, saved, '--json'], inLibrary('compare', saved, saved)],
    };
    try {
      writeFileSync(steps, 'users: [{ loop: [{ name: ask, request: { id: "{{uuid}}" } }] }]');
      writeFileSync(saved, timed(bothWays('battle', battle)[0]).stdout);
      return Object.fromEntries(
        Object.entries(jobs).map(([name, commands]) => {
          const rounds = Array.from({ length: ROUNDS }, () => commands.map(timed));
          const ratioOf = (key) => rounded(median(rounds.map(([command, call]) => call[key] / command[key])));
          const seconds = rounded(median(rounds.map(([, call]) => call.wallMs)) / 1000);
          return [name, { 's in the library': seconds, '× the command': ratioOf('wallMs'), 'CPU ×': ratioOf('cpuMs') }];
        }),
      );
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
