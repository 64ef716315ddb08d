import { epochMs, fromEpochMs, milestone, nowMs, sleepUntil } from '../base/clock.js';
import { shuffled, thousandths } from '../base/numbers.js';
import { mostOpen, scheduleMs, startsTogether, stepsOf } from '../plan/schedule.js';
import { settleEvent } from '../results/events.js';
import { Collector } from './collector.js';
import { awaitDeliveries } from './deliveries.js';
import { EventPlayer } from './events.js';
import { takeTurns } from './turns.js';

/**
 * @typedef {object} Progress
 * @property {'waiting' | 'listening' | 'opening' | 'warming up' | 'sending' | 'holding' | 'closing'} phase
 * @property {number} elapsedMs
 * @property {ReturnType<Collector['add']>} counts
 * @property {import('../load/load-group.js').Report['recordings']} recordings Those that came since the last time.
 */

/**
 * @typedef {object} Driving Targets go by their place among the plan's URLs.
 * @property {AbortSignal} signal
 * @property {boolean} inTurns
 * @property {number | null} startAtEpochMs
 * @property {number[]} strangers The targets that are not known to speak only when asked.
 * @property {(moment: import('../rig/service.js').Moment) => Promise<unknown>} sample
 * @property {() => Promise<void>} beforeTurns The connections are open, and all targets at rest.
 * @property {() => Promise<number[]>} brokenTargets Those that there is no point in loading any more.
 * @property {import('./events.js').Actor} actor
 * @property {(progress: Progress) => void} onProgress
 * @property {ConstructorParameters<typeof Collector>[1]} onSecond
 */

const POLL_MS = 250;
const SAMPLER_LEAD_MS = 100;
/** Time for a step to reach every worker, and for each connection to be lined up, before the moment that it names. */
const LEAD_MS = 20;
const LEAD_MS_PER_CONNECTION = 0.002;

/** Takes a load through its steps. */
class Drive {
  /** @type {Progress['phase']} */
  #phase = 'waiting';
  #originEpochMs;
  #turnCount = 0;
  /** @type {number[]} Those that were heard to speak unasked. */
  #talkers = [];
  /** @type {Set<number>} */
  #stopped = new Set();
  #allStopped = milestone();
  #load;
  #plan;
  #driving;
  #targets;
  #collector;
  #events;

  /**
   * @param {import('../load/load-group.js').Load} load
   * @param {import('../plan/load-plan.js').LoadPlan} plan
   * @param {Driving} driving
   */
  constructor(load, plan, driving) {
    this.#load = load;
    this.#plan = plan;
    this.#driving = driving;
    this.#targets = [...plan.urls.keys()];
    this.#events = new EventPlayer(plan.events, driving.actor);
    this.#originEpochMs = driving.startAtEpochMs ?? epochMs();
    this.#collector = new Collector(plan.urls.length, driving.onSecond);
  }

  async run() {
    const { signal } = this.#driving;
    const stopAll = () => this.#stop(this.#targets);
    signal.addEventListener('abort', stopAll);
    if (signal.aborted) stopAll();
    let collecting = Promise.resolve();
    const poller = setInterval(() => {
      collecting = collecting.then(() => this.#collect());
      // A caller's callback may throw. That ends the load, and comes out below.
      collecting.catch(stopAll);
      this.#driving.brokenTargets().then((targets) => this.#stop(targets));
    }, POLL_MS);
    await this.#takeSteps().finally(() => {
      clearInterval(poller);
      signal.removeEventListener('abort', stopAll);
    });
    await collecting.then(() => this.#collect());
    const measured = this.#collector.finish(this.#plan.reply !== 'none');
    return {
      startedAt: new Date(this.#originEpochMs).toISOString(),
      turns: this.#turnCount,
      measured: measured.map(({ recording, findings, eventTallies }) => ({
        recording,
        findings: [...findings, ...this.#events.findings],
        events: this.#events.done.map(({ atEpochMs, ...done }, i) => {
          const trialMs = thousandths(atEpochMs - this.#originEpochMs);
          return { ...done, trialMs, ...settleEvent(trialMs, eventTallies[i]) };
        }),
      })),
    };
  }

  /** @param {number[]} wanted */
  #stop(wanted) {
    const targets = wanted.filter((target) => !this.#stopped.has(target));
    if (targets.length === 0) return;
    for (const target of targets) this.#stopped.add(target);
    if (this.#isStopped) this.#allStopped.reach();
    this.#load.stop({ targets });
  }

  get #isStopped() {
    return this.#stopped.size === this.#targets.length;
  }

  async #collect() {
    const report = await this.#load.poll();
    if (report.isBroken) this.#stop(this.#targets);
    const counts = this.#collector.add(report);
    const { recordings } = report;
    this.#driving.onProgress({ phase: this.#phase, elapsedMs: epochMs() - this.#originEpochMs, counts, recordings });
  }

  async #takeSteps() {
    const { holdMs, durationMs } = this.#plan;
    const { inTurns, sample } = this.#driving;
    await this.#listen();
    await sleepUntil(fromEpochMs(this.#originEpochMs - SAMPLER_LEAD_MS), this.#allStopped.reached);
    await sample('start');
    this.#originEpochMs = Math.max(epochMs(), this.#isStopped ? 0 : this.#originEpochMs);
    this.#phase = 'opening';
    await (inTurns ? this.#sendInTurns() : this.#sendAtOnce());
    if (durationMs !== null) await sample('endWindow');
    if (holdMs !== null) await sample('notePeak');
    const atEpochMs = epochMs() + (holdMs ?? 0);
    const closed = this.#load.close({ atEpochMs });
    this.#phase = 'holding';
    if (durationMs === null && holdMs) await this.#playEvents(atEpochMs - holdMs, holdMs);
    await sleepUntil(fromEpochMs(atEpochMs), closed);
    this.#phase = 'closing';
    if (!this.#isStopped) this.#events.noteEnd();
    await closed;
    await this.#events.finish(nowMs() + this.#plan.timeoutMs, this.#allStopped.reached);
  }

  /**
   * @param {number} startEpochMs
   * @param {number} forMs
   */
  #playEvents(startEpochMs, forMs) {
    const { reached } = this.#allStopped;
    const stop = { reached, isReached: () => this.#isStopped, ask: () => this.#stop(this.#targets) };
    return this.#events.play(startEpochMs, forMs, stop);
  }

  /** Replies may be paired by their order only where the server does not speak unasked. */
  async #listen() {
    const { reply, expect, messages } = this.#plan;
    const { strangers } = this.#driving;
    if (reply !== 'auto' || expect !== null || messages === 0 || strangers.length === 0) return;
    await sleepUntil(fromEpochMs(this.#originEpochMs), this.#allStopped.reached);
    this.#phase = 'listening';
    this.#talkers = await this.#load.listen({ targets: strangers });
  }

  /** CPU counts from the start, unless a window or a warm-up says otherwise. */
  async #beginWindow() {
    const { durationMs, warmupMs } = this.#plan;
    if (durationMs !== null || warmupMs > 0) await this.#driving.sample('beginWindow');
    this.#phase = 'sending';
  }

  async #sendAtOnce() {
    const plan = this.#plan;
    const talkers = this.#talkers;
    let atEpochMs = this.#originEpochMs;
    if (startsTogether(plan)) {
      await this.#load.open({ atEpochMs, targets: this.#targets, talkers, pauses: false });
      atEpochMs = epochMs() + LEAD_MS + LEAD_MS_PER_CONNECTION * mostOpen(plan);
      // Shards cannot tell when the others have joined.
      atEpochMs = Math.max(atEpochMs, this.#originEpochMs + (plan.script?.opensAfterMs ?? 0));
    }
    const sent = this.#load.send({ atEpochMs, openingMs: atEpochMs - this.#originEpochMs, talkers });
    if (plan.warmupMs > 0) this.#phase = 'warming up';
    await sleepUntil(fromEpochMs(atEpochMs + plan.warmupMs), sent);
    await this.#beginWindow();
    if (plan.durationMs !== null) await this.#playEvents(atEpochMs + plan.warmupMs, plan.durationMs);
    await sent;
    if (plan.script?.hasDeliveries) await awaitDeliveries(this.#load, plan, () => this.#isStopped);
  }

  async #sendInTurns() {
    const plan = this.#plan;
    const talkers = this.#talkers;
    const openingsMs = this.#targets.map(() => 0);
    // One after another, or each target's handshakes would wait for the others'.
    for (const target of startsTogether(plan) ? shuffled(this.#targets) : []) {
      const atEpochMs = epochMs();
      await this.#load.open({ atEpochMs, targets: [target], talkers, pauses: true });
      openingsMs[target] = epochMs() - atEpochMs;
    }
    await Promise.race([this.#driving.beforeTurns(), this.#allStopped.reached]);
    this.#phase = 'warming up';
    this.#turnCount = await takeTurns({
      targets: this.#targets,
      warmupMs: plan.warmupMs,
      scheduleMs: scheduleMs(plan) ?? 0,
      stepMs: stepsOf(plan).messageStepMs,
      play: (target, fromMs, toMs) => this.#load.turn({ target, openingMs: openingsMs[target], fromMs, toMs, talkers }),
      onWindowBegin: () => this.#beginWindow(),
      isStopped: () => this.#isStopped,
    });
  }
}

/** @type {(...args: ConstructorParameters<typeof Drive>) => ReturnType<Drive['run']>} */
export const drive = (load, plan, driving) => new Drive(load, plan, driving).run();
