import { availableParallelism, totalmem } from 'node:os';
import { messageOf } from '../../base/errors.js';
import { EXIT } from '../../base/exit-codes.js';
import { formatCount } from '../../base/quantity.js';
import { Agent } from '../../experiment/agent.js';
import { greetHost } from '../../experiment/host.js';
import { inspectProxy } from '../../experiment/inventory.js';
import { spareSourceAddresses } from '../../host/addresses.js';
import {
  ephemeralPorts,
  listenBacklog,
  openFileLimit,
  REMEDIES,
  socketsPerProcess,
  sysctl,
} from '../../host/limits.js';
import { readMemory } from '../../host/memory.js';
import { assignableCpus } from '../../host/placement.js';
import { MOST_ADDED_WORKERS } from '../../load/worker-job.js';
import { wrkVersion } from '../../load/wrk/wrk.js';
import { builtInProxies } from '../../plan/built-ins.js';
import { planProxy } from '../../plan/proxy-spec.js';
import { printDocument } from '../outputs.js';

/** @import { Line } from '../../report/blocks.js' */

/** An idle connection, in the worker and in the kernel. */
const BYTES_PER_CONNECTION = 8000;

/** @returns {Promise<Line[]>} */
async function programLines() {
  const host = await greetHost(new Agent(), null);
  const proxies = builtInProxies()
    .map((name) => planProxy(name, '.'))
    .filter(({ programs }) => programs.length > 0);
  const inspections = [
    ...proxies.map((spec) => ({ label: spec.name, inspection: inspectProxy(host, spec) })),
    {
      label: 'wrk',
      inspection: wrkVersion().then(
        (version) => ({ version }),
        (error) => ({ missing: messageOf(error) }),
      ),
    },
  ];
  return Promise.all(
    inspections.map(async ({ label, inspection }) => {
      const found = await inspection;
      return 'version' in found
        ? { label, text: found.version, tone: 'good' }
        : { label, text: found.missing, tone: 'warning' };
    }),
  );
}

export default async function doctor() {
  const [systemFiles] = sysctl('fs.file-max') ?? [];
  const [tracked] = sysctl('net.netfilter.nf_conntrack_max') ?? [];
  /** @type {[string, number | undefined, string][]} */
  const limits = [
    ['Open files per process', openFileLimit(), REMEDIES.openFiles],
    ['Ephemeral ports', ephemeralPorts(), REMEDIES.ports],
    ['Listen backlog', listenBacklog(), REMEDIES.backlog],
    ['Open files in all', systemFiles < 2 ** 32 ? systemFiles : undefined, REMEDIES.systemFiles],
    ['Tracked connections', tracked, REMEDIES.trackedConnections],
  ];
  const most = Math.floor(
    Math.min(
      MOST_ADDED_WORKERS * socketsPerProcess(),
      systemFiles ?? Number.POSITIVE_INFINITY,
      totalmem() / BYTES_PER_CONNECTION,
    ),
  );
  const toOneAddress = Math.min(most, ephemeralPorts());
  const onLoopback = spareSourceAddresses('127.0.0.1', 1).length > 0 ? most : toOneAddress;
  const machine = [
    {
      label: 'CPUs',
      text: `${availableParallelism()}; ${assignableCpus().length > 1 ? 'a proxy can have its own' : 'a proxy cannot have its own, which takes Linux, taskset and two CPUs'}`,
    },
    {
      label: 'Memory is',
      text:
        (await readMemory([process.pid])).kind === 'rss' ? 'RSS, which counts shared pages once per process' : 'PSS',
    },
  ];
  const rows = limits.flatMap(([name, value, remedy]) =>
    value === undefined ? [] : [[name, formatCount(value), remedy]],
  );
  await printDocument({
    title: 'wsbattle doctor',
    setUp: [{ lines: machine }, { title: 'Programs', lines: await programLines() }],
    tables: [{ head: ['Limit', 'Now', 'To raise it'], rows, keyColumns: 1, hasProse: true }],
    conclusions: [],
    outcome: {
      text: `This machine can hold about ${formatCount(onLoopback)} connections on loopback, and ${formatCount(toOneAddress)} to one remote address and port for each --local-address.`,
    },
  });
  return EXIT.held;
}
