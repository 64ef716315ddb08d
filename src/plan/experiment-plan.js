// What `run` and `battle` both come down to. A run is a battle with no rig: its targets are running already.

/**
 * @typedef {object} PlannedPoint One load, for all targets.
 * @property {import('../results/schema.js').Point} described
 * @property {import('./load-plan.js').LoadPlan} load In a battle its URL is a stand-in.
 * @property {'together' | 'turns' | 'apart'} order How the targets get it: at once, in short turns, or one by one.
 * @property {{ key: 'rsa' | 'ecdsa', version: '1.2' | '1.3' } | null} tls
 * @property {string} [path] What a battle asks its own proxies for.
 * @property {number} proxyWorkers
 * @property {number} backends
 * @property {{ keepalive: boolean } | null} http
 * @property {ReturnType<typeof import('./capacity-search.js').planSearch> | null} search Set where a capacity is looked for.
 * @property {((share: number) => PlannedPoint) | null} atLowerRate Set where the rate may be fitted to the machine.
 */

/**
 * @typedef {object} ExperimentPlan
 * @property {'run' | 'battle'} command
 * @property {Pick<import('../results/schema.js').ResultPlan, 'title' | 'thresholds'> & Partial<import('../results/schema.js').ResultPlan>} described
 * @property {import('./proxy-spec.js').ProxySpec[]} targets
 * @property {PlannedPoint[]} points
 * @property {number | 'auto'} repeats
 * @property {number} timeLimitMs For `auto`.
 * @property {import('./split.js').Part | null} shard
 * @property {number | null} startAtEpochMs
 * @property {import('./hosts.js').Hosts} hosts
 * @property {{ ssh: string[], remoteCommand: string }} access
 * @property {import('./application.js').Application | null} application Null for the echo backend.
 * @property {number | null} backendPort
 * @property {import('./proxy-spec.js').ProxySpec | null} httpBackend What a proxy forwards HTTP requests to.
 * @property {boolean} maySkipTargets A proxy that nobody asked for by name may be absent.
 * @property {boolean} staysWithinCpus
 * @property {boolean} savesConfigs
 */

/**
 * Why a target cannot run at a point, if so.
 * @param {import('./proxy-spec.js').ProxySpec} target
 * @param {Pick<PlannedPoint, 'tls' | 'load'>} point
 */
export function obstacleTo({ name, tls, programs, url }, point) {
  if (tls === (point.tls ? 'never' : 'only'))
    return `${name} runs only ${tls === 'only' ? 'with' : 'without'} TLS, and this battle has no such trial; see --tls`;
  const actions = point.load.events.map(({ action }) => action);
  const ofProxy = actions.find((action) => action === 'reload' || action === 'restart');
  if (ofProxy && programs.length === 0)
    return `${name} is ${url ? 'running already' : 'the backend alone'}, so wsbattle cannot ${ofProxy} it${url ? '; use run:COMMAND' : ''}`;
  return (
    actions.includes('reload') &&
    programs.some(({ reload }) => reload.length === 0) &&
    `${name} has no reload in its manifest; give it one, or use restart`
  );
}

/** @type {(...args: Parameters<typeof obstacleTo>) => boolean} */
export const takesPart = (target, point) => !obstacleTo(target, point);

/**
 * Whether the load goes straight to the backend.
 * @param {import('./proxy-spec.js').ProxySpec} target
 */
export const isDirect = ({ programs, url }) => programs.length === 0 && url === null;

/**
 * @param {import('./proxy-spec.js').ProxySpec} spec
 * @param {ExperimentPlan} plan
 */
export const hasBackend = ({ serves, url }, { backendPort }) => !serves && (url === null || backendPort !== null);
