import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Child } from '../../../src/host/child.js';
import { processTree } from '../../../src/host/process-tree.js';
import { findProgram } from '../../../src/host/programs.js';
import { Sampler } from '../../../src/host/sampler.js';
import { folderWith, until } from '../../support/wsbattle.js';

/** Source of a function that uses this much CPU, however busy the machine is. */
export const BURN = `function burn(ms) {
  const from = process.cpuUsage();
  for (let used = 0; used < ms * 1000; ) used = Object.values(process.cpuUsage(from)).reduce((a, b) => a + b);
}`;

/** A Node process that evaluates what it is asked, and answers with the value. */
export async function obedientProcess(t) {
  const source = `${BURN}; process.on('message', async (code) => process.send((await eval(code)) ?? null));
    process.on('disconnect', () => process.exit())`;
  const child = spawn(process.execPath, ['-e', source], { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
  t.after(() => child.kill('SIGKILL'));
  const ask = async (code) => {
    child.send(code);
    return (await once(child, 'message'))[0];
  };
  await ask('0');
  return { pid: child.pid, ask };
}

/** An idle nginx with two workers, which listens nowhere. */
export async function startNginx(t) {
  const folder = folderWith(t, {
    'nginx.conf': 'daemon off; pid nginx.pid; error_log stderr; worker_processes 2; events {}',
  });
  const child = new Child([findProgram('nginx'), '-p', folder, '-c', join(folder, 'nginx.conf')]);
  t.after(() => child.kill());
  await until(async () => (await processTree([child.pid])).length === 3);
  await new Sampler([child.pid]).settle();
  return child;
}

/** A sampler that has settled and started. */
export async function watch(t, pid) {
  const sampler = new Sampler([pid]);
  t.after(() => sampler.cancel());
  await sampler.settle();
  await sampler.start();
  return sampler;
}
