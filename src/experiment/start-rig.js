import { MeasureError, messageOf, StartError, UsageError } from '../base/errors.js';
import { counted, formatCount } from '../base/quantity.js';
import { hostAndPort } from '../host/addresses.js';
import { hasBackend, isDirect } from '../plan/experiment-plan.js';
import { expectedPeak, rehearsalSize } from '../plan/schedule.js';
import { WHOLE } from '../plan/split.js';
import { addressFor } from './topology.js';

/** @import { ProxySpec } from '../plan/proxy-spec.js' */
/** @import { Finding } from '../results/schema.js' */
/** @import { RenderedConfig } from '../rig/start-programs.js' */
/** @import { Endpoint } from '../rig/view.js' */

/**
 * @typedef {object} Session Some targets that are up at the same time, at one point.
 * @property {import('../plan/experiment-plan.js').ExperimentPlan} plan
 * @property {import('./topology.js').Topology} topology
 * @property {import('../plan/experiment-plan.js').PlannedPoint} point
 * @property {ProxySpec[]} targets
 * @property {number} round
 * @property {import('../rig/certificate.js').Tls | null} tls
 * @property {import('./idle-cores.js').IdleCores} idleCores
 */

/**
 * @typedef {object} RunningTarget
 * @property {ProxySpec} spec
 * @property {string | null} url Null where it did not start.
 * @property {number} backendIndex Its place among the backend's targets; -1 where it has no backend of ours.
 * @property {RenderedConfig[]} configs
 * @property {Finding[]} findings
 */

export const BACKEND_ID = 'backend';
/** An application gets this long to listen, or a longer --timeout. */
const LEAST_START_MS = 30_000;
const NOT_FRESH = {
  code: 'memory-not-fresh',
  message: 'A running proxy may reuse memory that it already has, so it has no memory per connection.',
};

/** @param {ProxySpec} spec */
export const proxyIdOf = ({ name }) => `proxy ${name}`;

/**
 * Only what a proxy itself did is held against it.
 * @param {'proxy' | 'backend' | 'generator'} role
 * @param {unknown} error
 * @returns {Finding}
 */
export function startFinding(role, error) {
  if (error instanceof UsageError) throw error;
  const isOwnFault = error instanceof (role === 'proxy' ? StartError : MeasureError);
  return isOwnFault
    ? { code: `${role}-did-not-start`, message: messageOf(error) }
    : { code: 'rig-failed', message: `wsbattle could not start the ${role}:\n${messageOf(error)}` };
}

/**
 * @param {Session} session
 * @param {ProxySpec[]} specs
 * @param {number[] | undefined} cpus
 * @returns {Promise<{ endpoints: Endpoint[][], configs: RenderedConfig[] }>}
 */
async function startBackend({ plan, topology, point, tls }, specs, cpus) {
  const { backend: host, proxy, loads } = topology;
  const { load } = point;
  const peakConnections = expectedPeak(load).connections;
  const ports = {
    portCount: Math.max(point.backends, Math.ceil(peakConnections / proxy.connectionsPerPort)),
    fixedPort: plan.backendPort,
  };
  const targets = specs.map((spec) => ({
    address: addressFor(host, isDirect(spec) ? loads : [proxy]),
    tls: isDirect(spec) ? tls : null,
  }));
  if (plan.application) {
    const address = addressFor(host, specs.some(isDirect) ? [...loads, proxy] : [proxy]);
    const setup = {
      ...ports,
      portCount: point.backends,
      address,
      readyWithinMs: Math.max(LEAST_START_MS, load.timeoutMs),
      cpus,
    };
    const endpoints = await host.rig('startApplication', BACKEND_ID, { ...setup, application: plan.application });
    return { endpoints: specs.map(() => endpoints), configs: [] };
  }
  if (!plan.httpBackend) {
    const rehearsal = rehearsalSize({ ...load, urls: specs.map(() => '') }, WHOLE);
    const setup = {
      ...ports,
      targets,
      peakConnections: peakConnections * specs.length,
      rehearsal,
      cpus,
      isApart: load.events.some(({ action }) => action === 'kill-backend'),
      isPipelined: load.pipeline > 1,
      broadcasts: Boolean(load.script?.hasDeliveries),
    };
    return { endpoints: await host.rig('startEcho', BACKEND_ID, setup), configs: [] };
  }
  const workers = cpus?.length ?? host.machine.cpus;
  const setup = {
    ...targets[0],
    peakConnections,
    workers,
    cpus,
    vars: specs[0].vars,
    responseBytes: load.payloadBytes,
  };
  const { programs } = plan.httpBackend;
  const { endpoints, configs } = await host.rig('startPrograms', BACKEND_ID, 'backend', programs, setup, {
    ...ports,
    backends: [],
  });
  return { endpoints: [endpoints], configs: configs.map((config) => ({ ...config, file: `backend ${config.file}` })) };
}

/**
 * @param {Session} session
 * @param {ProxySpec} spec
 * @param {Endpoint[]} backends
 * @param {number[] | undefined} cpus
 * @returns {Promise<Pick<RunningTarget, 'url' | 'configs' | 'findings'>>}
 */
async function startProxy({ plan, topology, point, tls }, spec, backends, cpus) {
  const { proxy: host, loads } = topology;
  const { load, proxyWorkers } = point;
  const urlOf = (/** @type {Endpoint[]} */ [{ address, port }]) =>
    `${tls ? 'wss' : 'ws'}://${hostAndPort(address, port)}${point.path ?? '/'}`;
  if (spec.pid !== null) await host.rig('attach', proxyIdOf(spec), spec.pid);
  if (spec.programs.length === 0) {
    // An origin alone leaves the path open.
    const url = spec.url?.replace(/(?<=^\w+:\/\/[^/?]*)\/?$/, (end) => point.path ?? end) ?? urlOf(backends);
    return { url, configs: [], findings: spec.pid !== null && plan.command === 'battle' ? [NOT_FRESH] : [] };
  }

  const peakConnections = expectedPeak(load).connections;
  const setup = {
    address: addressFor(host, loads),
    peakConnections,
    workers: proxyWorkers,
    tls,
    cpus,
    vars: spec.vars,
    reloads: load.events.some(({ action }) => action === 'reload'),
    killsBackend: load.events.some(({ action }) => action === 'kill-backend'),
    responseBytes: point.http && load.payloadBytes,
  };
  const wiring = { backends, portCount: 1, fixedPort: null };
  const { endpoints, configs, workers, neededWorkers } = await host.rig(
    'startPrograms',
    proxyIdOf(spec),
    'proxy',
    spec.programs,
    setup,
    wiring,
  );
  const ownWorkers = spec.programs[0].config?.ownWorkers;
  const count = ownWorkers ?? workers;
  const why =
    !ownWorkers && workers <= neededWorkers
      ? `to fit ${formatCount(peakConnections)} connections under the limits on open files and ports`
      : 'by its own config, so it is not like the others';
  const ran = ownWorkers ? counted(count, 'worker', 'workers') : counted(count, 'worker process', 'worker processes');
  const code = count > proxyWorkers ? 'more-processes' : ownWorkers && count < proxyWorkers && 'fewer-workers';
  const message = `Ran ${ran} in place of ${proxyWorkers}, ${why}.`;
  return { url: urlOf(endpoints), configs, findings: code ? [{ code, message }] : [] };
}

/**
 * Starts a fresh backend, and each target's proxy in front of it. One that fails leaves the others running.
 * @param {Session} session
 * @param {Record<string, number[]> | null} cpus
 * @returns {Promise<RunningTarget[]>}
 */
export async function startRig(session, cpus) {
  const { plan, targets } = session;
  const backed = targets.filter((spec) => hasBackend(spec, plan));
  const backend = backed.length > 0 ? startBackend(session, backed, cpus?.backend) : null;
  return Promise.all(
    targets.map(async (spec) => {
      const backendIndex = backed.indexOf(spec);
      /** @type {'backend' | 'proxy'} */
      let role = 'backend';
      try {
        const { endpoints = [], configs = [] } = (backendIndex === -1 ? null : await backend) ?? {};
        role = 'proxy';
        const proxy = await startProxy(session, spec, endpoints[backendIndex] ?? [], cpus?.proxy);
        return { spec, backendIndex, ...proxy, configs: [...proxy.configs, ...configs] };
      } catch (error) {
        return { spec, backendIndex, url: null, configs: [], findings: [startFinding(role, error)] };
      }
    }),
  );
}
