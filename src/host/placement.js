import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { cpuQuota } from './cpu-quota.js';
import { readKernelFile, readProc, threadFolders } from './proc.js';
import { processTree } from './process-tree.js';
import { findProgram } from './programs.js';

/** A thread that starts while its process is being pinned can be missed. */
const PINNING_TRIES = 3;

/** @param {Iterable<number>} cpus */
const sorted = (cpus) => [...new Set(cpus)].sort((a, b) => a - b);

/** @param {string | undefined} list As the kernel writes it: `0-3,8`. */
const parseCpuList = (list) =>
  (list?.match(/[\d-]+/g) ?? []).flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });

/** @param {string} folder Of a process or thread, under /proc. */
const allowedCpus = (folder) =>
  parseCpuList(/^Cpus_allowed_list:\s+(\S+)/m.exec(readProc(`${folder}/status`) ?? '')?.[1]);

/** More CPUs than the quota pays for would get every process stopped for the rest of each period. */
const cpusWithinQuota = () => Math.max(1, Math.floor(cpuQuota()));

/** How many CPUs this process can keep busy. */
export const usableCpuCount = () => Math.min(availableParallelism(), cpusWithinQuota());

/**
 * Groups this machine's CPUs by the core that they are hardware threads of.
 * @param {number[]} cpus
 * @returns {number[][]}
 */
export function coresOf(cpus) {
  const coreOf = (/** @type {number} */ cpu) =>
    readKernelFile(`/sys/devices/system/cpu/cpu${cpu}/topology/thread_siblings_list`) ?? cpu;
  return [...Map.groupBy(cpus, coreOf).values()];
}

/**
 * One CPU of each core, then a second of each, and so on.
 * @param {number[][]} cores
 */
const acrossCores = (cores) =>
  cores
    .flatMap((core) => core.map((cpu, rank) => ({ cpu, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ cpu }) => cpu);

/** The CPUs that this process may use and its quota pays for, where `taskset` can hand them out. */
export function assignableCpus() {
  if (!findProgram('taskset')) return [];
  return sorted(acrossCores(coresOf(allowedCpus('self'))).slice(0, cpusWithinQuota()));
}

/**
 * Gives the proxy a CPU for each worker, and divides the rest between generator and backend. Threads of one core slow
 * each other, so the proxy gets cores to itself where one is left for the others, even if that leaves a CPU idle.
 * @param {number[]} cpus
 * @param {number} proxyWorkers
 * @param {number[][]} [cores] `coresOf(cpus)`, from the machine that has them.
 * @returns {{ proxy: number[], generator: number[], backend: number[] } | null} Null where CPUs cannot be handed out.
 */
export function placeRoles(cpus, proxyWorkers, cores = cpus.map((cpu) => [cpu])) {
  if (cpus.length === 0) return null;
  if (cpus.length <= proxyWorkers) return { proxy: cpus, generator: cpus, backend: cpus };
  const proxyCores = cores.slice(Math.max(1, cores.length - proxyWorkers));
  const hasOwnCores = proxyCores.flat().length >= proxyWorkers;
  const proxy = hasOwnCores ? acrossCores(proxyCores).slice(0, proxyWorkers) : cores.flat().slice(-proxyWorkers);
  const taken = hasOwnCores ? proxyCores.flat() : proxy;
  const rest = cores.flat().filter((cpu) => !taken.includes(cpu));
  const generator = rest.slice(0, Math.ceil(rest.length / 2));
  return {
    proxy: sorted(proxy),
    generator: sorted(generator),
    backend: sorted(rest.length > 1 ? rest.slice(generator.length) : rest),
  };
}

/**
 * The CPUs that each thread of a process may run on.
 * @param {number} pid
 */
const cpusByThread = (pid) =>
  threadFolders(pid)
    .map(allowedCpus)
    .filter(({ length }) => length > 0);

/**
 * The CPUs that any thread of these process trees may run on. None where that is unknown.
 * @param {number[]} pids
 */
export const cpusOfTree = async (pids) => sorted((await processTree(pids)).flatMap(cpusByThread).flat());

/**
 * Puts every thread of these process trees on exactly these CPUs: some programs pin their workers themselves.
 * A process that may not be moved stays where it is, which `cpusOfTree` shows.
 * @param {number[]} pids
 * @param {number[]} cpus None leaves them alone.
 */
export async function pinTree(pids, cpus) {
  const list = sorted(cpus).join();
  const hasStrayed = (/** @type {number} */ pid) => cpusByThread(pid).some((allowed) => allowed.join() !== list);
  const pin = (/** @type {number} */ pid) =>
    new Promise((resolve) => execFile(findProgram('taskset') ?? 'taskset', ['-apc', list, String(pid)], resolve));
  for (let tries = 0; list && tries < PINNING_TRIES; tries++) {
    const strays = (await processTree(pids)).filter(hasStrayed);
    if (strays.length === 0) return;
    await Promise.all(strays.map(pin));
  }
}
