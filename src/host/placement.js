import { readProc } from './proc.js';
import { findProgram } from './programs.js';

/** The CPUs that this process may use, where `taskset` can hand them out. */
export function assignableCpus() {
  const list = /^Cpus_allowed_list:\s+(\S+)/m.exec(readProc('self/status') ?? '')?.[1];
  if (!list || !findProgram('taskset')) return [];
  return list.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
}

/**
 * Gives the proxy a CPU for each worker, and divides the rest between generator and backend.
 * @param {number[]} cpus
 * @param {number} proxyWorkers
 * @returns {{ proxy: number[], generator: number[], backend: number[] } | null} Null where CPUs cannot be handed out.
 */
export function placeRoles(cpus, proxyWorkers) {
  if (cpus.length === 0) return null;
  if (cpus.length <= proxyWorkers) return { proxy: cpus, generator: cpus, backend: cpus };
  const rest = cpus.slice(0, -proxyWorkers);
  const generator = rest.slice(0, Math.ceil(rest.length / 2));
  return {
    proxy: cpus.slice(-proxyWorkers),
    generator,
    backend: rest.length > 1 ? rest.slice(generator.length) : rest,
  };
}
