import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { run, UsageError } from '../../src/index.js';
import { wsServer } from '../support/servers.js';
import { assertOutcome, folderWith, HELD_OR_LATE, needsLinux } from '../support/wsbattle.js';

const sourceOf = (path) => JSON.stringify(new URL(`../../src/${path}`, import.meta.url).href);

/** Runs a script that must end by itself. It prints what `call` came to, and what that left behind. */
async function aftermathOf(t, call) {
  const TMPDIR = folderWith(t);
  const script = `
    import { battle, compare, run } from ${sourceOf('index.js')};
    import { processTree } from ${sourceOf('host/process-tree.js')};
    const listened = [];
    process.on('newListener', (name) => /^(SIG|uncaught|unhandled)/.test(name) && listened.push(name));
    const stopper = new AbortController();
    const value = await (async () => ${call})().catch((error) => error.message);
    const timers = process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout');
    // A process that has been sent SIGKILL takes a moment to go.
    const listChildren = async () => (await processTree([process.pid])).filter((pid) => pid !== process.pid);
    for (let i = 0; i < 10 && (await listChildren()).length > 0; i++) await new Promise((go) => setTimeout(go, 50));
    const children = await listChildren();
    console.log(JSON.stringify({ value, left: [...listened, ...timers, ...children] }));`;
  const file = `${folderWith(t, { 'script.mjs': script })}/script.mjs`;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [file], {
    env: { ...process.env, TMPDIR },
    timeout: 40_000,
  });
  const { value, left } = JSON.parse(stdout);
  assert.deepEqual([stderr, left, readdirSync(TMPDIR)], ['', [], []]);
  return value;
}

const LONG = "{ proxies: ['http-proxy', 'control'], amount: 2, rate: 50, duration: '1m' }";

test('run, battle and compare print nothing, take no signal and leave nothing', needsLinux(), async (t) => {
  const { url } = await wsServer(t);
  const call = `{
    const results = [await run({ url: '${url}', amount: 2 }), await battle({ proxies: ['http-proxy'], amount: 2 })];
    await compare(results[1], results[1]);
    return results.map(({ outcome, trials }) => [outcome.exitCode, trials[0].rtt.count]);
  }`;
  assert.deepEqual(await aftermathOf(t, call), [
    [0, 2],
    [0, 2],
  ]);
});

test('nor does a battle that its signal stops', needsLinux(), async (t) => {
  const keys = `{ ...${LONG}, threshold: 'rtt.p99<1m' }`;
  const call = `(await battle(${keys}, { signal: stopper.signal, onSecond: () => stopper.abort() })).outcome`;
  assert.match((await aftermathOf(t, call)).summary, /^Incomplete.*had measured\.$/);
});

test("nor one whose caller's callback throws", needsLinux(), async (t) => {
  assert.equal(await aftermathOf(t, `battle(${LONG}, { onSecond() { throw new Error('mine'); } })`), 'mine');
});

test('onSecond gets each second of the series once, and a wrong key rejects before anything is sent', async (t) => {
  const server = await wsServer(t);
  await assert.rejects(
    run({ url: server.url, amout: 2 }),
    (error) => error instanceof UsageError && /"amount"/.test(error.message),
  );
  assert.equal(server.connections, 0);
  const seconds = [];
  const result = await run(
    { url: server.url, amount: 2, rate: 20, duration: '1500ms' },
    { onSecond: (second) => seconds.push(second) },
  );
  assertOutcome(HELD_OR_LATE, result);
  const essence = ({ second, sent, answered }) => [second, sent, answered];
  assert.deepEqual([seconds.map(essence), server.messages], [result.trials[0].series.map(essence), 30]);
});
