import { conclude } from '../analysis/conclusion.js';
import { diagnoseWhole } from '../analysis/findings.js';
import { openQuestions } from '../analysis/open-questions.js';
import { judgeStep } from '../analysis/outcome.js';
import { nowMs } from '../base/clock.js';
import { sumOf } from '../base/numbers.js';
import { counted, formatQuantity } from '../base/quantity.js';
import { Teardown } from '../base/teardown.js';
import { takesPart } from '../plan/experiment-plan.js';
import { REPEAT_FLAG } from '../plan/load-flags.js';
import { metricNamed } from '../results/metrics.js';
import { makeResult } from '../results/result.js';
import { makeTls } from '../rig/certificate.js';
import { findCapacity, unlessPastLimits } from './capacity.js';
import { easyShareOfRate } from './fit-rate.js';
import { IdleCores } from './idle-cores.js';
import { takeInventory } from './inventory.js';
import { completeObserver } from './observer.js';
import { rotated } from './order.js';
import { connectHosts, describeHosts } from './topology.js';
import { runTrials } from './trials.js';

/** @import { ExperimentPlan, PlannedPoint } from '../plan/experiment-plan.js' */
/** @import { ProxySpec } from '../plan/proxy-spec.js' */
/** @import { Result, Trial } from '../results/schema.js' */
/** @import { Observer } from './observer.js' */
/** @import { Session } from './start-rig.js' */

const MOST_FITTINGS = 3;

/** Takes an experiment through its rounds. */
class Runner {
  /** @type {Map<string, Promise<Session['tls']>>} */
  #certificates = new Map();
  #idleCores = new IdleCores();
  #plan;
  #topology;
  #observer;
  #targets;
  #points;
  #result;

  /**
   * @param {ExperimentPlan} plan
   * @param {Session['topology']} topology
   * @param {Awaited<ReturnType<typeof takeInventory>>} inventory
   * @param {Observer} observer
   */
  constructor(plan, topology, { present, versions, findings }, observer) {
    const { command, repeats } = plan;
    const { machine } = topology.proxy;
    const contested = plan.points.filter((point) => present.some((target) => takesPart(target, point)));
    const fitting = contested.filter(({ proxyWorkers }) => proxyWorkers <= machine.cpus);
    this.#plan = plan;
    this.#topology = topology;
    this.#observer = observer;
    this.#targets = present;
    this.#points = plan.staysWithinCpus && fitting.length > 0 ? fitting : contested;
    const blank = makeResult({
      ...plan.described,
      command,
      targets: present.map(({ name }) => name),
      points: this.#points.map(({ described }) => described),
      repeats: repeats === 'auto' ? 1 : repeats,
      autoRepeat: repeats === 'auto',
    });
    const environment = describeHosts(topology, command === 'battle');
    this.#result = { ...blank, environment, versions: { ...blank.versions, ...versions }, findings };
  }

  async run() {
    const { repeats } = this.#plan;
    await (repeats === 'auto' ? this.#repeatUntilDecided() : this.#repeat(repeats));
    const result = this.#result;
    return this.#concluded({
      ...result,
      complete: !this.#isCutShort,
      findings: [...result.findings, ...diagnoseWhole(result)],
    });
  }

  /** @param {Result} result */
  #concluded(result) {
    return { ...result, ...conclude(result) };
  }

  get #isCutShort() {
    const { signal } = this.#observer;
    const { trials } = this.#result;
    return signal.aborted || Boolean(trials.at(-1)?.findings.some(({ code }) => code === 'host-lost'));
  }

  /** @param {number} roundCount */
  async #repeat(roundCount) {
    const trialCount =
      roundCount * sumOf(this.#points, (point) => this.#targets.filter((target) => takesPart(target, point)).length);
    this.#observer.onPlanned(this.#result, { trialCount });
    for (let round = 1; round <= roundCount; round++)
      for (const index of this.#points.keys()) await this.#runRound(index, this.#targets, round);
  }

  /** Every point gets a round. After that, one is added only where a question is open and the time is enough. */
  async #repeatUntilDecided() {
    const { timeLimitMs } = this.#plan;
    const { plan: described } = this.#result;
    const endMs = nowMs() + timeLimitMs;
    const progress = this.#points.map(() => ({ round: 0, msPerTarget: 0 }));
    this.#observer.onPlanned(this.#result, { timeLimitMs });
    while (!this.#isCutShort) {
      const next = openQuestions(this.#result)
        .map(({ point, targets }) => ({ index: described.points.findIndex(({ label }) => label === point), targets }))
        .find(({ index, targets }) => {
          const { round, msPerTarget } = progress[index];
          return round === 0 || (round < Number(REPEAT_FLAG.max) && nowMs() + msPerTarget * targets.length <= endMs);
        });
      if (!next) return;
      const own = progress[next.index];
      described.repeats = Math.max(described.repeats, ++own.round);
      const targets = this.#targets.filter(({ name }) => next.targets.includes(name));
      own.msPerTarget = (await this.#runRound(next.index, targets, own.round)) / targets.length;
    }
  }

  /**
   * Where time is short, the backend alone sits out a point that is only about what proxies cost.
   * @param {ProxySpec} target
   * @param {number} index
   */
  #isOfUse({ name }, index) {
    const { autoRepeat, bare, targets, points, alsoShown, thresholds, claims } = this.#result.plan;
    if (!autoRepeat || !bare.includes(name) || bare.length === targets.length) return true;
    const names = [...points[index].metrics, ...alsoShown];
    return thresholds.length + claims.length > 0 || names.some((metric) => !metricNamed(metric).ofProxy);
  }

  /**
   * One trial for each target at a point.
   * @param {number} index
   * @param {ProxySpec[]} wanted
   * @param {number} round
   * @returns {Promise<number>} How long it took, less any tries at too high a rate.
   */
  async #runRound(index, wanted, round) {
    const { plan: described, trials } = this.#result;
    const targets = wanted.filter((target) => takesPart(target, this.#points[index]) && this.#isOfUse(target, index));
    for (let fittings = 0; ; fittings++) {
      const point = this.#points[index];
      const startedAtMs = nowMs();
      const firstTrial = trials.length;
      const groups = point.order === 'apart' ? rotated(targets, round).map((target) => [target]) : [targets];
      for (const group of groups) {
        if (this.#isCutShort || group.length === 0) break;
        trials.push(...(await this.#runGroup(point, group, round)));
        await this.#observer.onTrialEnd(this.#concluded(this.#result));
      }
      const mayFit = round === 1 && fittings < MOST_FITTINGS && !this.#isCutShort;
      const share = mayFit ? easyShareOfRate(trials.slice(firstTrial), point.load) : 1;
      if (share === 1 || !point.atLowerRate) return nowMs() - startedAtMs;
      trials.length = firstTrial;
      this.#points[index] = point.atLowerRate(share);
      described.points[index] = this.#points[index].described;
    }
  }

  /**
   * @param {PlannedPoint} point
   * @param {ProxySpec[]} targets
   * @param {number} round
   * @returns {Promise<Trial[]>}
   */
  async #runGroup(point, targets, round) {
    const { search } = point;
    if (!search) return this.#runSession(point, targets, round);
    /** @param {number} level */
    const measure = async (level) => {
      const load = search.loadAt(level);
      if (!load) return null;
      const running = this.#runSession({ ...point, load }, targets, round).then(([trial]) => trial ?? null);
      return level > search.first ? unlessPastLimits(running) : running;
    };
    return [await findCapacity(search, measure, (step) => judgeStep(step, this.#result), this.#observer.signal)];
  }

  /**
   * @param {PlannedPoint} point
   * @param {ProxySpec[]} targets
   * @param {number} round
   */
  async #runSession(point, targets, round) {
    const plan = this.#plan;
    const { load, described } = point;
    const description = [
      plan.command === 'battle' && targets.map(({ name }) => name).join(' + '),
      described.label,
      point.search?.of === 'users' && counted(load.amount, 'user'),
      (point.search?.of === 'rate' || described.fitted) &&
        formatQuantity(load.messagesPerSecond ?? load.connectionsPerSecond ?? 0, 'rate'),
      plan.repeats !== 1 && `round ${round}`,
    ];
    this.#observer.onTrialStart(description.filter(Boolean).join(', '));
    const tls = await this.#certificateFor(point);
    const idleCores = this.#idleCores;
    const outcomes = await runTrials(
      { plan, topology: this.#topology, point, targets, round, tls, idleCores },
      this.#observer,
    );
    const { configs: kept } = this.#result;
    for (const { trial, configs } of outcomes) {
      const place = { target: trial.target, point: trial.point };
      if (kept.some(({ target, point: label }) => target === place.target && label === place.point)) continue;
      for (const { isBuiltIn, text, ...config } of configs)
        kept.push({ ...place, ...config, text: isBuiltIn || plan.savesConfigs ? text : null });
    }
    return outcomes.map(({ trial }) => (plan.command === 'run' ? this.#fromFirstIdle(trial) : trial));
  }

  /**
   * A running server keeps the memory of earlier rounds, so only before the first was it idle.
   * @param {Trial} trial
   */
  #fromFirstIdle(trial) {
    const { proxy } = trial;
    const first = this.#result.trials[0]?.proxy;
    return proxy && first
      ? { ...trial, proxy: { ...proxy, idleMemoryBytes: Math.min(first.idleMemoryBytes, proxy.idleMemoryBytes) } }
      : trial;
  }

  /**
   * One certificate serves all targets and rounds.
   * @param {PlannedPoint} point
   */
  #certificateFor({ tls }) {
    const key = JSON.stringify(tls);
    const certificate = this.#certificates.get(key) ?? Promise.resolve(tls && makeTls(tls));
    this.#certificates.set(key, certificate);
    return certificate;
  }
}

/**
 * @param {ExperimentPlan} plan
 * @param {Partial<Observer>} observer
 * @returns {Promise<Result>}
 */
export async function runExperiment(plan, observer) {
  const teardown = new Teardown();
  try {
    const topology = await connectHosts(plan, teardown);
    return await new Runner(plan, topology, await takeInventory(plan, topology), completeObserver(observer)).run();
  } finally {
    await teardown.run();
  }
}
