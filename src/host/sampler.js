import { setTimeout as sleep } from 'node:timers/promises';
import pidusage from 'pidusage';
import { nowMs } from '../base/clock.js';
import { maxOf, sumOf } from '../base/numbers.js';
import { Distribution } from '../results/distribution.js';
import { processState, processTree, proportionalMemoryBytes, reapedCpuMs } from './process-tree.js';

/** @import { Usage } from '../results/schema.js' */
/** @typedef {{ atMs: number, cpuMsByPid: Map<number, number> }} Reading CPU time so far, of every process ever seen. */

const INTERVAL_MS = 250;
/** Only a short trial needs that many samples; after ten seconds, one a second will do. */
const DENSE_TICKS = 40;
const SPARSE_EVERY = 4;
/** Reading PSS walks the page tables. Waiting this many times its cost holds it to a small part of a core. */
const MEMORY_REST_FACTOR = 200;
/** In place of a pid, for processes that have ended. */
const UNSEEN = 0;
const QUIET_MS = 120;
const LONGEST_SETTLING_MS = 10_000;

/** @param {Reading} from @param {Reading} to */
const cpuMsBetween = (from, to) => [...to.cpuMsByPid].map(([pid, cpuMs]) => cpuMs - (from.cpuMsByPid.get(pid) ?? 0));

/** Follows the CPU and memory of process trees. */
export class Sampler {
  /** @type {Set<number>} Seen at the start and gone since. */
  vanished = new Set();
  /** @type {Set<number>} Seen stopped by a signal. */
  frozen = new Set();
  /** @type {number[]} */
  #startingPids = [];
  /** @type {Reading} */
  #latest = { atMs: 0, cpuMsByPid: new Map() };
  #startedAtMs = 0;
  #seriesFrom = this.#latest;
  #windowFrom = this.#latest;
  /** @type {Reading | null} */
  #windowTo = null;
  #memoryBytes = 0;
  #memoryDueAtMs = 0;
  #idleMemoryBytes = 0;
  #peakMemoryBytes = 0;
  /** @type {Usage['memoryKind']} */
  #memoryKind = 'pss';
  /** @type {Usage['series']} */
  #series = [];
  #cpuPercent = new Distribution();
  #memoryKiB = new Distribution();
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /** @param {number[]} roots */
  constructor(roots) {
    this.roots = roots;
  }

  /** Waits until start-up is over: no new process, and no CPU used. */
  async settle() {
    const giveUpAtMs = nowMs() + LONGEST_SETTLING_MS;
    for (let before = await this.#read(false); nowMs() < giveUpAtMs; ) {
      await sleep(QUIET_MS);
      const after = await this.#read(false);
      if (after.cpuMsByPid.size === before.cpuMsByPid.size && sumOf(cpuMsBetween(before, after), Number) === 0) return;
      before = after;
    }
  }

  async start() {
    this.#startingPids = await processTree(this.roots);
    this.#seriesFrom = this.#windowFrom = await this.#read(true);
    this.#startedAtMs = this.#windowFrom.atMs;
    this.#idleMemoryBytes = this.#peakMemoryBytes = this.#memoryBytes;
    let tickCount = 0;
    this.#timer = setInterval(() => {
      if (++tickCount <= DENSE_TICKS || tickCount % SPARSE_EVERY === 0) this.#sample();
    }, INTERVAL_MS);
  }

  /** Leaves the CPU used so far out of the total. */
  async beginWindow() {
    this.#windowFrom = await this.#read(false);
  }

  /** Reads memory now, at a moment when it is likely to be at its peak. */
  async notePeak() {
    await this.#read(true);
  }

  async endWindow() {
    this.#windowTo = await this.#read(true);
  }

  /** @returns {Promise<Usage>} */
  async finish() {
    this.cancel();
    const last = await this.#sample();
    const to = this.#windowTo ?? last;
    const cpuMs = cpuMsBetween(this.#windowFrom, to);
    return {
      elapsedMs: Math.round(to.atMs - this.#windowFrom.atMs),
      cpuMs: sumOf(cpuMs, Number),
      busiestProcessCpuMs: maxOf(cpuMs, Number),
      processes: this.#startingPids.length,
      idleMemoryBytes: this.#idleMemoryBytes,
      peakMemoryBytes: this.#peakMemoryBytes,
      cpuStepMs: 10,
      isMemoryAlone: false,
      memoryKind: this.#memoryKind,
      cpuPercent: this.#cpuPercent.spread(),
      memoryKiB: this.#memoryKiB.spread(),
      series: this.#series,
    };
  }

  cancel() {
    clearInterval(this.#timer);
  }

  async #sample() {
    const reading = await this.#read(false);
    const sinceMs = reading.atMs - this.#seriesFrom.atMs;
    // CPU time comes in ticks of 10 ms, so a share of a shorter stretch would be noise.
    if (sinceMs < INTERVAL_MS / 2) return reading;
    const cpuPercent = Math.round((100 * sumOf(cpuMsBetween(this.#seriesFrom, reading), Number)) / sinceMs);
    this.#cpuPercent.record(cpuPercent, 1);
    this.#memoryKiB.record(Math.round(this.#memoryBytes / 1024), 1);
    this.#series.push({
      atMs: Math.round(reading.atMs - this.#startedAtMs),
      cpuPercent,
      memoryBytes: this.#memoryBytes,
    });
    this.#seriesFrom = reading;
    return reading;
  }

  /** @param {boolean} withMemory Whatever that costs. */
  #read(withMemory) {
    const reading = this.#queue.then(async () => {
      const pids = await processTree(this.roots);
      // pidusage rejects when none of the processes is left, and gives null for each that has just gone.
      const found = await pidusage(pids).catch(() => /** @type {Record<string, pidusage.Status>} */ ({}));
      const stats = Object.values(found).filter(Boolean);
      const cpuMsByPid = new Map(this.#latest.cpuMsByPid);
      for (const { pid, ctime } of stats) cpuMsByPid.set(pid, ctime);
      // A child that lives between two samples shows only in its parent's account, as does the rest of one that was seen.
      const seenMs = sumOf(cpuMsByPid, ([pid, cpuMs]) => (pid === UNSEEN || found[pid] ? 0 : cpuMs));
      cpuMsByPid.set(UNSEEN, Math.max(cpuMsByPid.get(UNSEEN) ?? 0, sumOf(pids, reapedCpuMs) - seenMs));
      this.#latest = { atMs: nowMs(), cpuMsByPid };
      for (const pid of this.#startingPids) {
        const state = processState(pid);
        if (state === 'T') this.frozen.add(pid);
        if (state === 'Z' || !pids.includes(pid)) this.vanished.add(pid);
      }
      if (withMemory || nowMs() >= this.#memoryDueAtMs) this.#readMemory(stats);
      return this.#latest;
    });
    this.#queue = reading;
    return reading;
  }

  /** Whether a process is one of the lasting ones, and still there. @param {number} pid */
  #mustLast(pid) {
    return this.#startingPids.includes(pid) && !this.vanished.has(pid);
  }

  /** @param {pidusage.Status[]} stats */
  #readMemory(stats) {
    const before = process.cpuUsage();
    this.#memoryBytes = sumOf(stats, ({ pid, memory }) => {
      const proportionalBytes = proportionalMemoryBytes(pid);
      if (proportionalBytes === undefined && this.#mustLast(pid)) this.#memoryKind = 'rss';
      return proportionalBytes ?? memory;
    });
    this.#peakMemoryBytes = Math.max(this.#peakMemoryBytes, this.#memoryBytes);
    const { user, system } = process.cpuUsage(before);
    this.#memoryDueAtMs = nowMs() + ((user + system) / 1000) * MEMORY_REST_FACTOR;
  }
}
