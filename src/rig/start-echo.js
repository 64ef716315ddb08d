import { fileURLToPath } from 'node:url';
import { sumOf } from '../base/numbers.js';
import { Child, callsTo } from '../host/child.js';
import { usableCpuCount } from '../host/placement.js';
import { pinnedTls } from './certificate.js';
import { freePorts } from './ports.js';
import { Service } from './service.js';
import { processesNeeded } from './view.js';

/**
 * @typedef {object} EchoSetup One backend for several targets. Each has ports of its own, and so its own counts.
 * @property {{ address: string, tls: import('./certificate.js').Tls | null }[]} targets
 * @property {number} portCount For each target.
 * @property {number | null} fixedPort
 * @property {number} peakConnections Of all targets.
 * @property {{ messages: number, connections: number, payloadBytes: number } | null} rehearsal
 * @property {boolean} [broadcasts] Each message goes to all clients of its target, so one process must have them all.
 * @property {boolean} [isApart] Each port has a program of its own, which can be killed alone.
 * @property {boolean} [isPipelined]
 * @property {number[]} [cpus]
 */

const BACKEND_PATH = fileURLToPath(new URL('../echo/backend.js', import.meta.url));
/**
 * V8's top compiler sets in seconds after any short rehearsal, and holds echoes up while it works. It pays only where
 * many messages come in one read.
 */
const UNPIPELINED_FLAGS = ['--no-turbofan'];
const NAME = 'The echo backend';
const PATIENCE_MS = 10_000;

/**
 * @param {import('../echo/listener.js').Listener[]} listeners
 * @param {number} processes
 * @param {EchoSetup} setup
 * @param {import('../base/teardown.js').Teardown} teardown
 */
async function startProgram(listeners, processes, { rehearsal, cpus, isPipelined }, teardown) {
  const command = [process.execPath, ...(isPipelined ? [] : UNPIPELINED_FLAGS), BACKEND_PATH];
  const child = new Child(command, { cpus, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  teardown.add(() => child.kill());
  const backend = callsTo(child, { name: NAME, patienceMs: PATIENCE_MS });
  await backend.listen(listeners, processes);
  if (rehearsal) await backend.rehearse(rehearsal);
  /** @type {Promise<import('../echo/session.js').Served[]> | undefined} */
  let lastCounts;
  return {
    name: NAME,
    child,
    served: () => lastCounts ?? backend.served(),
    beforeKill() {
      lastCounts = backend.served({ halts: true });
      return Promise.resolve(lastCounts);
    },
  };
}

/**
 * @param {EchoSetup} setup
 * @param {import('../base/teardown.js').Teardown} teardown
 */
export async function startEcho(setup, teardown) {
  const { targets, portCount, fixedPort, peakConnections, cpus, broadcasts, isApart } = setup;
  const listeners = [];
  for (const [i, { address, tls }] of targets.entries()) {
    const options = tls && { cert: tls.cert, key: tls.key, ...pinnedTls(tls) };
    for (const port of await freePorts(address, portCount, fixedPort))
      listeners.push({ host: address, port, tls: options, room: broadcasts ? i : undefined });
  }
  const groups = isApart ? listeners.map((listener) => [listener]) : [listeners];
  const forCpus = Math.ceil((cpus?.length ?? usableCpuCount()) / groups.length);
  // The last one that is left gets all the connections.
  const processes = broadcasts ? 1 : Math.max(forCpus, processesNeeded(peakConnections, 1));
  const programs = await Promise.all(groups.map((own) => startProgram(own, processes, setup, teardown)));
  /**
   * @template T
   * @param {T[]} byListener
   */
  const byTarget = (byListener) => targets.map((_, i) => byListener.slice(i * portCount, (i + 1) * portCount));
  async function readAccounts() {
    /** @type {import('../echo/session.js').Served[]} */
    const counts = (await Promise.all(programs.map(({ served }) => served()))).flat();
    const served = byTarget(counts).map((own) => ({
      connections: sumOf(own, ({ connections }) => connections),
      messages: sumOf(own, ({ messages }) => messages),
      dropped: sumOf(own, ({ connections, closes }) => connections - closes),
      byBackend: own.map(({ connections }) => connections),
    }));
    return { served, requestLog: null };
  }
  return {
    service: new Service('backend', programs, { readAccounts }),
    endpoints: byTarget(listeners.map(({ host, port }) => ({ address: host, port }))),
  };
}
