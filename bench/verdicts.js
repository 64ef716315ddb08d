// How often real battles call a planted difference, and how often one that is not there. BATTLES scales their number.
import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isRigBound } from '../src/analysis/severity.js';
import { sumOf } from '../src/base/numbers.js';
import { battle } from '../src/index.js';
import { commitAll } from '../test/support/git.js';
import { here, median, onClientCpu, rounded, timed, WSBATTLE } from './tools.js';

const BATTLES = Number(process.env.BATTLES ?? 10);
const CPU = 'proxy.cpuPerMessage';
const WARMUP_MS = 200;
const LOAD = { amount: 100, rate: 10_000, warmup: `${WARMUP_MS}ms`, duration: '500ms', repeat: 'auto' };
const TWINS = ['a', 'b'].map((name) => ({ name, use: 'nginx' }));
/** Takes one CPU or the other for up to 300 ms, about a third of the time, and stops by itself. */
const NEIGHBOUR = `(function burst() {
  for (const end = Date.now() + 300 * Math.random(); Date.now() < end; );
  if (process.uptime() < 1800) setTimeout(burst, 600 * Math.random());
})()`;

const verdictOf = ({ verdicts }, metric, target, reference) =>
  verdicts.find((verdict) => verdict.metric === metric && verdict.target === target && verdict.reference === reference);
const hasWinner = ({ verdicts }) => verdicts.some(({ call }) => call === 'better');

/** Runs battles one after another, and counts those that `isIt` picks. */
async function tally(count, keys, isIt, ratioOf) {
  const runs = [];
  while (runs.length < count) {
    const startedAtMs = performance.now();
    const result = await battle(keys);
    const run = { isIt: isIt(result), ratio: ratioOf(result), rounds: result.plan.repeats };
    runs.push({ ...run, seconds: (performance.now() - startedAtMs) / 1000 });
    console.error(
      `  ${runs.length} of ${count}: ${run.isIt ? 'yes' : 'no'}, ${run.ratio.toFixed(3)} in ${run.rounds} rounds`,
    );
  }
  const all = (key) => runs.map((run) => run[key]);
  return {
    battles: `${all('isIt').filter(Boolean).length} of ${count}`,
    'median ratio': Number(median(all('ratio')).toFixed(3)),
    'median rounds': median(all('rounds')),
    'median s': rounded(median(all('seconds'))),
    'longest s': rounded(Math.max(...all('seconds'))),
  };
}

/** Whether a slowed proxy is called worse than its plain twin. Both keep their own record of their CPU. */
async function called(metric, { delayUs = 0, morePercent = 0 }, keys) {
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  const load = { ...LOAD, ...keys };
  const proxy = (name, ...plant) => ({
    name,
    command: [
      ...['node', here('planted-proxy.js'), '{{port}}', '{{backendPort}}'],
      ...[...plant, (load.rate * WARMUP_MS) / 1000, join(folder, name)],
    ],
  });
  const recordedUs = (name) => {
    const costsUs = readFileSync(join(folder, name), 'utf8').trim().split('\n');
    return Math.exp(sumOf(costsUs, Math.log) / costsUs.length);
  };
  const verdict = (result) => verdictOf(result, metric, 'slowed', 'plain');
  try {
    const row = await tally(
      BATTLES,
      { ...load, proxies: [proxy('plain', 0, 0), proxy('slowed', delayUs, morePercent)], metrics: [metric] },
      (result) => verdict(result).call === 'worse',
      (result) => verdict(result).ratio,
    );
    return {
      ...row,
      ...(metric === CPU && { 'own record': Number((recordedUs('slowed') / recordedUs('plain')).toFixed(3)) }),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const planted = async () => ({
  '5% more CPU is worse, in 20 s': await called(CPU, { morePercent: 5 }, { 'time-limit': '20s' }),
  '3% more CPU is worse, in 60 s': await called(CPU, { morePercent: 3 }),
  // The delay is a busy wait, so the rate leaves room for it.
  '100 µs of delay is worse, in 60 s': await called('rtt.p50', { delayUs: 100 }, { rate: 1000 }),
});

const twinsInCpu = (result) => verdictOf(result, CPU, 'a', 'b');
const ratioOfTwins = (result) => twinsInCpu(result).ratio;

export const same = async () => ({
  'the same in CPU': await tally(
    BATTLES,
    { ...LOAD, proxies: TWINS, metrics: [CPU] },
    (result) => twinsInCpu(result).call === 'same',
    ratioOfTwins,
  ),
});

export async function winners() {
  const count = () => tally(2 * BATTLES, { ...LOAD, proxies: TWINS, 'time-limit': '10s' }, hasWinner, ratioOfTwins);
  const quiet = await count();
  const neighbour = spawn(process.execPath, ['-e', NEIGHBOUR], { stdio: 'ignore' });
  return {
    'a winner in any of four metrics': quiet,
    'a winner, beside a busy process': await count().finally(() => neighbour.kill()),
  };
}

/** Whether turns change what is measured. One after another, it takes a hundred rounds to know a ratio to 5%. */
export async function agreement() {
  const others = ['haproxy', 'http-proxy', 'caddy'];
  const keys = { ...LOAD, warmup: '500ms', proxies: ['nginx', ...others], metrics: [CPU] };
  const inTurns = await battle({ ...keys, repeat: 2 * BATTLES });
  const apart = await battle({ ...keys, repeat: 10 * BATTLES, turns: false });
  const describe = ({ ratio, low, high }) => `${rounded(ratio)} (${rounded(low)} to ${rounded(high)})`;
  return Object.fromEntries(
    others.map((name) => {
      const [one, other] = [inTurns, apart].map((result) => verdictOf(result, CPU, name, 'nginx'));
      const row = {
        'in turns': describe(one),
        'one after another': describe(other),
        quotient: rounded(one.ratio / other.ratio),
      };
      return [`CPU per message, ${name} over nginx`, row];
    }),
  );
}

/** The default battle, on all CPUs and on one. */
export function cost() {
  const command = [...WSBATTLE, 'battle', '--json'];
  const describe = ({ stdout, wallMs }) => {
    const { verdicts, trials, plan } = JSON.parse(stdout);
    const apart = verdicts.filter(({ metric, ratio }) => metric.startsWith('proxy.') && ratio >= 1.05);
    return {
      'costs 5% apart that are called': `${apart.filter(({ call }) => call === 'worse').length} of ${apart.length}`,
      'saturated trials': `${trials.filter(isRigBound).length} of ${trials.length}`,
      'rates lowered': plan.points.filter(({ fitted }) => fitted).length,
      s: rounded(wallMs / 1000),
    };
  };
  return { 'all CPUs': describe(timed(command)), 'one CPU': describe(timed(onClientCpu(command))) };
}

/** The CI recipe of the docs, with one config on both sides. */
export async function gate() {
  const folder = mkdtempSync(join(tmpdir(), 'bench-'));
  const config = join(folder, 'nginx.conf');
  writeFileSync(
    config,
    `server { location /ws/ { proxy_pass http://app:3000; proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade; } }`,
  );
  commitAll(folder);
  const passes = await tally(
    2 * BATTLES,
    { scenario: here('../docs/examples/proxy-change.yaml'), config, against: 'HEAD' },
    ({ outcome }) => outcome.exitCode === 0,
    (result) => verdictOf(result, CPU, 'nginx.conf', 'nginx.conf@HEAD').ratio,
  ).finally(() => rmSync(folder, { recursive: true }));
  return { 'passes on equal configs': passes };
}
