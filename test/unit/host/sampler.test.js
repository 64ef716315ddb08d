import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { CpuMeter, cpuStepMs } from '../../../src/host/cpu-meter.js';
import { readProc } from '../../../src/host/proc.js';
import { readProcessStats, statsFromPs } from '../../../src/host/process-stats.js';
import { hasEnded, processState, processTree } from '../../../src/host/process-tree.js';
import { Sampler } from '../../../src/host/sampler.js';
import { needs, needsLinux, skipIf, until } from '../../support/wsbattle.js';
import { BURN, obedientProcess, startNginx, watch } from './support.js';

const needsSchedstat = skipIf(!Number.parseInt(readProc('self/schedstat'), 10) && 'it needs schedstat');
const OWN_CPU_MS = 'Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000';
const near = (value, expected, slack) => assert.ok(Math.abs(value - expected) <= slack, `${value}, not ${expected}`);

test('CPU far below a tick is seen, in the window only', needsSchedstat, async (t) => {
  const { pid, ask } = await obedientProcess(t);
  const sampler = await watch(t, pid);
  await ask('burn(50)');
  const fromMs = await ask(OWN_CPU_MS);
  await sampler.settle();
  await sampler.beginWindow();
  await ask('burn(3)');
  await sampler.settle();
  await sampler.endWindow();
  const mostMs = (await ask(OWN_CPU_MS)) - fromMs;
  await ask('burn(50)');
  const usage = await sampler.finish();
  assert.ok(usage.cpuMs >= 3 && usage.cpuMs <= mostMs, `${usage.cpuMs} of at most ${mostMs}`);
  assert.deepEqual([usage.cpuStepMs, usage.busiestProcessCpuMs], [0.001, usage.cpuMs]);
});

for (const isSeen of [false, true]) {
  const how = isSeen ? 'was seen' : 'was never seen';
  /** The CPU of a helper that burns, waits for `go`, and burns again: by the meter, and by the processes' own word. */
  async function measure(t, start, go) {
    const { pid, ask } = await obedientProcess(t);
    const meter = new CpuMeter([pid]);
    const fromMs = await ask(OWN_CPU_MS);
    const from = await meter.read();
    await ask(`globalThis.helper = ${start}; require('events').once(helper, 'message')`);
    if (isSeen) await meter.read();
    const helperMs =
      await ask(`${go}; Promise.all(['message', 'exit'].map((name) => require('events').once(helper, name)))
      .then(([[ms]]) => ms)`);
    const to = await meter.read();
    assert.equal(cpuStepMs(from, to), 10);
    return { meteredMs: to.cpuMs - from.cpuMs, ownMs: (await ask(OWN_CPU_MS)) - fromMs, helperMs };
  }

  test(`a thread that ${how} keeps its CPU after it ends`, needsLinux(), async (t) => {
    const source = `${BURN}; const { parentPort: port } = require('worker_threads');
      burn(150); port.postMessage(0); port.once('message', () => { burn(150); port.postMessage(0); })`;
    const start = `new (require('worker_threads').Worker)(${JSON.stringify(source)}, { eval: true })`;
    const { meteredMs, ownMs } = await measure(t, start, 'helper.postMessage(0)');
    near(meteredMs, ownMs, 40);
  });

  test(`a child that ${how} counts once after it ends`, needsLinux(), async (t) => {
    const source = `${BURN}; burn(150); process.send(0);
      process.once('message', () => { burn(150); process.send(${OWN_CPU_MS}); })`;
    const start = `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(source)}], { stdio: [0, 1, 2, 'ipc'] })`;
    const { meteredMs, ownMs, helperMs } = await measure(t, start, 'helper.send(0)');
    near(meteredMs, ownMs + helperMs, 60);
  });
}

test("without the scheduler's count, ticks are used", needsLinux(), async (t) => {
  const { pid, ask } = await obedientProcess(t);
  const ticksOnly = async (pids) => (await readProcessStats(pids)).map((one) => ({ ...one, threadCpuMs: new Map() }));
  const meter = new CpuMeter([pid], ticksOnly);
  const from = await meter.read();
  await ask('burn(100)');
  const to = await meter.read();
  assert.ok(to.cpuMs - from.cpuMs >= 80 && to.cpuMs % 10 === 0);
  assert.equal(cpuStepMs(to, to), 10);
});

test('ps tells of the processes that are there, and leaves no timer', needs('ps'), async (t) => {
  const { pid } = await obedientProcess(t);
  const timers = t.mock.method(globalThis, 'setInterval');
  const [stats, ...others] = await statsFromPs([pid]);
  assert.deepEqual([stats.pid, stats.ppid, others, timers.mock.callCount()], [pid, process.pid, [], 0]);
  assert.deepEqual(await statsFromPs([]), []);
});

test('settle waits for work to end', async (t) => {
  const { pid, ask } = await obedientProcess(t);
  const fromMs = (await new CpuMeter([pid]).read()).cpuMs;
  await ask('setImmediate(burn, 300), 0');
  await new Sampler([pid]).settle();
  assert.ok((await new CpuMeter([pid]).read()).cpuMs - fromMs >= 280);
});

test('a reload is excused where it is expected, and the new workers must last', needsLinux('nginx'), async (t) => {
  const { pid } = await startNginx(t);
  const sampler = await watch(t, pid);
  const [, ...oldWorkers] = await processTree([pid]);
  const endChanges = await sampler.expectChanges();
  process.kill(pid, 'SIGHUP');
  await until(async () => oldWorkers.every(hasEnded) && (await processTree([pid])).length === 3);
  await sampler.notePeak();
  await endChanges(new Set());
  await sampler.notePeak();
  assert.deepEqual([sampler.vanishedPids(), sampler.frozenPids()], [[], []]);

  const [, killed, stopped] = await processTree([pid]);
  process.kill(killed, 'SIGKILL');
  process.kill(stopped, 'SIGSTOP');
  await until(() => hasEnded(killed) && processState(stopped) === 'T');
  await sampler.finish();
  assert.deepEqual([sampler.vanishedPids(), sampler.frozenPids()], [[killed], [stopped]]);
});

test('a process that ended before changes were expected is not excused', needsLinux('nginx'), async (t) => {
  const { pid } = await startNginx(t);
  const sampler = await watch(t, pid);
  sampler.cancel();
  const [, worker] = await processTree([pid]);
  process.kill(worker, 'SIGKILL');
  await until(() => hasEnded(worker));
  await (await sampler.expectChanges())(new Set());
  assert.deepEqual(sampler.vanishedPids(), [worker]);
});

test('no timer or descriptor is left, even by a cancel in mid-start', needsLinux(), async (t) => {
  const { pid } = await obedientProcess(t);
  const held = () => [
    readdirSync('/proc/self/fd').length,
    process.getActiveResourcesInfo().filter((name) => name === 'Timeout').length,
  ];
  const before = held();
  await (await watch(t, pid)).finish();
  const sampler = new Sampler([pid]);
  const started = sampler.start();
  sampler.cancel();
  await started;
  assert.deepEqual(held(), before);
});
