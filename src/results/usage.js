import { maxOf, sumOf, thousandths } from '../base/numbers.js';
import { Distribution } from './distribution.js';

/** @import { Recording, Usage } from './schema.js' */

/**
 * A proxy that took turns was sampled all the while, and loaded only in its own. This puts its CPU on its own clock.
 * What its load caused between its turns, such as garbage collection, stays in; what it would have used anyway does not.
 * @param {Usage} usage
 * @param {number} idleCores What it uses with no load.
 * @param {Recording} recording
 * @param {{ durationMs: number | null, warmupMs: number }} load
 * @returns {Usage}
 */
export function inOwnTime(usage, idleCores, { window, elapsedMs: trialMs }, { durationMs, warmupMs }) {
  const elapsedMs = Math.max(0, durationMs === null ? trialMs - warmupMs : window.elapsedMs);
  const share = elapsedMs / usage.elapsedMs || 1;
  const idleMs = Math.min(usage.cpuMs, idleCores * Math.max(0, usage.elapsedMs - elapsedMs));
  const keptShare = 1 - (idleMs / usage.cpuMs || 0);
  const series = usage.series.map((sample) => ({
    ...sample,
    atMs: Math.round(sample.atMs * share),
    cpuPercent: Math.round((sample.cpuPercent * keptShare) / share),
  }));
  const samples = new Distribution();
  for (const { cpuPercent } of series) samples.record(cpuPercent, 1);
  return {
    ...usage,
    elapsedMs,
    cpuMs: thousandths(usage.cpuMs * keptShare),
    busiestProcessCpuMs: thousandths(usage.busiestProcessCpuMs * keptShare),
    series,
    cpuPercent: samples.spread(),
  };
}

/** A process that uses more than this works in several threads, and one core is no limit to it. */
const SEVERAL_THREADS_CORES = 1.5;

/**
 * How busy each role was, where 1 is all that it could use. `shared` is for the generator's CPUs, with all on them.
 * @param {import('./schema.js').Trial} trial
 */
export function cpuShares({ cpus, workers, proxy, backend }) {
  /** @param {{ cpuMs: number, elapsedMs: number } | null} use */
  const coresOf = (use) => (use ? use.cpuMs / use.elapsedMs || 0 : 0);
  const generatorCpus = cpus?.generator ?? [];
  const sharers = Object.entries({ backend, proxy }).filter(
    ([role, usage]) => usage && cpus?.[role]?.includes(generatorCpus[0]),
  );
  const sharedCores = sumOf(workers, coresOf) + sumOf(sharers, ([, usage]) => coresOf(usage));
  const busiestCores = coresOf(backend && { ...backend, cpuMs: backend.busiestProcessCpuMs });
  return {
    proxy: coresOf(proxy) / (cpus?.proxy.length ?? proxy?.processes ?? 1),
    backend: Math.max(
      busiestCores < SEVERAL_THREADS_CORES ? busiestCores : 0,
      coresOf(backend) / (cpus?.backend?.length ?? Number.POSITIVE_INFINITY),
    ),
    generator: maxOf(workers, coresOf),
    shared: sharers.length > 0 ? sharedCores / generatorCpus.length : 0,
    sharers: sharers.map(([role]) => role),
  };
}
