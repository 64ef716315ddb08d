import { MeasureError } from '../base/errors.js';
import { nameOf } from '../rig/program.js';

/** @import { ProxySpec } from '../plan/proxy-spec.js' */

/**
 * @param {import('./station.js').Station} station
 * @param {ProxySpec} spec
 * @returns {Promise<{ missing: string } | { version: string }>}
 */
export async function inspectProxy(station, { programs, vars }) {
  const versions = [];
  for (const program of programs) {
    const found = await station.inspect(program, vars);
    if ('missing' in found) return found;
    versions.push(programs.length > 1 ? `${nameOf(program)} ${found.version}` : found.version);
  }
  return { version: versions.join(' + ') };
}

/**
 * Finds out which programs are there, before anything is started.
 * @param {import('../plan/battle-plan.js').BattlePlan} plan
 * @param {import('./site.js').Site} site
 */
export async function callRoll(plan, site) {
  /** @type {Record<string, string>} */
  const versions = {};
  /** @type {import('../results/schema.js').Finding[]} */
  const findings = [];
  /** @type {ProxySpec[]} */
  const present = [];
  if (plan.httpBackend) {
    for (const { station } of site.loads) versions.wrk = await station.wrkVersion();
    const backend = plan.proxies.every(({ serves }) => serves)
      ? null
      : await inspectProxy(site.backend.station, plan.httpBackend);
    if (backend && 'missing' in backend) throw new MeasureError(`the HTTP backend is nginx: ${backend.missing}`);
    if (backend) versions['backend nginx'] = backend.version;
  }
  const inspections = await Promise.all(plan.proxies.map((spec) => inspectProxy(site.proxy.station, spec)));
  for (const [i, found] of inspections.entries()) {
    const spec = plan.proxies[i];
    if ('version' in found) {
      present.push(spec);
      if (found.version) versions[spec.name] = found.version;
    } else if (plan.maySkipProxies)
      findings.push({ code: 'proxy-missing', message: `${spec.name} was left out: ${found.missing}` });
    else throw new MeasureError(found.missing);
  }
  if (present.length === 0) throw new MeasureError(findings[0].message);
  return { present, versions, findings };
}
