import { nowMs } from '../base/clock.js';
import { sumOf } from '../base/numbers.js';
import { readProcessStats, TICK_MS } from './process-stats.js';
import { processTree } from './process-tree.js';

/** @import { ProcessStats } from './process-stats.js' */

/**
 * @typedef {object} CpuReading CPU time so far. No figure in it ever falls.
 * @property {number} atMs
 * @property {ProcessStats[]} processes Those that are there now.
 * @property {Map<string, number>} cpuMsByProcess Of every process ever seen.
 * @property {number} cpuMs Of those, and of children that were never seen.
 * @property {number} fromTicksMs The part of `cpuMs` that only ticks show.
 * @property {number} endedThreads How many of the threads that were seen have ended.
 * @property {boolean} isExact Whether the scheduler's count was to be had.
 */

/** The scheduler counts nanoseconds, and results keep microseconds. */
const EXACT_STEP_MS = 0.001;

/**
 * The smallest change that can show between two readings. The last stretch of a thread that ended shows only in ticks.
 * @param {CpuReading} from
 * @param {CpuReading} to
 */
export const cpuStepMs = (from, to) =>
  to.isExact && to.fromTicksMs === from.fromTicksMs && to.endedThreads === from.endedThreads ? EXACT_STEP_MS : TICK_MS;

/** One process's CPU time. A thread that ends takes its exact count with it, but stays in the process's ticks. */
class Account {
  exactMs = 0;
  fromTicksMs = 0;
  /** @type {ProcessStats['threadCpuMs']} */
  #threadCpuMs = new Map();
  reapedMs = 0;
  /** Whether its parent, which will inherit its ticks, is in the tree. */
  hasHeir = false;

  /** @param {ProcessStats} stats */
  update({ threadCpuMs, tickCpuMs, reapedCpuMs }) {
    for (const [thread, cpuMs] of threadCpuMs) {
      const beforeMs = this.#threadCpuMs.get(thread) ?? 0;
      // A count that has fallen is a new thread's, under an old id.
      this.exactMs += cpuMs >= beforeMs ? cpuMs - beforeMs : cpuMs;
      this.#threadCpuMs.set(thread, cpuMs);
    }
    this.fromTicksMs = Math.max(this.fromTicksMs, tickCpuMs - this.exactMs);
    this.reapedMs = reapedCpuMs;
  }

  get threadsSeen() {
    return this.#threadCpuMs.size;
  }

  get cpuMs() {
    return this.exactMs + this.fromTicksMs;
  }
}

/** Adds up the CPU time of process trees, whatever threads and children come and go. */
export class CpuMeter {
  #roots;
  #readStats;
  /** @type {Map<string, Account>} */
  #accounts = new Map();
  /** @type {ProcessStats[]} */
  #processes = [];
  #unseenChildrenMs = 0;
  #isExact = false;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * @param {number[]} roots
   * @param {typeof readProcessStats} [readStats]
   */
  constructor(roots, readStats = readProcessStats) {
    this.#roots = roots;
    this.#readStats = readStats;
  }

  /** @returns {Promise<CpuReading>} */
  read() {
    const reading = this.#queue.then(() => this.#read());
    this.#queue = reading;
    return reading;
  }

  async #read() {
    // The known processes come first, so that looking for new ones does not delay their reading.
    const stats = await this.#readStats(this.#processes.map(({ pid }) => pid));
    const atMs = nowMs();
    const known = stats.filter(({ identity }) => this.#accounts.has(identity));
    const knownPids = new Set(known.map(({ pid }) => pid));
    const newPids = (await processTree(this.#roots)).filter((pid) => !knownPids.has(pid));
    this.#processes = [...known, ...(await this.#readStats(newPids))];
    return { atMs, processes: this.#processes, ...this.#addUp() };
  }

  #addUp() {
    const pids = new Set(this.#processes.map(({ pid }) => pid));
    const living = new Set();
    for (const stats of this.#processes) {
      const account = this.#accounts.getOrInsertComputed(stats.identity, () => new Account());
      account.update(stats);
      account.hasHeir = pids.has(stats.ppid);
      living.add(account);
      this.#isExact ||= account.exactMs > 0;
    }
    const accounts = [...this.#accounts.values()];
    // A child that lives between two readings shows only in its parent's ticks, as does the rest of one that was seen.
    const unseenMs = sumOf(accounts, (one) => (one.hasHeir && !living.has(one) ? -one.cpuMs : one.reapedMs));
    this.#unseenChildrenMs = Math.max(this.#unseenChildrenMs, unseenMs);
    return {
      cpuMsByProcess: new Map([...this.#accounts].map(([identity, { cpuMs }]) => [identity, cpuMs])),
      cpuMs: this.#unseenChildrenMs + sumOf(accounts, ({ cpuMs }) => cpuMs),
      fromTicksMs: this.#unseenChildrenMs + sumOf(accounts, ({ fromTicksMs }) => fromTicksMs),
      endedThreads:
        sumOf(accounts, (one) => one.threadsSeen) - sumOf(this.#processes, ({ threadCpuMs }) => threadCpuMs.size),
      isExact: this.#isExact,
    };
  }
}
