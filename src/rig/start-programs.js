import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { MeasureError, StartError } from '../base/errors.js';
import { IS_LINUX } from '../host/proc.js';
import { countLeaves, processesIn } from '../host/process-tree.js';
import { makeScratchFolder } from '../host/scratch.js';
import { openLogSink } from './log-sink.js';
import { freePorts, waitUntilListening } from './ports.js';
import { nameOf, prepareProgram, withUsersLines } from './program.js';
import { readRequestLog } from './request-log.js';
import { Service } from './service.js';
import { varsForVersion } from './version-vars.js';
import { chainsNeeded, processesNeeded, templateView } from './view.js';

/** @import { Setup, Endpoint } from './view.js' */
/** @typedef {{ file: string, sha256: string, text: string, isBuiltIn: boolean, settings?: Record<string, string>, missing?: string[] }} RenderedConfig */

/**
 * @typedef {object} Started
 * @property {Endpoint[]} endpoints
 * @property {RenderedConfig[]} configs
 * @property {number} neededWorkers What the limits on files and ports called for.
 * @property {number} workers The most worker processes that a program of the chain really runs.
 */

/** @param {Setup} setup */
function filesFor({ tls, responseBytes }) {
  return {
    ...(tls && { 'cert.pem': tls.cert, 'key.pem': tls.key, 'both.pem': tls.key + tls.cert }),
    ...(responseBytes !== null && { payload: randomBytes(responseBytes) }),
  };
}

/**
 * Starts a chain of programs from its far end, so that each finds the next one listening.
 * @param {'proxy' | 'backend'} role
 * @param {import('../plan/proxy-spec.js').Program[]} chain
 * @param {Setup} setup
 * @param {{ backends: Endpoint[], portCount: number, fixedPort: number | null }} wiring
 * @param {import('../base/teardown.js').Teardown} teardown
 * @returns {Promise<Started & { service: Service }>}
 */
export async function startPrograms(role, chain, setup, { backends, portCount, fixedPort }, teardown) {
  const scratch = makeScratchFolder();
  teardown.add(scratch.remove);
  const needed = processesNeeded(setup.peakConnections, Math.max(...chain.map(({ filesEach }) => filesEach)));
  const chainCount = chain.length > 1 ? chainsNeeded(setup.peakConnections, needed) : 1;
  const workers = Math.max(setup.workers, needed, chainCount);
  /** @type {(import('./service.js').Running & { folder: string, position: number })[]} */
  const running = [];
  /** @type {import('../host/child.js').Child[]} */
  const children = [];
  const stopAll = () => Promise.all(children.map((child) => child.stop()));
  teardown.add(stopAll);
  const configs = [];
  let endpoints = backends;

  for (const [position, program] of [...chain.entries()].reverse()) {
    const ownSetup = position === 0 ? setup : { ...setup, address: '127.0.0.1', tls: null };
    // Threads share one open-file limit, so more files take more copies of the program.
    const copies = chainCount > 1 ? chainCount : program.scale === 'threads' ? needed : 1;
    // Clients know one port. Behind it, each copy of a chain has its own.
    const hasOwnPorts = chainCount > 1 && position > 0;
    if (copies > 1 && !IS_LINUX)
      throw new MeasureError(
        `${nameOf(program)} needs ${copies} processes on one port for this load, and only Linux spreads connections over them`,
      );
    const ports = await freePorts(ownSetup.address, hasOwnPorts ? copies : portCount, fixedPort);
    const vars = { ...(await varsForVersion(program)), ...setup.vars };
    const logSink = program.config?.needsLogSink ? await openLogSink(teardown) : undefined;
    const workersEach = Math.ceil(workers / copies);
    const upstreams = endpoints;
    endpoints = ports.map((port) => ({ address: ownSetup.address, port }));
    for (let copy = 0; copy < copies; copy++) {
      const folder = join(scratch.path, `${position}-${copy}`);
      const view = templateView(
        { ...ownSetup, vars },
        {
          ports: hasOwnPorts ? [ports[copy]] : ports,
          backends: chainCount > 1 && position < chain.length - 1 ? [upstreams[copy]] : upstreams,
          workers: workersEach,
          processes: program.scale === 'threads' ? copies : copies * workersEach,
          isBackend: role === 'backend',
          filesEach: program.filesEach,
          logSink,
          servers: program.config?.servers,
        },
      );
      const { launch, config, ...ways } = prepareProgram(program, {
        folder,
        view,
        files: filesFor(ownSetup),
        cpus: setup.cpus,
      });
      const endpoint = endpoints[hasOwnPorts ? copy : 0];
      const relaunch = async () => {
        const child = launch();
        children.push(child);
        // A program that has quit of its own accord may have left a daemon behind.
        teardown.add(() => child.hasQuit && processesIn(folder).map((pid) => process.kill(pid, 'SIGKILL')));
        await waitUntilListening(child, nameOf(program), endpoint).catch((error) => {
          throw config?.settings && error instanceof StartError
            ? new StartError(withUsersLines(error.message, config))
            : error;
        });
        return child;
      };
      if (config && copy === 0) configs.push(config);
      running.push({ name: nameOf(program), child: await relaunch(), relaunch, ...ways, folder, position });
    }
  }

  const service = new Service(role, running, {
    async readAccounts() {
      // A program writes out its buffered log as it stops.
      await stopAll();
      const requestLog = await readRequestLog(join(running[running.length - 1].folder, 'requests.log'));
      const served = requestLog && {
        connections: requestLog.connections,
        messages: requestLog.requests,
        dropped: null,
        byBackend: [],
      };
      return { requestLog, served: served ? [served] : [] };
    },
  });
  await service.settle(setup.cpus);
  const fault = service.fault();
  if (fault) throw new StartError(fault.message);
  const workerCounts = chain.map(() => 0);
  for (const { child, position } of running) workerCounts[position] += await countLeaves(child.pid);
  return { service, endpoints, configs, neededWorkers: workers, workers: Math.max(...workerCounts) };
}
