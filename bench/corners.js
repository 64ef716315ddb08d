import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pidusage from 'pidusage';
import { maxOf, sumOf } from '../src/base/numbers.js';
import { here, median, rounded, sampled, start, timed, trialOf, WSBATTLE, withEcho } from './tools.js';

const SOAK_USERS = 50_000;
const SOAK_WORKERS = 3;

const bytesOf = ({ memoryBytes }) => memoryBytes;
const coresOf = ({ workers }) => sumOf(workers, ({ cpuMs, elapsedMs }) => cpuMs / elapsedMs);
const memorySeries = async (flags) => (await sampled(flags)).series;

export const memory = () =>
  withEcho(async (url) => {
    const held = async (amount) =>
      maxOf(await memorySeries(['-W', 1, '-A', amount, '-C', 100, '--hold', '1500ms', url]), bytesOf);
    const [few, many] = [await held(1000), await held(19_000)];
    return { 'kB for each held connection, from 1,000 to 19,000': rounded((many - few) / 18_000 / 1000) };
  });

const megabytesByMinute = (series) =>
  Object.fromEntries(
    [1, 3, 5, 7, 9].map((minute) => [
      `MB in minute ${minute + 1}`,
      rounded(median(series.filter(({ atMs }) => Math.floor(atMs / 60_000) === minute).map(bytesOf)) / 1e6),
    ]),
  );

/** Ten minutes long, so it runs only when it is named. */
export const soak = () =>
  withEcho(async (url) =>
    megabytesByMinute(await memorySeries(['-W', 1, '-A', 5000, '--rate', 5000, '--duration', '10m', url])),
  );

/** The same for users with steps who think. What as many workers take with one user each is not the users'. */
export const soakSteps = () =>
  withEcho(async (url) => {
    const test = ['run', here('applications/thinking.yaml'), url, '-W', SOAK_WORKERS];
    const emptyBytes = maxOf(await memorySeries([...test, '-A', SOAK_WORKERS, '--duration', '3s']), bytesOf);
    const table = megabytesByMinute(await memorySeries([...test, '-A', SOAK_USERS, '--duration', '10m']));
    return {
      ...table,
      'kB a user': rounded((1e6 * maxOf(Object.values(table), Number) - emptyBytes) / SOAK_USERS / 1000),
    };
  });

export const pacing = () =>
  withEcho(async (url) => {
    const cpuPerMessage = (amount) => {
      const { workers, rtt } = trialOf(['-W', 1, '-A', amount, '-C', 100, '--warmup', '1s', '--duration', '3s', url]);
      return workers[0].cpuMs / rtt.count;
    };
    // How far it falls behind is the figure.
    const fast = trialOf(['-W', 1, '-A', 100, '--rate', 80_000, '--warmup', '1s', '--duration', '5s', url], {
      mayBeUnmeasured: true,
    });
    const wide = trialOf(['-A', 50_000, '-C', 100, '--interval', '10s', '--duration', '10s', url]);
    return {
      'CPU per message, 15,000 busy connections over 1,500': rounded(cpuPerMessage(15_000) / cpuPerMessage(1500)),
      'planned to sent p99 in ms, at 80,000/s': fast.plannedToSent.p99Ms,
      'cores for that': rounded(coresOf(fast)),
      'cores for 50,000 connections at one message in 10 s': rounded(coresOf(wide)),
    };
  });

export const startup = () =>
  withEcho(async (url) => {
    const commands = [
      [process.execPath, '-e', 0],
      [...WSBATTLE, '--help'],
      [...WSBATTLE, '-A', 1, url],
    ];
    const rounds = Array.from({ length: 11 }, () => commands.map((command) => timed(command).wallMs));
    const [bare, help, one] = commands.map((_, i) => median(rounds.map((round) => round[i])));
    return {
      '--help, × node -e 0': rounded(help / bare),
      'one connection and its report, × node -e 0': rounded(one / bare),
    };
  });

export async function sampling() {
  const child = start([...WSBATTLE, 'battle', '--proxies', 'nginx', '-A', 50_000, '-C', 100, '-M', 0, '--hold', '40s']);
  await sleep(20_000);
  const before = await pidusage(child.pid);
  await sleep(20_000);
  const after = await pidusage(child.pid);
  const [code] = await once(child, 'exit');
  if (code !== 0) throw new Error(`the battle exited with ${code}`);
  return {
    '% of a core for the controlling process, with 50,000 held': rounded(
      (100 * (after.ctime - before.ctime)) / (after.timestamp - before.timestamp),
    ),
  };
}

/** Blows real results up to the sizes in question. */
export const reports = () =>
  withEcho(async (url) => {
    const folder = mkdtempSync(join(tmpdir(), 'bench-'));
    const save = (name, result) => {
      writeFileSync(join(folder, name), JSON.stringify(result));
      return join(folder, name);
    };
    const resultOf = (...args) => JSON.parse(timed([...WSBATTLE, ...args, '--json']).stdout);
    const battle = resultOf('battle', '--proxies', 'control,http-proxy', '-A', 2000, '--repeat', 2);
    const trials = Array.from({ length: 500 }, (_, i) => ({ ...battle.trials[i % 4], repeat: 1 + (i >> 1) }));
    const many = save('many.json', { ...battle, plan: { ...battle.plan, repeats: 250 }, trials });
    const run = resultOf('-A', 1000, '--duration', '2s', url);
    const lasting = (seconds) => [
      {
        ...run.trials[0],
        elapsedMs: seconds * 1000,
        series: Array.from({ length: seconds }, (_, second) => ({ ...run.trials[0].series[1], second })),
      },
    ];
    const hour = save('hour.json', { ...run, trials: lasting(3600) });
    const shards = Array.from({ length: 100 }, (_, index) =>
      save(`${index}.json`, {
        ...run,
        plan: { ...run.plan, shard: { index, count: 100, startAt: null } },
        trials: lasting(60),
      }),
    );
    const everyFormat = ['json', 'md', 'html', 'csv', 'xml', 'hlog'].flatMap((format) => [
      '-o',
      join(folder, `out.${format}`),
    ]);
    const seconds = (...args) => rounded(timed([...WSBATTLE, ...args]).wallMs / 1000);
    const table = {
      's to report 500 trials in every format': seconds('report', many, ...everyFormat),
      's to report an hour in every format': seconds('report', hour, ...everyFormat),
      's to compare 500 trials with 500': seconds('compare', many, many),
      's to merge 100 shards of a minute': seconds('merge', ...shards),
    };
    rmSync(folder, { recursive: true });
    return table;
  });
