import { MeasureError } from '../base/errors.js';
import { placeRoles } from '../host/placement.js';
import { hasBackend, isDirect } from '../plan/experiment-plan.js';
import { Agent } from './agent.js';
import { greetHost } from './host.js';

/** @import { Host } from './host.js' */

/**
 * @typedef {object} Topology The host of each role. One host may have several.
 * @property {Host} proxy
 * @property {Host} backend
 * @property {Host[]} loads
 */

const LOOPBACK = '127.0.0.1';

/**
 * @param {import('../plan/experiment-plan.js').ExperimentPlan} plan
 * @param {import('../base/teardown.js').Teardown} teardown
 * @returns {Promise<Topology>}
 */
export async function connectHosts(plan, teardown) {
  const { hosts, access } = plan;
  /** @param {import('../plan/hosts.js').Host | null} planned */
  async function connect(planned) {
    const agent = planned ? (await import('./ssh.js')).remoteAgent(planned.destination, access, teardown) : new Agent();
    return greetHost(agent, planned);
  }
  /** @type {Map<string | undefined, Promise<Host>>} */
  const byDestination = new Map();
  const wanted = [hosts.proxy, hosts.backend, ...(hosts.load.length > 0 ? hosts.load : [null])];
  const [proxy, backend, ...loads] = await Promise.all(
    wanted.map((planned) => {
      const host = byDestination.get(planned?.destination) ?? connect(planned);
      byDestination.set(planned?.destination, host);
      return host;
    }),
  );
  // Only a host that calls a listener of ours needs a way back.
  const callers = plan.targets.flatMap((spec) => [
    ...(proxy.isLocal && spec.programs.length > 0 ? loads : []),
    ...(backend.isLocal && hasBackend(spec, plan) ? (isDirect(spec) ? loads : [proxy]) : []),
  ]);
  for (const caller of new Set(callers.filter(({ isLocal }) => !isLocal)))
    caller.clientAddress = await (await import('./way-back.js')).wayBackFrom(caller);
  return { proxy, backend, loads: [...new Set(loads)] };
}

/** @param {Topology} topology */
const hostsOf = ({ proxy, backend, loads }) => [...new Set([...loads, proxy, backend])];

/**
 * @param {Topology} topology
 * @param {boolean} hasRig
 * @returns {import('../results/schema.js').Machine[]}
 */
export const describeHosts = (topology, hasRig) =>
  hostsOf(topology).map((host) => {
    const { proxy, backend, loads } = topology;
    const roles = [
      loads.includes(host) && 'load',
      hasRig && host === proxy && 'proxy',
      hasRig && host === backend && 'backend',
    ];
    return { ...host.machine, role: roles.filter(Boolean).join(', ') };
  });

/**
 * The one address that a listener needs for its callers: loopback, or its end of the SSH connection.
 * @param {Host} listener
 * @param {Host[]} callers
 */
export function addressFor(listener, callers) {
  const outsider = callers.find((caller) => caller !== listener);
  if (!outsider) return LOOPBACK;
  const address = listener.address ?? (listener.isLocal ? outsider.clientAddress : listener.serverAddress);
  if (!address) throw new MeasureError('A host does not tell its address; name it with --on ROLE=HOST,IP.');
  return address;
}

/**
 * CPUs for the roles that share the proxy's machine.
 * @param {Topology} topology
 * @param {number} proxyWorkers
 * @param {boolean} hasBackend
 * @returns {Record<string, number[]> | null}
 */
export function assignCpus({ proxy: host, backend: backendHost, loads }, proxyWorkers, hasBackend) {
  const sharesWithLoad = loads.includes(host);
  const sharesWithBackend = hasBackend && backendHost === host;
  const placed = placeRoles(host.cpus, proxyWorkers, host.cores);
  if (!placed) return null;
  const { proxy, generator, backend } = placed;
  const rest = [...new Set([...generator, ...backend])];
  return {
    proxy,
    ...(sharesWithLoad && { generator: sharesWithBackend ? generator : rest }),
    ...(sharesWithBackend && { backend: sharesWithLoad ? backend : rest }),
  };
}

/**
 * Stops all that was started on any host.
 * @param {Topology} topology
 * @returns {Promise<unknown>} Why a host is out of reach, if one is.
 */
export async function clearHosts(topology) {
  const outcomes = await Promise.allSettled(hostsOf(topology).map((host) => host.clear()));
  return outcomes.find((outcome) => outcome.status === 'rejected')?.reason;
}
