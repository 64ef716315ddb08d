import { hash } from 'node:crypto';
import { messageOf } from '../base/errors.js';
import { groupBy } from '../base/numbers.js';
import { formatQuantity } from '../base/quantity.js';
import { Teardown } from '../base/teardown.js';
import { describeTls } from '../base/tls.js';
import { takesPart } from '../plan/battle-plan.js';
import { makeResult } from '../results/result.js';
import { makeTls } from '../rig/certificate.js';
import { findCapacity } from './capacity.js';
import { orderTrials } from './order.js';
import { callRoll } from './roll-call.js';
import { Site } from './site.js';
import { BattleTrial } from './trial.js';

/** @import { BattlePlan } from '../plan/battle-plan.js' */
/** @import { Result } from '../results/schema.js' */
/** @import { Observer } from './observer.js' */

/**
 * @param {Site} site @param {import('./trial.js').Bout} bout @param {Result} result @param {Observer} observer
 */
async function fight(site, bout, result, observer) {
  const { spec, point, repeat, plan } = bout;
  const { label } = point.described;
  const rate = plan.findsCapacity && formatQuantity(point.load.messagesPerSecond ?? 0, 'rate');
  observer.onTrialStart([spec.name, label, rate, plan.repeats > 1 && `repeat ${repeat}`].filter(Boolean).join(', '));
  const battleTrial = new BattleTrial(site, bout);
  let hostLoss;
  const trial = await battleTrial.run(observer).finally(async () => {
    hostLoss = await site.clear();
  });
  if (hostLoss) trial.findings.unshift({ code: 'host-lost', message: messageOf(hostLoss) });
  const { messagesPerSecond } = point.load;
  observer.diagnose(trial, { ...point.described.workload, ...(messagesPerSecond && { rate: messagesPerSecond }) });
  if (!result.configs.some((config) => config.target === spec.name && config.point === label)) {
    result.configs.push(
      ...battleTrial.configs.map((config) => ({
        target: spec.name,
        point: label,
        sha256: hash('sha256', config.text),
        ...config,
      })),
    );
  }
  return trial;
}

/** @param {Result} result */
function unequalTls({ trials }) {
  const secured = trials.filter(({ negotiated }) => negotiated.tlsVersion);
  const settingsOf = (/** @type {typeof trials[number]} */ { negotiated }) => describeTls(negotiated);
  const unequal = [...groupBy(secured, ({ point }) => point).values()]
    .map((own) => [...groupBy(own, settingsOf)])
    .find((kinds) => kinds.length > 1);
  const evidence = unequal?.map(([settings, [{ target }]]) => `${target} used ${settings}`).join('; ');
  return evidence
    ? [
        {
          code: 'unequal-tls',
          message: `The proxies did not negotiate alike, so their costs do not compare: ${evidence}.`,
        },
      ]
    : [];
}

/** @param {BattlePlan} plan @param {Site} site @param {Observer} observer */
async function fightAll(plan, site, observer) {
  const { present, versions, findings } = await callRoll(plan, site);
  const { title, source, control, repeats, alsoShown, thresholds, published, claims } = plan;
  const fitting = plan.points.filter(({ proxyWorkers }) => proxyWorkers <= site.proxy.machine.cpus);
  const battlePoints = plan.staysWithinCpus && fitting.length > 0 ? fitting : plan.points;
  const targets = present.map(({ name }) => name);
  const points = battlePoints.map(({ described }) => described);
  const result = makeResult({
    command: 'battle',
    title,
    source,
    targets,
    control,
    bare: plan.bare,
    repeats,
    points,
    alsoShown,
    thresholds,
    published,
    claims,
  });
  Object.assign(result, { environment: site.describe(), versions: { ...result.versions, ...versions }, findings });

  const order = orderTrials(battlePoints, (point) => present.filter((spec) => takesPart(spec, point)), repeats);
  observer.onPlanned(result, order.length);
  /** @type {Map<string, import('../rig/certificate.js').Tls | null>} */
  const certificates = new Map();
  for (const { point, contestant: spec, repeat } of order) {
    if (observer.signal.aborted) return result;
    const tlsChoice = JSON.stringify(point.tls);
    if (!certificates.has(tlsChoice)) certificates.set(tlsChoice, point.tls && (await makeTls(point.tls)));
    const bout = { plan, point, spec, repeat, tls: certificates.get(tlsChoice) ?? null };
    /** @param {number} messagesPerSecond */
    const atRate = (messagesPerSecond) =>
      fight(site, { ...bout, point: { ...point, load: { ...point.load, messagesPerSecond } } }, result, observer);
    const trial = await (plan.findsCapacity
      ? findCapacity(point.load.messagesPerSecond ?? 0, atRate, (step) => observer.judge(step, result), observer.signal)
      : fight(site, bout, result, observer));
    result.trials.push(trial);
    await observer.onTrialEnd(result);
    if (trial.findings.some(({ code }) => code === 'host-lost')) return result;
  }
  result.findings.push(...unequalTls(result));
  result.complete = !observer.signal.aborted;
  return result;
}

/**
 * @param {BattlePlan} plan
 * @param {{ ssh: string[], remoteCommand: string }} access
 * @param {Observer} observer
 */
export async function runBattle(plan, access, observer) {
  const teardown = new Teardown();
  try {
    return await fightAll(plan, await Site.connect(plan.hosts, access, teardown), observer);
  } finally {
    await teardown.run();
  }
}
