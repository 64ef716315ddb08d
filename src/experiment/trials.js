import { diagnose } from '../analysis/findings.js';
import { epochMs } from '../base/clock.js';
import { messageOf } from '../base/errors.js';
import { formatTime } from '../base/quantity.js';
import { Teardown } from '../base/teardown.js';
import { LoadGroup } from '../load/load-group.js';
import { recogniseProtocol } from '../load/recognise.js';
import { hasBackend } from '../plan/experiment-plan.js';
import { redactFor } from '../plan/secrets.js';
import { shareOf, subdivide, WHOLE } from '../plan/split.js';
import { findingsOfTally } from '../results/deliveries.js';
import { Distribution } from '../results/distribution.js';
import { makeTrial } from '../results/trial.js';
import { inOwnTime } from '../results/usage.js';
import { pinnedTls } from '../rig/certificate.js';
import { actorFor } from './actor.js';
import { deliveriesOf, onHost } from './deliveries.js';
import { drive } from './drive.js';
import { BACKEND_ID, proxyIdOf, startFinding, startRig } from './start-rig.js';
import { assignCpus, clearHosts } from './topology.js';

/** @import { LoadPlan } from '../plan/load-plan.js' */
/** @import { Finding, Trial } from '../results/schema.js' */
/** @import { Observer } from './observer.js' */
/** @import { RunningTarget, Session } from './start-rig.js' */

const LATE_AFTER_MS = 250;

/**
 * The point's load, aimed at the targets that are up.
 * @param {Session} session
 * @param {RunningTarget[]} running
 * @returns {LoadPlan}
 */
function aimLoad({ point: { load }, tls }, running) {
  const { handshake } = load;
  const urls = running.map(({ url }) => url ?? '');
  if (!tls || running.some(({ spec }) => spec.url !== null)) return { ...load, urls };
  // The certificate is this run's own, so there is nothing to verify.
  const context = /** @type {typeof handshake.tls.context} */ ({ ...handshake.tls.context, ...pinnedTls(tls) });
  return { ...load, urls, handshake: { ...handshake, tls: { ...handshake.tls, verify: false, context } } };
}

/**
 * @param {Session} session
 * @param {LoadPlan} load
 * @param {Trial['cpus']} cpus
 */
async function startLoad({ plan, point, topology: { loads, proxy } }, load, cpus) {
  const parts = subdivide(plan.shard ?? WHOLE, loads.length);
  const trialEpochMs = plan.startAtEpochMs ?? epochMs();
  const started = loads.map((host, i) =>
    host.startLoad(onHost(load, host, trialEpochMs), parts[i], {
      http: point.http,
      cpus: host === proxy ? cpus?.generator : undefined,
    }),
  );
  // This loads the histogram library while the workers start, and not while they measure.
  setImmediate(() => new Distribution());
  await Promise.all(started);
  return new LoadGroup(loads.map((host) => host.load));
}

/**
 * A worker blanks only a connection's own row of --data, and a server may pass on what other users sent.
 * @param {import('../results/schema.js').Recording} recording
 * @param {LoadPlan} load
 */
function withoutOthersCells(recording, load) {
  if (!load.data) return recording;
  const { strayExample, errorDetails, steps } = recording;
  const blank = (/** @type {string} */ text) => text.replace(/(?<=: ).*/s, (quote) => redactFor(quote, load));
  const details = Object.entries(errorDetails).map(([code, text]) => [code, blank(text)]);
  return {
    ...recording,
    strayExample: strayExample && redactFor(strayExample, load),
    errorDetails: Object.fromEntries(details),
    steps: Object.fromEntries(
      Object.entries(steps).map(([name, step]) => [name, { ...step, example: step.example && blank(step.example) }]),
    ),
  };
}

/**
 * Loads the targets that are up, and reads what the rig has to say.
 * @param {Session} session
 * @param {RunningTarget[]} running
 * @param {Trial['cpus']} cpus
 * @param {Observer} observer
 * @param {Teardown} teardown
 * @returns {Promise<(Partial<Trial> & { findings: Finding[] })[]>}
 */
async function measure(session, running, cpus, observer, teardown) {
  const { plan, point, round, topology, idleCores } = session;
  const loadPlan = aimLoad(session, running);
  const proxyIds = running.map(({ spec }) => proxyIdOf(spec));
  let load;
  try {
    load = await (observer.tracer?.startLoad(loadPlan) ?? startLoad(session, loadPlan, cpus));
  } catch (error) {
    // A run has nothing else to go on with.
    if (plan.command === 'run') throw error;
    return running.map(() => ({ findings: [startFinding('generator', error)] }));
  }
  const lateMs = epochMs() - (plan.startAtEpochMs ?? Number.POSITIVE_INFINITY);
  const hasRig = running.some(
    ({ spec, backendIndex }) => spec.url === null || spec.pid !== null || backendIndex !== -1,
  );
  const rigHosts = hasRig ? [...new Set([topology.proxy, topology.backend])] : [];
  const indexes = [...running.keys()];
  const { startedAt, turns, measured } = await drive(load, loadPlan, {
    signal: observer.signal,
    inTurns: point.order === 'turns',
    startAtEpochMs: lateMs < 0 ? plan.startAtEpochMs : null,
    strangers: indexes.filter((i) => running[i].spec.url !== null || plan.application),
    actor: actorFor(topology, hasRig ? proxyIds[0] : null, teardown),
    // A host that is gone is noticed by `brokenTargets`.
    sample: (moment) => Promise.allSettled(rigHosts.map((host) => host.rig('sample', moment))),
    beforeTurns: () => idleCores.learn(proxyIds, point, topology.proxy),
    async brokenTargets() {
      const ids = (await Promise.all(rigHosts.map((host) => host.rig('faultyIds').catch(() => [BACKEND_ID])))).flat();
      return indexes.filter((i) => ids.includes(BACKEND_ID) || ids.includes(proxyIdOf(running[i].spec)));
    },
    onProgress: (progress) =>
      observer.onProgress({ ...progress, point, targets: running.map(({ spec }) => spec.name) }),
    onSecond:
      observer.onSecond &&
      ((i, second) =>
        observer.onSecond?.({ target: running[i].spec.name, point: point.described.label, repeat: round, ...second })),
  });

  /** @type {(host: Session['topology']['proxy'], id: string) => Promise<Awaited<ReturnType<import('../rig/rig.js').Rig['finish']>>>} */
  const finish = async (host, id) => (hasRig ? host.rig('finish', id).catch(() => null) : null);
  const proxies = await Promise.all(running.map(({ spec }) => finish(topology.proxy, proxyIdOf(spec))));
  const backend = await finish(topology.backend, BACKEND_ID);
  const late = lateMs > LATE_AFTER_MS && {
    code: 'shard-late',
    message: `Began ${formatTime(lateMs)} after --start-at.`,
  };
  const hints = await Promise.all(
    running.map(({ spec }, i) => recogniseProtocol(loadPlan, spec.url, measured[i].recording)),
  );
  return running.map(({ spec, backendIndex }, i) => {
    const { recording, findings, events } = measured[i];
    const proxy = proxies[i];
    const deliveries = deliveriesOf(recording, loadPlan, topology.loads);
    const ownBackend = backendIndex === -1 ? null : backend;
    const ranOn = cpus && spec.programs.length > 0 && proxy && proxy.cpus.length > 0 ? proxy.cpus : null;
    const strayed = ranOn?.some((cpu) => !cpus?.proxy.includes(cpu)) && {
      code: 'cpus-left',
      message: `The proxy was given CPU ${cpus?.proxy}, and moved to ${ranOn}.`,
    };
    return {
      ...withoutOthersCells(recording, loadPlan),
      startedAt,
      turns,
      events,
      deliveries,
      cpus: ranOn ? { ...cpus, proxy: ranOn } : cpus,
      proxy:
        proxy?.usage && turns > 0
          ? inOwnTime(proxy.usage, idleCores.of(proxyIds[i], point) ?? 0, recording, loadPlan)
          : (proxy?.usage ?? null),
      backend: ownBackend?.usage ?? null,
      served: ownBackend?.served[backendIndex] ?? null,
      requestLog: proxy?.requestLog ?? null,
      findings: [
        ...findings,
        ...findingsOfTally(deliveries),
        ...hints[i],
        ...(proxy?.findings ?? []),
        ...(ownBackend?.findings ?? []),
        ...[late, strayed].filter((finding) => !!finding),
      ],
    };
  });
}

/**
 * A finding's first line is ours. What follows is another program's log, which may quote anything.
 * @param {Finding} finding
 * @param {Session} session
 * @param {RunningTarget} target
 */
function withSafeLog({ code, message }, { plan, point }, { spec, url }) {
  const [ours, ...log] = message.split('\n');
  if (log.length === 0) return { code, message };
  const typed = [spec.vars, ...spec.programs.flatMap(({ env, config }) => [env, config?.secrets ?? []])]
    .flatMap(Object.values)
    .concat(plan.application?.command.slice(1) ?? [])
    .filter((value) => typeof value === 'string');
  return { code, message: `${ours}\n${redactFor(log.join('\n'), { ...point.load, urls: url ? [url] : [] }, typed)}` };
}

/**
 * The workload, with the rates that this very trial was to have.
 * @param {Session} session
 */
function ownWorkload({ plan, point: { load, described } }) {
  const share = shareOf(load.amount, plan.shard ?? WHOLE) / load.amount;
  return {
    ...described.workload,
    share,
    ...(load.messagesPerSecond && { rate: share * load.messagesPerSecond }),
    ...(load.connectionsPerSecond && { 'connect-rate': share * load.connectionsPerSecond }),
  };
}

/**
 * Fresh processes for some targets, a load through them, and a trial for each. Nothing is left running.
 * @param {Session} session
 * @param {Observer} observer
 * @returns {Promise<{ trial: Trial, configs: RunningTarget['configs'] }[]>}
 */
export async function runTrials(session, observer) {
  const { plan, point, topology, targets, round } = session;
  const isBacked = targets.some((spec) => hasBackend(spec, plan));
  const cpus = plan.command === 'battle' ? assignCpus(topology, point.proxyWorkers, isBacked) : null;
  const teardown = new Teardown();
  let started;
  let measured;
  let hostLoss;
  try {
    started = await startRig(session, cpus);
    const running = started.filter(({ url }) => url !== null);
    const parts = running.length > 0 ? await measure(session, running, cpus, observer, teardown) : [];
    measured = new Map(running.map((target, i) => [target, parts[i]]));
  } finally {
    await teardown.run();
    hostLoss = await clearHosts(topology);
  }
  return started.map((target) => {
    const { findings = [], ...parts } = measured.get(target) ?? {};
    const raised = [
      ...(hostLoss ? [{ code: 'host-lost', message: messageOf(hostLoss) }] : []),
      ...target.findings,
      ...findings,
      ...(observer.signal.aborted ? [{ code: 'interrupted', message: 'A signal cut this trial short.' }] : []),
    ];
    const { spec, configs } = target;
    const trial = makeTrial({
      target: spec.name,
      point: point.described.label,
      repeat: round,
      cpus,
      ...parts,
      findings: raised.map((finding) => withSafeLog(finding, session, target)),
    });
    return { trial: diagnose(trial, ownWorkload(session)), configs };
  });
}
