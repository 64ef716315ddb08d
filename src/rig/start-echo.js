import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { sumOf } from '../base/numbers.js';
import { KEY_EXCHANGE_GROUPS } from '../base/tls.js';
import { Child, callsTo } from '../host/child.js';
import { pinnedTls } from './certificate.js';
import { freePorts } from './ports.js';
import { Service } from './service.js';
import { processesNeeded } from './view.js';

const BACKEND_PATH = fileURLToPath(new URL('../echo/backend.js', import.meta.url));
const NAME = 'The echo backend';
const PATIENCE_MS = 10_000;

/**
 * @param {import('./view.js').Duty} duty
 * @param {{ portCount: number, fixedPort: number | null }} wiring
 * @param {import('../base/teardown.js').Teardown} teardown
 * @returns {Promise<import('./start-programs.js').Started & { service: Service }>}
 */
export async function startEcho({ address, peakConnections, tls, cpus }, { portCount, fixedPort }, teardown) {
  const processes = Math.max(cpus?.length ?? availableParallelism(), processesNeeded(peakConnections, 1));
  const ports = await freePorts(address, portCount, fixedPort);
  const child = new Child([process.execPath, BACKEND_PATH], { cpus, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  teardown.add(() => child.kill());
  const backend = callsTo(child, { name: NAME, patienceMs: PATIENCE_MS });
  const tlsOptions = tls && { cert: tls.cert, key: tls.key, ecdhCurve: KEY_EXCHANGE_GROUPS, ...pinnedTls(tls) };
  await backend.listen(
    ports.map((port) => ({ host: address, port, tls: tlsOptions })),
    processes,
  );
  const service = new Service('backend', [{ name: NAME, child }], async () => {
    /** @type {import('../echo/session.js').Served[]} */
    const served = await backend.served();
    const connections = sumOf(served, (counts) => counts.connections);
    const messages = sumOf(served, (counts) => counts.messages);
    return { served: { connections, messages }, requestLog: null };
  });
  return { service, endpoints: ports.map((port) => ({ address, port })), configs: [], processes };
}
