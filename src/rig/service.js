import { setTimeout as sleep } from 'node:timers/promises';
import { StartError } from '../base/errors.js';
import { CpuMeter } from '../host/cpu-meter.js';
import { cpusOfTree, pinTree } from '../host/placement.js';
import { processTree } from '../host/process-tree.js';
import { Sampler } from '../host/sampler.js';

/** @import { Finding, RequestLog, Served } from '../results/schema.js' */
/** @import { Child } from '../host/child.js' */
/** @typedef {'start' | 'beginWindow' | 'endWindow' | 'notePeak'} Moment */

/**
 * @typedef {object} Accounts What a service says of its own work.
 * @property {Served[]} served For each target that it is the backend of.
 * @property {RequestLog | null} requestLog
 */

const IDLE_LOOK_MS = 100;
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
  #role;
  #programs;
  #readAccounts;
  #pids;
  #sampler;

  /**
   * @param {'proxy' | 'backend'} role
   * @param {{ name: string, child: Child }[]} programs None for a process that was running already.
   * @param {() => Promise<Accounts>} readAccounts
   * @param {number[]} [pids]
   */
  constructor(role, programs, readAccounts, pids = programs.map(({ child }) => child.pid)) {
    this.#role = role;
    this.#programs = programs;
    this.#readAccounts = readAccounts;
    this.#pids = pids;
    this.#sampler = new Sampler(pids);
  }

  /** @param {number} pid A proxy or server that is running already. */
  static async attach(pid) {
    if ((await processTree([pid])).length === 0) throw new StartError(`there is no process ${pid}`);
    return new Service('proxy', [], async () => NO_ACCOUNTS, [pid]);
  }

  /**
   * Waits until its start-up is over, and takes back to its CPUs what has left them.
   * @param {number[]} [cpus]
   */
  async settle(cpus = []) {
    await this.#sampler.settle();
    await pinTree(this.#pids, cpus);
  }

  /** What it uses with no load, such as for health checks: the lesser of two looks, which passes over a one-off. */
  async idleCores() {
    const meter = new CpuMeter(this.#pids);
    const readings = [await meter.read()];
    while (readings.length < 3) readings.push(await sleep(IDLE_LOOK_MS).then(() => meter.read()));
    if (!readings.every(({ isExact }) => isExact)) return 0;
    return Math.min(
      ...[1, 2].map((i) => (readings[i].cpuMs - readings[i - 1].cpuMs) / (readings[i].atMs - readings[i - 1].atMs)),
    );
  }

  /** @param {Moment} moment */
  sample(moment) {
    return this.#sampler[moment]();
  }

  /**
   * Lets its processes come and go while something is done to it, such as a reload.
   * @param {() => Promise<unknown>} change
   */
  async whileChanging(change) {
    const endChanges = this.#sampler.expectChanges();
    await change().finally(endChanges);
  }

  /** @returns {Finding | null} What has made the trial worthless, if anything. */
  fault() {
    const role = this.#role;
    const [first] = this.#programs;
    const dead = this.#programs.find(({ child }) => child.ending !== null);
    if (dead) return { code: `${role}-died`, message: explainEnd(dead.child, dead.name) };
    // Somebody else's server may well start and end processes as it goes.
    const lostPid = this.#sampler.vanishedPids().find((pid) => first || this.#pids.includes(pid));
    if (lostPid) {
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
    const fault = this.fault();
    const accounts = fault ? null : await this.#readAccounts().catch(() => null);
    return { usage, cpus, fault: fault ?? (accounts ? null : this.fault()), ...(accounts ?? NO_ACCOUNTS) };
  }

  stopWatching() {
    this.#sampler.cancel();
  }
}
