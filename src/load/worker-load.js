import { fromEpochMs, nowMs, sleepUntil } from '../base/clock.js';
import { addCounts, clamp } from '../base/numbers.js';
import { isAllPaced } from '../plan/schedule.js';
import { redactFor } from '../plan/secrets.js';
import { loadGenerator } from '../users/echo/generator.js';
import { EchoKind } from '../users/echo/kind.js';
import { Deferred } from './deferred.js';
import { Meter } from './meter.js';
import { Sweeper } from './sweeper.js';
import { TargetLoad } from './target-load.js';
import { Ticker } from './ticker.js';

/** @import { Load, Report } from './load-group.js' */

const CLOCK = { nowMs, setTimeout, clearTimeout, setImmediate };
/** How long an interrupted run waits for the replies in flight. */
const STOP_GRACE_MS = 1000;
const LISTENING_MS = 1000;
/** A turn waits no longer than this for the next of its replies. */
const TURN_PATIENCE_MS = 1000;
const INTERRUPTED = { code: 'interrupted', detail: 'the run was stopped before the reply came' };

/** @param {TargetLoad[]} targets */
const endOf = (targets) => Promise.all(targets.map(({ ended }) => ended));

/**
 * The code that a plan's users run. The echo user is spared the time that the steps' code takes to load.
 * @param {import('../plan/load-plan.js').LoadPlan} plan
 */
export async function loadUserCode(plan) {
  const { generatorPath, binary, payloadBytes, script } = plan;
  return {
    generate: generatorPath === null ? null : await loadGenerator(generatorPath, binary, payloadBytes),
    makeStepKind: script && (await (await import('../users/steps/kind.js')).loadScript(plan, script)),
  };
}

/**
 * The load of one worker process, on all targets.
 * @implements {Load}
 */
export class WorkerLoad {
  /** @type {Report['findings']} */
  #findings = [];
  /** @type {Meter | null} */
  #meter = null;
  #isBroken = false;
  #ticker = new Ticker(CLOCK);
  #deferred = new Deferred(CLOCK);
  #plan;
  #targets;
  #ended;
  #sweeper;

  /**
   * @param {import('./worker-job.js').WorkerJob} job
   * @param {import('../users/echo/generator.js').Generate | null} generate
   * @param {Awaited<ReturnType<typeof import('../users/steps/kind.js').loadScript>> | null} [makeStepKind]
   * @param {typeof TargetLoad} [Target] A trace brings a subclass, which looks on.
   */
  constructor(job, generate, makeStepKind = null, Target = TargetLoad) {
    const { plan } = job;
    const onFault = (/** @type {string} */ cause) =>
      this.#break('generator-failed', `The --generator module stopped the run: ${redactFor(cause, plan)}.`);
    /** @type {import('./target-load.js').Workplace} */
    const workplace = {
      clock: CLOCK,
      ticker: this.#ticker,
      deferred: this.#deferred,
      makeKind: (counter, isOvertime, index) =>
        makeStepKind?.(counter, index, (message) => this.#break('module-failed', message)) ??
        new EchoKind(plan, counter, generate && { generate, binary: plan.binary, nowMs, isOvertime, onFault }),
    };
    this.#plan = plan;
    this.#targets = plan.urls.map((_, index) => new Target(job, index, workplace));
    this.#ended = endOf(this.#targets);
    this.#sweeper = new Sweeper(
      this.#targets.map(({ users }) => users),
      clamp(plan.timeoutMs / 10, 5, 250),
    );
  }

  /**
   * @param {string} code
   * @param {string} message
   */
  #break(code, message) {
    if (this.#isBroken) return;
    this.#isBroken = true;
    this.#findings.push({ code, message });
    setImmediate(() => this.stop({ targets: [...this.#targets.keys()] }));
  }

  /** @param {number[]} indexes */
  #pick(indexes) {
    return indexes.map((index) => this.#targets[index]);
  }

  /** @param {number[]} talkers */
  #begin(talkers) {
    for (const target of this.#pick(talkers)) target.noteUnasked();
    this.#meter ??= new Meter();
    return this.#meter;
  }

  /** @type {Load['listen']} */
  async listen({ targets }) {
    await Promise.all(
      this.#pick(targets).map(async (target) => {
        target.openListener();
        while (target.listenerState === 'opening') await sleepUntil(nowMs() + 5);
        if (target.listenerState === 'listening') await sleepUntil(nowMs() + LISTENING_MS, target.ended);
      }),
    );
    return targets.filter((index) => this.#targets[index].hasHeardStray);
  }

  /** @type {Load['open']} */
  async open({ atEpochMs, targets, talkers, pauses }) {
    const atMs = fromEpochMs(atEpochMs);
    await sleepUntil(atMs, this.#ended);
    const meter = this.#begin(talkers);
    await Promise.all(
      this.#pick(targets).map(async (target) => {
        target.open(atMs);
        await target.settled;
        if (pauses) target.pause(nowMs());
      }),
    );
    if (this.#plan.durationMs !== null) meter.endOpening();
  }

  /** @type {Load['send']} */
  async send({ atEpochMs, openingMs, talkers }) {
    const { durationMs, warmupMs } = this.#plan;
    const atMs = fromEpochMs(atEpochMs);
    // A pacer keeps the moment itself, and needs the time until then to line its users up.
    if (openingMs === 0 || !isAllPaced(this.#plan)) await sleepUntil(atMs, this.#ended);
    const meter = this.#begin(talkers);
    for (const target of this.#targets) target.play({ atMs, openingMs, fromMs: 0, toMs: null });
    this.#deferred.shuffle();
    if (durationMs !== null || warmupMs > 0) {
      await sleepUntil(atMs + warmupMs, this.#ended);
      meter.beginWindow();
      await sleepUntil(atMs + warmupMs + (durationMs ?? 0), this.#ended);
    }
    await Promise.all(this.#targets.map((target) => target.whenFinished()));
    this.#endSending();
  }

  /** @type {Load['turn']} */
  async turn({ target: index, openingMs, fromMs, toMs, talkers }) {
    const { durationMs, warmupMs } = this.#plan;
    const target = this.#targets[index];
    const meter = this.#begin(talkers);
    if (fromMs >= warmupMs && (durationMs !== null || warmupMs > 0)) meter.beginWindow();
    const leftOverCount = fromMs === 0 ? 0 : target.pendingCount;
    const atMs = nowMs();
    target.play({ atMs, openingMs, fromMs, toMs });
    const endMs =
      toMs === null ? atMs + (durationMs === null ? 0 : warmupMs + durationMs - fromMs) : atMs + toMs - fromMs;
    await sleepUntil(endMs, target.ended);
    if (toMs === null) await target.whenFinished();
    const allowedCount = Number.isFinite(leftOverCount) ? leftOverCount : 0;
    let { pendingCount } = target;
    for (let movedAtMs = nowMs(); pendingCount > allowedCount && nowMs() - movedAtMs < TURN_PATIENCE_MS;) {
      await sleepUntil(nowMs() + 1);
      if (target.pendingCount !== pendingCount) movedAtMs = nowMs();
      ({ pendingCount } = target);
    }
    return { waitMs: Math.max(0, nowMs() - endMs), growthMs: target.growthMs, isDrained: pendingCount <= allowedCount };
  }

  #endSending() {
    if (this.#plan.durationMs === null) this.#meter?.stopWatching();
    else this.#meter?.endWindow();
  }

  /** @type {Load['close']} */
  async close({ atEpochMs }) {
    this.#endSending();
    for (const target of this.#targets) target.hold(fromEpochMs(atEpochMs));
    await sleepUntil(fromEpochMs(atEpochMs), this.#ended);
    await Promise.all(this.#targets.map((target) => target.close()));
    await this.#ended;
    this.#sweeper.stop();
    this.#ticker.stop();
    const use = this.#meter?.finish();
    for (const [index, target] of this.#targets.entries()) {
      target.finish(use);
      if (!target.hitFileLimit) continue;
      const message = 'Connections had to wait for others to close, for lack of open files.';
      this.#findings.push({ target: index, code: 'open-files-capped', message });
    }
  }

  /** @type {Load['stop']} */
  async stop({ targets: indexes }) {
    const targets = this.#pick(indexes);
    for (const target of targets) target.windDown();
    await sleepUntil(nowMs() + STOP_GRACE_MS, endOf(targets));
    for (const target of targets) target.forEachUser((user) => user.abandon(INTERRUPTED));
  }

  async tally() {
    return this.#targets.map(({ tally }) => tally);
  }

  async poll() {
    /** @type {Report} */
    const report = { recordings: [], findings: this.#findings.splice(0), isBroken: this.#isBroken, unreported: {} };
    for (const [index, target] of this.#targets.entries()) {
      const { recordings, unreported } = target.poll();
      report.recordings.push(...recordings.map((recording) => ({ target: index, recording })));
      addCounts(report.unreported, unreported);
    }
    return report;
  }
}
