import { Sampler } from '../host/sampler.js';

/** @import { Finding } from '../results/schema.js' */
/** @import { Child } from '../host/child.js' */

/**
 * @typedef {object} Accounts What a service says of its own work.
 * @property {{ connections: number, messages: number } | null} served
 * @property {import('../results/schema.js').RequestLog | null} requestLog
 */

/** @param {Child} child @param {string} name */
export const explainEnd = (child, name) =>
  child.obituary(
    name,
    child.hasQuit ? 'exited with code 0, but must stay in the foreground and not become a daemon' : undefined,
  );

/** A running proxy or backend, under watch. */
export class Service {
  /**
   * @param {'proxy' | 'backend'} role
   * @param {{ name: string, child: Child }[]} programs None for a process that was running already.
   * @param {() => Promise<Accounts>} settleAccounts
   * @param {number[]} [pids]
   */
  constructor(role, programs, settleAccounts, pids = programs.map(({ child }) => child.pid)) {
    this.role = role;
    this.programs = programs;
    this.settleAccounts = settleAccounts;
    this.sampler = new Sampler(pids);
  }

  /** @param {'proxy' | 'backend'} role @param {number} pid */
  static running = (role, pid) => new Service(role, [], async () => ({ served: null, requestLog: null }), [pid]);

  /** @returns {Finding | null} What has made the trial worthless, if anything. */
  fault() {
    const { role, programs, sampler } = this;
    const dead = programs.find(({ child }) => child.ending !== null);
    if (dead) return { code: `${role}-died`, message: explainEnd(dead.child, dead.name) };
    // Somebody else's server may well start and end processes as it goes.
    const [lostPid] = sampler.vanishedPids().filter((pid) => programs.length > 0 || sampler.roots.includes(pid));
    if (lostPid) {
      const what = `lost process ${lostPid} in mid-trial`;
      return {
        code: `${role}-died`,
        message: programs[0]?.child.obituary(programs[0].name, what) ?? `The ${role} ${what}.`,
      };
    }
    const [frozenPid] = programs.length > 0 ? sampler.frozenPids() : [];
    return frozenPid
      ? { code: `${role}-frozen`, message: `Process ${frozenPid} of the ${role} was stopped by a signal in mid-trial.` }
      : null;
  }

  async finish() {
    const usage = await this.sampler.finish();
    const fault = this.fault();
    const accounts = fault ? null : await this.settleAccounts().catch(() => null);
    return {
      usage,
      fault: fault ?? (accounts ? null : this.fault()),
      served: accounts?.served ?? null,
      requestLog: accounts?.requestLog ?? null,
    };
  }
}
