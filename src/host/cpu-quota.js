import { dirname, join } from 'node:path';
import { readKernelFile, readProc } from './proc.js';

/**
 * A control group's own limit in CPUs: version 2 keeps it in one file, and version 1 in two.
 * @param {string} folder
 */
function quotaIn(folder) {
  const read = (/** @type {string} */ name) => readKernelFile(join(folder, name));
  const [quotaUs, periodUs] = read('cpu.max')?.split(' ') ?? [read('cpu.cfs_quota_us'), read('cpu.cfs_period_us')];
  const cpus = Number(quotaUs) / Number(periodUs);
  return cpus > 0 ? cpus : Infinity;
}

/**
 * How many CPUs' worth of time this process's control groups allow, as in a container with a CPU limit.
 * @param {string} [membership] As in /proc/self/cgroup.
 * @param {string} [mount]
 * @returns {number} Infinity where there is no limit.
 */
export function cpuQuota(membership = readProc('self/cgroup') ?? '', mount = '/sys/fs/cgroup') {
  let cpus = Infinity;
  for (const [, controllers, path] of membership.matchAll(/^\d+:([^:]*):(\/.*)$/gm)) {
    if (controllers !== '' && !controllers.split(',').includes('cpu')) continue;
    // Every group above limits it too, and a container may see its own group at the top.
    for (let group = path; ; group = dirname(group)) {
      cpus = Math.min(cpus, quotaIn(join(mount, controllers, group)));
      if (group === '/') break;
    }
  }
  return cpus;
}
