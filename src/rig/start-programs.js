import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { MeasureError } from '../base/errors.js';
import { processesIn } from '../host/process-tree.js';
import { makeScratchFolder } from '../host/scratch.js';
import { freePorts, waitUntilListening } from './ports.js';
import { launchProgram, nameOf } from './program.js';
import { readRequestLog } from './request-log.js';
import { Service } from './service.js';
import { processesNeeded, templateView } from './view.js';

/** @import { Duty, Endpoint } from './view.js' */
/** @typedef {{ endpoints: Endpoint[], configs: { file: string, text: string }[], processes: number }} Started */

/** @param {Duty} duty */
function filesFor({ tls, responseBytes }) {
  return {
    ...(tls && { 'cert.pem': tls.cert, 'key.pem': tls.key, 'both.pem': tls.key + tls.cert }),
    ...(responseBytes !== null && { payload: randomBytes(responseBytes) }),
  };
}

/**
 * Starts a chain of programs from its far end, so that each finds the next one listening.
 * @param {'proxy' | 'backend'} role
 * @param {import('./program.js').Program[]} chain
 * @param {Duty} duty
 * @param {{ backends: Endpoint[], portCount: number, fixedPort: number | null }} wiring
 * @param {import('../base/teardown.js').Teardown} teardown
 * @returns {Promise<Started & { service: Service }>}
 */
export async function startPrograms(role, chain, duty, { backends, portCount, fixedPort }, teardown) {
  const scratch = makeScratchFolder();
  teardown.add(scratch.remove);
  const needed = processesNeeded(duty.peakConnections, 2);
  const workers = Math.max(duty.workers, needed);
  /** @type {{ name: string, child: import('../host/child.js').Child, folder: string }[]} */
  const running = [];
  const stopAll = () => Promise.all(running.map(({ child }) => child.stop()));
  teardown.add(stopAll);
  const configs = [];
  let endpoints = backends;

  for (const [position, program] of [...chain.entries()].reverse()) {
    const ownDuty = position === 0 ? duty : { ...duty, address: '127.0.0.1', tls: null };
    const ports = await freePorts(ownDuty.address, portCount, fixedPort);
    // Threads share one open-file limit, so more files take more copies of the program, all on one port.
    const copies = program.scale === 'threads' ? needed : 1;
    const processes = program.scale === 'threads' ? copies : workers;
    const view = templateView(ownDuty, {
      ports,
      backends: endpoints,
      workers: Math.ceil(workers / copies),
      processes,
      isBackend: role === 'backend',
    });
    endpoints = ports.map((port) => ({ address: ownDuty.address, port }));
    for (let copy = 0; copy < copies; copy++) {
      const folder = join(scratch.path, `${position}-${copy}`);
      const { child, config } = launchProgram(program, { folder, view, files: filesFor(ownDuty), cpus: duty.cpus });
      running.push({ name: nameOf(program), child, folder });
      if (config && copy === 0) configs.push(config);
      // A program that has quit of its own accord may have left a daemon behind.
      teardown.add(() => child.hasQuit && processesIn(folder).map((pid) => process.kill(pid, 'SIGKILL')));
      await waitUntilListening(child, nameOf(program), endpoints[0]);
    }
  }

  const service = new Service(role, running, async () => {
    // A program writes out its buffered log as it stops.
    await stopAll();
    const requestLog = await readRequestLog(join(running[running.length - 1].folder, 'requests.log'));
    return { requestLog, served: requestLog && { connections: requestLog.connections, messages: requestLog.requests } };
  });
  await service.sampler.settle();
  const fault = service.fault();
  if (fault) throw new MeasureError(fault.message);
  return { service, endpoints, configs, processes: workers };
}
