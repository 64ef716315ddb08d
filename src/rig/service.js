import { setTimeout as sleep } from 'node:timers/promises';
import { MeasureError, StartError } from '../base/errors.js';
import { CpuMeter } from '../host/cpu-meter.js';
import { readMemory } from '../host/memory.js';
import { cpusOfTree, pinTree } from '../host/placement.js';
import { hasEnded, processTree } from '../host/process-tree.js';
import { Sampler } from '../host/sampler.js';

/** @import { Finding, RequestLog, Served } from '../results/schema.js' */
/** @import { Child } from '../host/child.js' */
/** @typedef {'start' | 'beginWindow' | 'endWindow' | 'notePeak'} Moment */

/**
 * @typedef {object} Accounts What a service says of its own work.
 * @property {Served[]} served For each target that it is the backend of.
 * @property {RequestLog | null} requestLog
 */

/**
 * @typedef {object} Running One program of a service.
 * @property {string} name
 * @property {Child} child
 * @property {() => Promise<Child>} [relaunch] Starts it again as it was, and resolves once it listens.
 * @property {(child: Child) => Promise<unknown>} [reload] Absent where only a restart reloads it.
 * @property {boolean} [forksOnReload]
 * @property {() => Promise<unknown>} [beforeKill]
 */

/** Long enough for a timer of a second. */
const IDLE_LOOK_MS = 1000;
const NEGLIGIBLE_CORES = 0.001;
/** After a change, processes may come and go for this long. Those that it has started and are still there must last. */
const CHANGING_MS = 1000;
/** @type {Accounts} */
const NO_ACCOUNTS = { served: [], requestLog: null };

/**
 * @param {Child} child
 * @param {string} name
 */
export const explainEnd = (child, name) =>
  child.explain(
    name,
    child.hasQuit ? 'exited with code 0, but must stay in the foreground and not become a daemon' : undefined,
  );

/** A running proxy or backend, under watch. */
export class Service {
  /** @type {Set<Child>} Those that we have ended ourselves. */
  #dismissed = new Set();
  /** @type {Set<number>} The processes below its programs that were there before some change. */
  #elders = new Set();
  /** @type {Set<number>} Those of them that new ones have followed. */
  #replaced = new Set();
  /** @type {Set<number> | null} All that were there before the last. */
  #before = null;
  #awaitsNewWorker = false;
  /** @type {number[]} */
  #cpus = [];
  /** @type {Promise<unknown>} */
  #lastChange = Promise.resolve();
  #isWatched = true;
  #role;
  #programs;
  #readAccounts;
  #isForeign;
  #pids;
  #sampler;

  /**
   * @param {'proxy' | 'backend'} role
   * @param {Running[]} programs None for a process that was running already.
   * @param {object} options
   * @param {() => Promise<Accounts>} [options.readAccounts]
   * @param {boolean} [options.isForeign] Somebody else's server may well start and end processes as it goes.
   * @param {number[]} [options.pids]
   */
  constructor(
    role,
    programs,
    { readAccounts = async () => NO_ACCOUNTS, isForeign = false, pids = programs.map(({ child }) => child.pid) },
  ) {
    this.#role = role;
    this.#programs = programs;
    this.#readAccounts = readAccounts;
    this.#isForeign = isForeign;
    this.#pids = pids;
    this.#sampler = new Sampler(pids);
  }

  /** @param {number} pid A proxy or server that is running already. */
  static async attach(pid) {
    if ((await processTree([pid])).length === 0) throw new StartError(`there is no process ${pid}`);
    return new Service('proxy', [], { isForeign: true, pids: [pid] });
  }

  /**
   * Waits until its start-up is over, and takes back to its CPUs what has left them.
   * @param {number[]} [cpus]
   */
  async settle(cpus = []) {
    this.#cpus = cpus;
    await this.#sampler.settle();
    await pinTree(this.#pids, cpus);
  }

  /** What it uses with no load, such as for health checks: the lesser of two looks, which passes over a one-off. */
  async idleCores() {
    const meter = new CpuMeter(this.#pids);
    const look = async () => {
      const from = await meter.read();
      await sleep(IDLE_LOOK_MS);
      const to = await meter.read();
      return from.isExact && to.isExact ? (to.cpuMs - from.cpuMs) / (to.atMs - from.atMs) : 0;
    };
    const first = await look();
    const cores = first < NEGLIGIBLE_CORES ? 0 : Math.min(first, await look());
    return cores < NEGLIGIBLE_CORES ? 0 : cores;
  }

  /** @param {Moment} moment */
  sample(moment) {
    return this.#sampler[moment]();
  }

  async #livingPids() {
    return (await processTree(this.#pids)).filter((pid) => !hasEnded(pid));
  }

  /**
   * Lets its processes come and go while something is done to it, after whatever was done before.
   * @param {() => Promise<unknown>} [act] None where somebody else does it.
   */
  change(act = async () => {}) {
    const changed = this.#lastChange.then(async () => {
      const endChanges = await this.#sampler.expectChanges();
      this.#before = new Set(await this.#livingPids());
      for (const pid of this.#before) if (!this.#pids.includes(pid)) this.#elders.add(pid);
      await act().finally(() => {
        setTimeout(async () => {
          await endChanges(this.#elders);
          if (this.#isWatched) await pinTree(this.#pids, this.#cpus);
        }, CHANGING_MS).unref();
      });
    });
    this.#lastChange = changed.catch(() => {});
    return changed;
  }

  reload() {
    if (!this.#programs.every(({ reload }) => reload)) return this.restart();
    return this.change(async () => {
      this.#awaitsNewWorker ||= this.#programs.some(({ forksOnReload }) => forksOnReload);
      await Promise.all(this.#programs.map(({ child, reload }) => reload?.(child)));
    });
  }

  restart() {
    return this.change(async () => {
      // One that has died unasked is not brought back to life, which would hide its fault.
      if (this.fault()) return;
      await Promise.all(this.#programs.map(({ child }) => this.#dismissed.add(child) && child.stop()));
      for (const [i, program] of this.#programs.entries()) {
        if (!this.#isWatched || !program.relaunch) return;
        program.child = await program.relaunch();
        this.#pids[i] = program.child.pid;
      }
    });
  }

  /** Kills the first of its programs that is still there. */
  killOne() {
    return this.change(async () => {
      const program = this.#programs.find(({ child }) => !this.#dismissed.has(child));
      if (!program) throw new MeasureError('no backend was left');
      await program.beforeKill?.();
      if (program.child.ending !== null) return;
      this.#dismissed.add(program.child);
      await program.child.kill();
    });
  }

  /** The workers that changes have replaced and that are still there, and what they add to its memory. */
  async leftovers() {
    const living = await this.#livingPids();
    if (living.some((pid) => this.#before?.has(pid) === false)) {
      this.#awaitsNewWorker = false;
      this.#replaced = new Set(this.#elders);
    }
    if (this.#awaitsNewWorker) return null;
    const current = living.filter((pid) => !this.#replaced.has(pid));
    if (current.length === living.length) return { oldProcesses: 0, oldMemoryBytes: 0 };
    const [all, needed] = [await readMemory(living), await readMemory(current)];
    return { oldProcesses: living.length - current.length, oldMemoryBytes: Math.max(0, all.bytes - needed.bytes) };
  }

  /** Whether the user's own command may have ended a process that was running already. */
  get #mayBeReplaced() {
    return this.#programs.length === 0 && this.#before !== null;
  }

  /** @returns {Finding | null} What has made the trial worthless, if anything. */
  fault() {
    const role = this.#role;
    const [first] = this.#programs;
    const dead = this.#programs.find(({ child }) => child.ending !== null && !this.#dismissed.has(child));
    if (dead) return { code: `${role}-died`, message: explainEnd(dead.child, dead.name) };
    const lostPid = this.#sampler.vanishedPids().find((pid) => !this.#isForeign || this.#pids.includes(pid));
    if (lostPid && !this.#mayBeReplaced) {
      const what = `lost process ${lostPid} in mid-trial`;
      return { code: `${role}-died`, message: first?.child.explain(first.name, what) ?? `The ${role} ${what}.` };
    }
    const [frozenPid] = first ? this.#sampler.frozenPids() : [];
    return frozenPid
      ? { code: `${role}-frozen`, message: `Process ${frozenPid} of the ${role} was stopped by a signal in mid-trial.` }
      : null;
  }

  async finish() {
    const usage = await this.#sampler.finish();
    const cpus = await cpusOfTree(this.#pids);
    if (this.#awaitsNewWorker) await this.leftovers();
    const isReplaced = this.#mayBeReplaced && (await this.#livingPids()).length === 0;
    const fault = this.fault();
    const accounts = fault ? null : await this.#readAccounts().catch(() => null);
    const findings = [
      fault ?? (accounts ? null : this.fault()),
      isReplaced && { code: 'pid-ended', message: 'The process of --pid ended, so it has no CPU and memory figures.' },
      this.#awaitsNewWorker && { code: 'reload-unseen', message: 'No new worker process followed the reload signal.' },
    ].filter((finding) => !!finding);
    return { usage: isReplaced ? null : usage, cpus, findings, ...(accounts ?? NO_ACCOUNTS) };
  }

  stopWatching() {
    this.#isWatched = false;
    this.#sampler.cancel();
  }
}
