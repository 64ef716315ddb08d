import { MeasureError } from '../base/errors.js';
import { formatCount } from '../base/quantity.js';
import { hostAndPort } from '../host/addresses.js';
import { ephemeralPorts, listenBacklog, openFileLimit, REMEDIES, socketsPerProcess } from '../host/limits.js';
import { IS_LINUX } from '../host/proc.js';

/** @import { ConfigTemplate } from '../plan/proxy-spec.js' */
/** @typedef {{ address: string, port: number }} Endpoint */

/**
 * @typedef {object} Setup What a proxy or backend is started for.
 * @property {string} address The one address to listen on.
 * @property {number} peakConnections
 * @property {number} workers
 * @property {import('./certificate.js').Tls | null} tls
 * @property {number | null} responseBytes Set in an HTTP workload.
 * @property {Record<string, string | number | boolean>} vars
 * @property {boolean} [reloads] An event is going to reload it.
 * @property {boolean} [killsBackend] An event is going to kill one.
 * @property {number[]} [cpus]
 */

/** The kernel spreads connections over processes by a hash, so some get more than their share. */
const HEADROOM = 1.15;
/** Other sockets, and those that have just closed, hold the rest. */
const USABLE_PORT_SHARE = 0.6;
const LEAST_CONNECTION_SLOTS = 1024;
const MOST_PROCESSES = 128;
/** After a reload, old workers stay for as long as their tunnels do. */
const RETIRING_PROCESSES = 15;

/**
 * How many processes it takes to keep within the open-file limit.
 * @param {number} peakConnections
 * @param {number} filesEach For each connection.
 */
export function processesNeeded(peakConnections, filesEach) {
  const needed = Math.ceil((peakConnections * filesEach * HEADROOM) / socketsPerProcess());
  if (needed <= MOST_PROCESSES) return needed;
  throw new MeasureError(
    `${formatCount(peakConnections)} connections need ${formatCount(needed)} processes under the limit of ${formatCount(openFileLimit())} open files. Raise it: ${REMEDIES.openFiles}`,
  );
}

/**
 * How many copies of a chain of programs it takes, since each hop within one has just one pair of addresses.
 * @param {number} peakConnections
 * @param {number} processCount What the open-file limit calls for.
 */
export function chainsNeeded(peakConnections, processCount) {
  const count = Math.ceil(peakConnections / (USABLE_PORT_SHARE * ephemeralPorts()));
  return count > 1 ? Math.max(count, processCount) : 1;
}

/** @type {(a: number, b: number) => number} */
const greatestCommonDivisor = (a, b) => (b === 0 ? a : greatestCommonDivisor(b, a % b));

/**
 * The fewest backends for each server of a group that leave all with an even share. Where the two are as many, each
 * server has its own, so that killing a backend kills one server.
 * @param {Endpoint[]} backends
 * @param {{ index: number, count: number }} server
 */
function backendsOfServer(backends, { index, count }) {
  const step = greatestCommonDivisor(backends.length, count);
  return backends.filter((_, i) => i % step === index % step);
}

/**
 * @param {Endpoint} backend
 * @param {number} index
 */
const viewOfBackend = ({ address, port }, index) => ({
  backend: hostAndPort(address, port),
  backendAddress: address,
  backendPort: port,
  index,
});

/**
 * The values that templates can use.
 * @param {Setup} setup
 * @param {{ ports: number[], backends: Endpoint[], workers: number, processes: number, isBackend: boolean, filesEach?: number, logSink?: string, servers?: ConfigTemplate['servers'] }} place
 */
export function templateView(
  { address, peakConnections, workers: askedWorkers, tls, responseBytes, reloads = false, killsBackend = false, vars },
  { ports, backends, workers, processes, isBackend, filesEach = 2, logSink, servers = {} },
) {
  const share = Math.ceil((peakConnections / processes) * HEADROOM);
  const connections = Math.min(Math.max(share, LEAST_CONNECTION_SLOTS), Math.floor(socketsPerProcess() / filesEach));
  const upstreams = backends.map(viewOfBackend);
  return {
    ...Object.fromEntries(
      Object.entries(servers).map(([name, server]) => [name, backendsOfServer(backends, server).map(viewOfBackend)]),
    ),
    address,
    port: ports[0],
    listen: hostAndPort(address, ports[0]),
    listeners: ports.map((port) => ({ port, listen: hostAndPort(address, port) })),
    ...upstreams[0],
    backends: upstreams,
    balances: upstreams.length > 1,
    workers,
    askedWorkers,
    processSlots: workers + RETIRING_PROCESSES,
    connections,
    allConnections: connections * processes,
    sockets: 2 * connections + 32,
    backlog: listenBacklog(),
    reusePort: IS_LINUX,
    tls: tls !== null,
    tlsVersion: tls?.version,
    tls13: tls?.version === '1.3',
    cipher: tls?.cipher,
    cipherIana: tls?.cipherIana,
    curves: 'X25519:prime256v1',
    http: responseBytes !== null,
    isBackend,
    logSink,
    reloads,
    killsBackend,
    root: process.getuid?.() === 0,
    vars,
  };
}

/** @param {Setup['vars']} vars */
export function templateNames(vars) {
  const setup = { address: '', peakConnections: 1, workers: 1, tls: null, responseBytes: null, vars };
  const view = templateView(setup, {
    ports: [0],
    backends: [{ address: '', port: 0 }],
    workers: 1,
    processes: 1,
    isBackend: false,
  });
  return [...Object.keys(view), 'folder', 'config', 'json', 'home', ...Object.keys(vars).map((name) => `vars.${name}`)];
}
