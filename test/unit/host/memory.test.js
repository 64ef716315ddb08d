import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sumOf } from '../../../src/base/numbers.js';
import { readMemory } from '../../../src/host/memory.js';
import { readProc } from '../../../src/host/proc.js';
import { processTree } from '../../../src/host/process-tree.js';
import { needsLinux } from '../../support/wsbattle.js';
import { obedientProcess, startNginx, watch } from './support.js';

const kernelBytes = (pids, name) =>
  sumOf(pids, (pid) => 1024 * new RegExp(`^${name}: +(\\d+)`, 'm').exec(readProc(`${pid}/smaps_rollup`))[1]);

test("a second nginx does not change the first one's memory", needsLinux('nginx'), async (t) => {
  const pids = await processTree([(await startNginx(t)).pid]);
  const alone = await readMemory(pids);
  await startNginx(t);
  assert.deepEqual(await readMemory(pids), { bytes: alone.bytes, kind: 'pss', isAlone: true });
  assert.ok(kernelBytes(pids, 'Pss') < alone.bytes, 'pages shared with a neighbour count in full');
  assert.ok(alone.bytes < 0.9 * kernelBytes(pids, 'Rss'), 'pages shared within the tree count once');
});

test("a lone process's memory is its RSS, and its peak follows what it takes", needsLinux(), async (t) => {
  const { pid, ask } = await obedientProcess(t);
  const sampler = await watch(t, pid);
  await ask('globalThis.kept = Buffer.alloc(50e6, 1), 0');
  await sampler.notePeak();
  const { idleMemoryBytes, peakMemoryBytes, isMemoryAlone } = await sampler.finish();
  assert.ok(Math.abs(peakMemoryBytes - idleMemoryBytes - 50e6) < 5e6, `${idleMemoryBytes} to ${peakMemoryBytes}`);
  assert.ok(Math.abs(peakMemoryBytes / kernelBytes([pid], 'Rss') - 1) < 0.03);
  assert.equal(isMemoryAlone, true);
});
