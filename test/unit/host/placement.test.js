import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { cpuQuota } from '../../../src/host/cpu-quota.js';
import { assignableCpus, cpusOfTree, pinTree, placeRoles } from '../../../src/host/placement.js';
import { threadFolders } from '../../../src/host/proc.js';
import { countLeaves } from '../../../src/host/process-tree.js';
import { absent, folderWith, needsLinux, skipIf } from '../../support/wsbattle.js';
import { obedientProcess, startNginx } from './support.js';

const [FIRST, SECOND] = assignableCpus();
const needsTwoCpus = skipIf(SECOND === undefined ? 'it needs two CPUs and taskset' : absent('nginx'));

test('every process and thread of the trees is pinned, a lone stray too', needsTwoCpus, async (t) => {
  const pids = [(await startNginx(t)).pid, (await obedientProcess(t)).pid];
  await pinTree(pids, [SECOND]);
  assert.deepEqual(await cpusOfTree(pids), [SECOND]);
  execFileSync('taskset', ['-pc', String(FIRST), threadFolders(pids[1]).at(-1).split('/').at(-1)]);
  assert.deepEqual(await cpusOfTree(pids), [FIRST, SECOND]);
  await pinTree(pids, [SECOND]);
  assert.deepEqual(await cpusOfTree(pids), [SECOND]);
  await pinTree(pids, [SECOND, FIRST]);
  assert.deepEqual(await cpusOfTree(pids), [FIRST, SECOND]);
});

test("a tree's leaves are its workers, and one that is gone has no leaf or CPU", needsLinux('nginx'), async (t) => {
  const nginx = await startNginx(t);
  assert.deepEqual([await countLeaves(nginx.pid), await countLeaves((await obedientProcess(t)).pid)], [2, 1]);
  await nginx.kill();
  assert.deepEqual([await countLeaves(nginx.pid), await cpusOfTree([nginx.pid])], [0, []]);
});

test('a proxy shares no core with the load, where that can be', () => {
  /** Cores are written as "02 13", and the answer as proxy, generator and backend. */
  const placed = (layout, workers) => {
    const cores = layout.split(' ').map((core) => [...core].map(Number));
    const { proxy, generator, backend } = placeRoles(cores.flat().sort(), workers, cores);
    return [proxy, generator, backend].map((cpus) => cpus.join('')).join(' ');
  };
  assert.equal(placed('0', 1), '0 0 0');
  assert.equal(placed('0 1', 1), '1 0 0');
  assert.equal(placed('0 1 2 3', 1), '3 01 2');
  assert.equal(placed('01', 1), '1 0 0');
  assert.equal(placed('02 13', 1), '1 0 2');
  assert.equal(placed('02 13', 2), '13 0 2');
  assert.equal(placed('02 13', 3), '123 0 0');
  assert.equal(placed('04 15 26 37', 2), '23 04 15');
  assert.deepEqual(placeRoles([0, 1, 2], 1), { proxy: [2], generator: [0], backend: [1] });
  assert.equal(placeRoles([], 1), null);
});

test('the CPU quota is the least of a control group and those above it', (t) => {
  const quota = (membership, files) => {
    const mount = folderWith(t);
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(mount, path)), { recursive: true });
      writeFileSync(join(mount, path), `${text}\n`);
    }
    return cpuQuota(membership, mount);
  };
  assert.equal(quota('0::/\n', { 'cpu.max': 'max 100000' }), Infinity);
  assert.equal(quota('0::/pod/app\n', { 'pod/cpu.max': '250000 100000', 'pod/app/cpu.max': '400000 100000' }), 2.5);
  const version1 = (quotaUs) => ({ 'cpu,cpuacct/cpu.cfs_quota_us': quotaUs, 'cpu,cpuacct/cpu.cfs_period_us': 1e5 });
  assert.equal(quota('3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n', version1(2e5)), 2);
  assert.equal(quota('2:cpu,cpuacct:/\n', version1(-1)), Infinity);
});
