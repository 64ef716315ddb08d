import { MeasureError, messageOf, UsageError } from '../base/errors.js';

/** @import { ProxySpec } from '../plan/proxy-spec.js' */
/** @import { Host } from './host.js' */

/**
 * @param {Host} host
 * @param {ProxySpec} spec
 * @returns {Promise<{ missing: string } | { version: string }>}
 */
export async function inspectProxy(host, { programs, vars }) {
  const versions = [];
  for (const program of programs) {
    const found = await host.rig('inspect', program, vars);
    if ('missing' in found) return found;
    versions.push(programs.length > 1 ? `${found.name} ${found.version}` : found.version);
  }
  return { version: versions.join(' + ') };
}

/**
 * Finds out which programs and processes are there, before anything is started.
 * @param {import('../plan/experiment-plan.js').ExperimentPlan} plan
 * @param {import('./topology.js').Topology} topology
 */
export async function takeInventory({ targets, httpBackend, maySkipTargets }, { proxy, backend, loads }) {
  /** @type {Record<string, string>} */
  const versions = {};
  /** @type {import('../results/schema.js').Finding[]} */
  const findings = [];
  /** @type {ProxySpec[]} */
  const present = [];
  if (httpBackend) {
    for (const host of loads) versions.wrk = await host.wrkVersion();
    const found = targets.every(({ serves }) => serves) ? null : await inspectProxy(backend, httpBackend);
    if (found && 'missing' in found) throw new MeasureError(`the HTTP backend is nginx: ${found.missing}`);
    if (found) versions['backend nginx'] = found.version;
  }
  for (const { name, pid } of targets) {
    if (pid === null) continue;
    await proxy
      .rig('attach', name, pid)
      .catch((error) => Promise.reject(new UsageError(`${name}: ${messageOf(error)}`)));
    await proxy.clear();
  }
  const inspections = await Promise.all(targets.map((spec) => inspectProxy(proxy, spec)));
  for (const [i, found] of inspections.entries()) {
    const spec = targets[i];
    if ('version' in found) {
      present.push(spec);
      if (found.version) versions[spec.name] = found.version;
    } else if (maySkipTargets)
      findings.push({ code: 'proxy-missing', message: `${spec.name} was left out: ${found.missing}` });
    else throw new MeasureError(found.missing);
  }
  if (present.length === 0) throw new MeasureError(findings[0].message);
  return { present, versions, findings };
}
