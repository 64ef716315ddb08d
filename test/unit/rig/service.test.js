import assert from 'node:assert/strict';
import { test } from 'node:test';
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

test('a reload that is expected is no fault, but the loss of the new worker is', needsLinux('nginx'), async (t) => {
  const { service, reload, workers } = await watchedNginx(t);
  await service.whileChanging(async () => {
    await reload();
    assert.equal(service.fault(), null);
  });
  assert.equal(service.fault(), null);
  process.kill((await workers())[0], 'SIGKILL');
  assert.equal((await until(() => service.fault())).code, 'proxy-died');
});

test('a reload that is not expected is a fault, also after a change that failed', needsLinux('nginx'), async (t) => {
  const { service, reload } = await watchedNginx(t);
  await assert.rejects(
    service.whileChanging(() => Promise.reject(new Error('no such command'))),
    /no such command/,
  );
  await reload();
  assert.equal((await until(() => service.fault())).code, 'proxy-died');
});
