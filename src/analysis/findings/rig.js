import { counted, formatCount, formatShare } from '../../base/quantity.js';
import { describeTls } from '../../base/tls.js';
import { SATURATED_SHARE } from '../../results/metrics.js';
import { cpuShares } from '../../results/usage.js';
import { LEAST_SATURATED_MS } from './generator.js';

/** @import { FindingKind } from './kind.js' */

/** Lower than for one process, since processes that wait for each other cannot fill every gap. */
const SHARED_SATURATED_SHARE = 0.85;
/** With fewer for each backend, chance alone would leave one well short. */
const LEAST_BALANCED_CONNECTIONS = 20;
/** A process is idle below both: a share of a core, and less than any system call for each message or handshake. */
const IDLE_SHARE = 0.001;
const LEAST_CPU_MS_EACH = 0.0005;

/** @type {NonNullable<FindingKind['check']>} */
function countMismatch({ served, connections, messages, errors, findings }, workload) {
  if (!served || findings.some(({ code }) => code === 'generator-lost' || code === 'host-lost')) return null;
  const isHttp = workload.workload === 'http';
  // After failures the two ends do differ, but nothing can have been answered that the backend never saw.
  const isCovered = served.messages >= messages.answered && (isHttp || served.connections >= connections.opened);
  // wrk leaves out the requests that are in flight as it stops.
  const isExact = isHttp
    ? served.messages <= messages.sent + Number(workload.amount)
    : served.connections === connections.opened &&
      served.messages ===
        messages.sent + messages.untimed + connections.opened * Number(workload['first-messages'] ?? 0);
  const wasCutShort =
    Object.keys(errors).length > 0 ||
    findings.some(({ code }) => /^(interrupted|proxy-|generator-failed|module-failed)/.test(code));
  return (
    !(isCovered && (isExact || wasCutShort)) &&
    `The generator counted ${counted(connections.opened, 'connection')} and ${counted(messages.sent, 'message')}, but the backend ` +
      `${formatCount(served.connections)} and ${formatCount(served.messages)}.`
  );
}

/** @type {NonNullable<FindingKind['check']>} */
function proxyIsIdle({ proxy, rtt, handshake, findings }, { duration }) {
  if (!proxy || findings.some(({ code }) => code.startsWith('proxy-'))) return null;
  const carriedCount = (rtt?.count ?? 0) + (duration ? 0 : (handshake?.count ?? 0));
  const mostCpuMs = proxy.cpuMs + proxy.cpuStepMs;
  return (
    mostCpuMs < IDLE_SHARE * proxy.elapsedMs &&
    mostCpuMs < LEAST_CPU_MS_EACH * carriedCount &&
    'The sampled process and its descendants used next to no CPU, so the load did not go through them.'
  );
}

/** @type {NonNullable<FindingKind['checkWhole']>} */
function unequalTls({ trials, plan }) {
  const secured = trials.filter(({ negotiated }) => negotiated.tlsVersion && plan.command === 'battle');
  const unequal = [...Map.groupBy(secured, ({ point }) => point).values()]
    .map((own) => [...Map.groupBy(own, ({ negotiated }) => describeTls(negotiated))])
    .find((kinds) => kinds.length > 1);
  const evidence = unequal?.map(([settings, [{ target }]]) => `${target} used ${settings}`).join('; ');
  return evidence && `The proxies did not negotiate alike, so their costs do not compare: ${evidence}.`;
}

/** @type {NonNullable<FindingKind['checkWhole']>} */
function configIsFull({ configs, trials }) {
  for (const { target, settings } of configs) {
    const limit = Number(settings?.worker_connections);
    const isFull = trials.some(({ target: own, connections: { attempted, failed, peak }, errors }) => {
      const isTurnedAway = failed > 0 && ['hang-up', 'reset', 'http-500'].some((code) => code in errors);
      // Handshakes under way take their share too, and are not in the peak.
      return own === target && isTurnedAway && 2 * attempted > limit && 4 * peak > limit;
    });
    if (isFull)
      return `${target} has worker_connections ${limit}, and a WebSocket takes two, so each worker holds at most ${formatCount(Math.floor(limit / 2))}. That is the likely cause of its failed connections. Raise it, or give a smaller load with -A.`;
  }
  return false;
}

/** @type {Record<string, FindingKind>} The proxies, the backend and the machines that they run on. */
export const RIG_FINDINGS = {
  'proxy-did-not-start': { severity: 'void', isTargetsFault: true },
  'proxy-died': { severity: 'void', isTargetsFault: true },
  'proxy-frozen': { severity: 'void', isTargetsFault: true },
  'proxy-idle': {
    severity: 'void',
    check: proxyIsIdle,
    remedy: 'Give the pid of the process that carries the load, or a command that stays its parent.',
  },
  'backend-did-not-start': { severity: 'void' },
  'backend-died': { severity: 'void' },
  'backend-frozen': { severity: 'void' },
  'rig-failed': { severity: 'void' },
  'host-lost': { severity: 'void' },
  'event-failed': { severity: 'void' },
  'event-unfinished': {
    severity: 'void',
    remedy: 'Give it a longer load, or start a server in the background, with &.',
  },
  'reload-unseen': {
    severity: 'warning',
    isUnfair: true,
    remedy: "Check the manifest's reload, or it may not have taken place.",
  },
  'pid-ended': { severity: 'note' },
  'no-reconnect': {
    severity: 'note',
    check: ({ events }, { reconnect }) =>
      reconnect === undefined &&
      events.some(({ dropped }) => dropped > 0) &&
      'The users that an event dropped did not try to come back, so their drops are failures.',
    remedy: 'Add --reconnect 1s..5s, or whatever your clients wait.',
  },
  'count-mismatch': { severity: 'void', check: countMismatch, remedy: 'Something else answers, or uses the backend.' },
  'backend-saturated': {
    severity: 'warning',
    setsPace: true,
    check(trial) {
      const { backend: share } = cpuShares(trial);
      return (
        (trial.backend?.elapsedMs ?? 0) >= LEAST_SATURATED_MS &&
        share > SATURATED_SHARE &&
        `The backend was a bottleneck, at ${formatShare(share)} of a core.`
      );
    },
    remedy: 'Give it a machine of its own (--on backend=HOST), or lower the load.',
  },
  // Roles that share CPUs can use them up while none of them looks busy.
  'cpus-saturated': {
    severity: 'warning',
    setsPace: true,
    check(trial) {
      const { shared, sharers } = cpuShares(trial);
      return (
        trial.workers.some(({ elapsedMs }) => elapsedMs >= LEAST_SATURATED_MS) &&
        !trial.findings.some(({ code }) => code === 'generator-saturated' || code === 'backend-saturated') &&
        shared > SHARED_SATURATED_SHARE &&
        `The generator and the ${sharers.join(' and ')} used ${formatShare(shared)} of the CPUs that they share, so the machine set the pace.`
      );
    },
    remedy: 'Give each a machine of its own (--on), or lower the load.',
  },
  'cpus-left': { severity: 'warning', isUnfair: true, remedy: 'Take the CPU affinity out of its config.' },
  'tls-resumed': {
    severity: 'warning',
    isUnfair: true,
    check: ({ negotiated }, { keepalive }) =>
      keepalive === false &&
      negotiated.sessions === 'resumed' &&
      'This server resumes TLS sessions, so most handshakes were short ones, and the trial is not ranked.',
    remedy: 'Turn its session cache and tickets off.',
  },
  'connects-untimed': {
    severity: 'note',
    withholdsTimes: true,
    check: (_, { keepalive }) =>
      keepalive === false &&
      'wrk starts its clock after connecting and TLS, which are most of a request without keepalive, so there is no latency.',
    remedy: 'Compare the rates.',
  },
  'unequal-tls': { severity: 'warning', checkWhole: unequalTls },
  'backends-uneven': {
    severity: 'warning',
    check({ served, proxy }, { backends }) {
      const shares = served?.byBackend ?? [];
      const fairCount = (served?.connections ?? 0) / shares.length;
      return (
        Number(backends) > 1 &&
        proxy !== null &&
        fairCount >= LEAST_BALANCED_CONNECTIONS &&
        Math.min(...shares) < fairCount / 4 &&
        `The backends got ${shares.map(formatCount).join(', ')} connections.`
      );
    },
    remedy: 'Check that the config names every backend, and the way it balances.',
  },
  'backend-uncounted': {
    severity: 'note',
    checkWhole: ({ trials }) =>
      trials.some((trial) => trial.proxy && trial.backend && !trial.served) &&
      trials.every(({ served }) => !served) &&
      'This backend keeps no counts, so it was not checked that each proxy passed the load on to it.',
  },
  'memory-not-fresh': {
    severity: 'note',
    withholdsMemory: true,
    remedy: 'Let wsbattle start it, with a command.',
  },
  'proxy-missing': { severity: 'note' },
  'config-full': { severity: 'note', checkWhole: configIsFull },
  'more-processes': { severity: 'note' },
  'fewer-workers': { severity: 'note' },
  'rss-only': {
    severity: 'note',
    check: ({ proxy }) => proxy?.memoryKind === 'rss' && 'Memory is RSS, which counts shared pages once per process.',
    remedy: 'PSS takes Linux, and permission to inspect the process.',
  },
  'shared-cpus': {
    severity: 'note',
    check: ({ proxy, cpus }, workload) =>
      proxy &&
      'proxy-workers' in workload &&
      (!cpus || [cpus.generator, cpus.backend].some((list) => list?.includes(cpus.proxy[0]))) &&
      'The proxy had no CPUs of its own.',
    remedy: 'That takes Linux, taskset, and more CPUs than proxy workers.',
  },
};
