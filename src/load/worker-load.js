import { fromEpochMs, nowMs, sleepUntil } from '../base/clock.js';
import { clamp, sumOf } from '../base/numbers.js';
import { REMEDIES } from '../host/limits.js';
import { Meter, ownCpuMs } from './meter.js';
import { Script } from './script.js';
import { TargetRun } from './target-run.js';

/** @import { Load, Report } from './crew.js' */

/** How long an interrupted run waits for the replies in flight. */
const STOP_GRACE_MS = 1000;

/**
 * The load of one worker process, on all URLs.
 * @implements {Load}
 */
export class WorkerLoad {
  /** @type {Report['recordings']} */
  #recordings = [];
  /** @type {Report['findings']} */
  #findings = [];
  /** @type {Meter | null} */
  #meter = null;
  #originMs = Number.POSITIVE_INFINITY;
  #second = 0;
  #cpuMsAtSecond = 0;
  #isStopping = false;

  /**
   * @param {import('./worker-job.js').WorkerJob} job
   * @param {import('./generator.js').Generate | null} generate
   */
  constructor(job, generate) {
    const script = new Script(job.plan, generate);
    this.plan = job.plan;
    this.runs = job.plan.urls.map(
      (_, urlIndex) => new TargetRun(job, urlIndex, script, (message) => this.#onGeneratorFault(message)),
    );
    this.ended = Promise.all(this.runs.map(({ ended }) => ended.reached));
  }

  /** @param {string} message */
  #onGeneratorFault(message) {
    if (this.#isStopping) return;
    this.#findings.push({ code: 'generator-failed', message: `The --generator module stopped the run: ${message}.` });
    this.#isStopping = true;
    setImmediate(() => this.stop());
  }

  /** @param {number} originEpochMs */
  async open(originEpochMs) {
    this.#originMs = fromEpochMs(originEpochMs);
    await sleepUntil(this.#originMs, this.ended);
    this.#meter = new Meter();
    this.#cpuMsAtSecond = ownCpuMs();
    this.#second = Math.max(0, Math.floor((nowMs() - this.#originMs) / 1000));
    this.#keepTime();
    // After the sockets have been read, so that a pause of our own does not time out a reply that is here already.
    const sweep = () => this.#forEachConnection((connection, atMs) => connection.checkTimeouts(atMs));
    setInterval(() => setImmediate(sweep), clamp(this.plan.timeoutMs / 10, 5, 250));
    for (const run of this.runs) run.open(this.#originMs);
    await Promise.all(this.runs.map(({ settled }) => settled.reached));
    if (this.plan.durationMs !== null) this.#meter.endOpening();
  }

  /** @param {number} startEpochMs */
  async send(startEpochMs) {
    const { durationMs, warmupMs } = this.plan;
    const startMs = fromEpochMs(startEpochMs);
    const waiting = this.runs.filter((run) => !run.isSending && !this.#isStopping);
    // A pacer keeps the moment itself, and needs the time until then to line its connections up.
    if (waiting.some((run) => run.pacer === null)) await sleepUntil(startMs, this.ended);
    for (const run of waiting) run.startSending(startMs);
    if (durationMs !== null) {
      await sleepUntil(startMs + warmupMs, this.ended);
      this.#meter?.beginWindow();
      await sleepUntil(startMs + warmupMs + durationMs, this.ended);
    }
    await Promise.all(this.runs.map(({ finished }) => finished.reached));
    if (durationMs === null) this.#meter?.stopWatching();
    else this.#meter?.endWindow();
  }

  /** @param {number} atEpochMs */
  async close(atEpochMs) {
    await sleepUntil(fromEpochMs(atEpochMs), this.ended);
    this.#forEachConnection((connection, atMs) => connection.close(atMs));
    await this.ended;
    if (this.runs.some(({ opener }) => opener.hitFileLimit)) {
      const message = `Connections had to wait for others to close, for lack of open files. Add workers with -W, or raise the limit: ${REMEDIES.openFiles}`;
      this.#findings.push({ code: 'open-files-capped', message });
    }
    if (this.runs.some(({ opener }) => opener.gaveUp)) {
      this.#findings.push({
        code: 'gave-up',
        message: 'A server answered no handshake for two timeouts, so its remaining connections were not tried.',
      });
    }
    const use = this.#meter?.finish();
    if (use) for (const run of this.runs) run.tally.workers.push(use);
    this.#endSecond();
  }

  async stop() {
    this.#isStopping = true;
    for (const run of this.runs) run.windDown();
    await sleepUntil(nowMs() + STOP_GRACE_MS, this.ended);
    this.#forEachConnection((connection) =>
      connection.abandon({ code: 'interrupted', detail: 'the run was stopped before the reply came' }),
    );
  }

  async poll() {
    const count = (/** @type {(run: TargetRun) => number} */ read) => sumOf(this.runs, read);
    return {
      recordings: this.#recordings.splice(0),
      findings: this.#findings.splice(0),
      isBroken: this.#isStopping,
      unreported: {
        open: count((run) => run.openCount),
        opened: count(({ tally }) => tally.connections.opened),
        failed: count(({ tally }) => tally.connections.failed),
        sent: count(({ tally }) => tally.messages.sent),
        answered: count(({ tally }) => tally.messages.answered),
      },
    };
  }

  /** @param {(connection: import('./connection.js').Connection, atMs: number) => void} act */
  #forEachConnection(act) {
    for (const run of this.runs) run.forEachConnection((connection) => act(connection, nowMs()));
  }

  async #keepTime() {
    let hasEnded = false;
    this.ended.then(() => {
      hasEnded = true;
    });
    for (;;) {
      await sleepUntil(this.#originMs + (this.#second + 1) * 1000);
      if (hasEnded) return;
      this.#endSecond();
    }
  }

  #endSecond() {
    const cpuMs = ownCpuMs();
    for (const run of this.runs) {
      const recording = run.takeRecording(this.#second, cpuMs - this.#cpuMsAtSecond);
      this.#recordings.push({ urlIndex: run.urlIndex, recording });
    }
    this.#cpuMsAtSecond = cpuMs;
    this.#second = Math.max(this.#second + 1, Math.floor((nowMs() - this.#originMs) / 1000));
  }
}
