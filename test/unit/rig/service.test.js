import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Teardown } from '../../../src/base/teardown.js';
import { planProxy } from '../../../src/plan/proxy-spec.js';
import { startPrograms } from '../../../src/rig/start-programs.js';
import { descendants } from '../../support/processes.js';
import { needsLinux, until } from '../../support/wsbattle.js';

/** A real nginx under watch. `reload` resolves once a new worker has taken the old one's place. */
async function watchedNginx(t) {
  const teardown = new Teardown();
  t.after(() => teardown.run());
  const setup = { address: '127.0.0.1', peakConnections: 10, workers: 1, tls: null, responseBytes: null, vars: {} };
  const wiring = { backends: [{ address: '127.0.0.1', port: 1 }], portCount: 1, fixedPort: null };
  const { service } = await startPrograms('proxy', planProxy('nginx', '.').programs, setup, wiring, teardown);
  teardown.add(() => service.stopWatching());
  await service.sample('start');
  const workers = () => descendants(process.pid, /nginx: worker/);
  async function reload() {
    const [[master], [old]] = [await descendants(process.pid, /nginx: master/), await workers()];
    process.kill(master, 'SIGHUP');
    await until(async () => (await workers()).map((pid) => pid !== old).join() === 'true');
  }
  return { service, reload, workers };
}

test('a reload that is asked for is no fault, but the loss of a later worker is', needsLinux('nginx'), async (t) => {
  const { service, workers } = await watchedNginx(t);
  const [old] = await workers();
  await service.reload();
  await until(async () => (await workers()).map((pid) => pid !== old).join() === 'true');
  await service.sample('notePeak');
  assert.equal(service.fault(), null);
  await sleep(1500);
  process.kill((await workers())[0], 'SIGKILL');
  assert.equal((await until(() => service.fault())).code, 'proxy-died');
});

test('an old worker is still one after a change that starts no new one', needsLinux('nginx'), async (t) => {
  const { service, workers } = await watchedNginx(t);
  const [old] = await workers();
  // Stopped, it stays as one with open tunnels does.
  process.kill(old, 'SIGSTOP');
  await service.reload();
  await until(async () => (await service.leftovers())?.oldProcesses === 1);
  await service.change();
  assert.equal((await service.leftovers()).oldProcesses, 1);
});

test('a reload that nobody asked for is a fault', needsLinux('nginx'), async (t) => {
  const { service, reload } = await watchedNginx(t);
  await reload();
  assert.equal((await until(() => service.fault())).code, 'proxy-died');
});
