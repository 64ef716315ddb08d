import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { findProgram } from '../src/host/programs.js';
import {
  ECHO,
  here,
  median,
  onClientCpu,
  ROUNDS,
  ratiosTo,
  rounded,
  STOCK_ECHO,
  startServer,
  timed,
  WSBATTLE,
} from './tools.js';

const ECHO_JOB = { amount: 100, concurrent: 100, messages: 2000, buffer: 1024, pipeline: 1 };
const CHURN_JOB = { ...ECHO_JOB, amount: 12_000, messages: 1 };
const JSON_MESSAGE = JSON.stringify({ user: '{{id}}', text: 'x'.repeat(200) });

// `less` shortens the peers' runs where they would take minutes.
const JOBS = {
  echo: { ...ECHO_JOB, forK6: true },
  churn: { ...CHURN_JOB, forK6: true },
  pipelined: { ...ECHO_JOB, messages: 64_000, buffer: 64, pipeline: 64, less: 50, forK6: true },
  large: { ...ECHO_JOB, amount: 20, concurrent: 20, buffer: 65_536, less: 4, forK6: true },
  'wss handshakes': { ...CHURN_JOB, amount: 1500, server: [...ECHO, '--tls'] },
  'wss messages': { ...ECHO_JOB, messages: 1000, server: [...ECHO, '--tls'] },
  '--deflate': {
    ...ECHO_JOB,
    messages: 160,
    deflate: true,
    payload: randomBytes(768).toString('base64url'),
    server: [...STOCK_ECHO, 'deflate'],
  },
  '-G': { ...ECHO_JOB, messages: 1000, generator: here('generator.cjs') },
  templates: { ...ECHO_JOB, messages: 1000, message: JSON_MESSAGE },
  '--expect': { ...ECHO_JOB, messages: 1000, message: JSON_MESSAGE, expect: '"user":"\\d+"' },
};

const k6 = findProgram(process.env.K6 ?? 'k6');
const flagsOf = (job, names) =>
  names.filter((name) => job[name]).map((name) => (job[name] === true ? `--${name}` : `--${name}=${job[name]}`));

const COMMANDS = {
  wsbattle: (job) => [
    ...WSBATTLE,
    ...flagsOf(job, [
      'amount',
      'concurrent',
      'messages',
      'pipeline',
      'deflate',
      'generator',
      'expect',
      job.message ? 'message' : 'buffer',
    ]),
    ...[`--max-open=${job.concurrent}`, '--workers=1', job.url],
    ...(job.url.startsWith('wss:') ? ['--insecure'] : []),
  ],
  ws: (job) => [process.execPath, here('stock-client.js'), JSON.stringify(job)],
  k6: (job) => [
    k6,
    'run',
    '--quiet',
    '--no-usage-report',
    '--address=127.0.0.1:0',
    '-e',
    `JOB=${JSON.stringify(job)}`,
    here('k6-client.js'),
  ],
};

async function run(command, job) {
  const server = await startServer(job.server ?? ECHO);
  let client;
  let served;
  try {
    client = timed(onClientCpu(command({ ...job, url: server.url })));
  } finally {
    served = await server.stop();
  }
  assert.equal(served.messages, job.amount * job.messages, 'the server counts other messages than were asked for');
  return { client, served };
}

/**
 * One client's CPU for a round trip. It is the difference of a job and a quarter of it, which leaves out
 * start-up and wsbattle's rehearsal.
 */
async function costUsOf(command, job) {
  const size = job.messages === 1 ? 'amount' : 'messages';
  const [short, long] = [await run(command, { ...job, [size]: job[size] / 4 }), await run(command, job)];
  return (1000 * (long.client.cpuMs - short.client.cpuMs)) / (long.served.messages - short.served.messages);
}

export async function clients() {
  const table = {};
  for (const [name, job] of Object.entries(JOBS)) {
    const costsUs = { wsbattle: [], ws: [], ...(k6 && job.forK6 && { k6: [] }) };
    for (let round = 0; round < ROUNDS; round++) {
      for (const tool of Object.keys(costsUs)) {
        const messages = job.messages / (tool === 'wsbattle' ? 1 : (job.less ?? 1));
        costsUs[tool].push(await costUsOf(COMMANDS[tool], { ...job, messages }));
      }
    }
    const { wsbattle, ...peers } = costsUs;
    table[name] = { 'wsbattle /s': rounded(1e6 / median(wsbattle)), ...ratiosTo(wsbattle, peers) };
  }
  return table;
}

/** Round trips per CPU-second of each echo server. */
export async function servers() {
  const table = {};
  for (const name of ['echo', 'churn', 'large']) {
    const rates = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, server] of [ECHO, STOCK_ECHO].entries()) {
        const { served } = await run(COMMANDS.wsbattle, { ...JOBS[name], server });
        rates[i].push((1000 * served.messages) / served.cpuMs);
      }
    }
    table[name] = {
      'wsbattle echo /s': rounded(median(rates[0])),
      '× ws': rounded(median(rates[0]) / median(rates[1])),
    };
  }
  return table;
}
