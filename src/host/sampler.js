import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { nowMs } from '../base/clock.js';
import { maxOf, thousandths } from '../base/numbers.js';
import { Distribution } from '../results/distribution.js';
import { CpuMeter, cpuStepMs } from './cpu-meter.js';
import { readMemory } from './memory.js';
import { hasWork } from './process-tree.js';

/** @import { Usage } from '../results/schema.js' */
/** @import { CpuReading } from './cpu-meter.js' */

const INTERVAL_MS = 250;
/** Only a short trial needs that many samples; after ten seconds, one a second will do. */
const DENSE_SAMPLES = 40;
const SPARSE_EVERY = 4;
/** Reading memory walks the page tables. Waiting this many times its cost holds it to a small part of a core. */
const MEMORY_REST_FACTOR = 200;
/** How long a tree must be quiet to have settled. Ticks take longer to show that it is not. */
const QUIET_MS = { exact: 20, ticks: 120 };
/** An idle program's timers use a little CPU. */
const QUIET_SHARE = 0.03;
const LONGEST_SETTLING_MS = 10_000;

/** @type {CpuReading} */
const NO_READING = {
  atMs: 0,
  processes: [],
  cpuMsByProcess: new Map(),
  cpuMs: 0,
  fromTicksMs: 0,
  endedThreads: 0,
  isExact: false,
};

/** @param {CpuReading} reading */
const livingPids = ({ processes }) => processes.filter(({ state }) => state !== 'Z').map(({ pid }) => pid);

/** Follows the CPU and memory of process trees. */
export class Sampler {
  #meter;
  /** @type {number[]} The processes that must last. */
  #lastingPids = [];
  /** @type {Set<number>} */
  #vanished = new Set();
  /** @type {Set<number>} */
  #frozen = new Set();
  #expectedChanges = 0;
  #startingProcesses = 0;
  #startedAtMs = 0;
  #seriesFrom = NO_READING;
  #windowFrom = NO_READING;
  /** @type {CpuReading | null} */
  #windowTo = null;
  #memoryBytes = 0;
  #memoryDueAtMs = 0;
  #idleMemoryBytes = 0;
  #peakMemoryBytes = 0;
  /** @type {Usage['memoryKind']} */
  #memoryKind = 'pss';
  #isMemoryAlone = true;
  /** @type {Usage['series']} */
  #series = [];
  #cpuPercent = new Distribution();
  #memoryKiB = new Distribution();
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #isCancelled = false;

  /** @param {number[]} roots */
  constructor(roots) {
    this.roots = roots;
    this.#meter = new CpuMeter(roots);
  }

  /** The processes that had to last, and have ended. */
  vanishedPids() {
    return [...this.#vanished];
  }

  /** The processes that had to last, and were seen stopped by a signal. */
  frozenPids() {
    return [...this.#frozen];
  }

  /** Waits until start-up is over: no new process, next to no CPU used, and no thread that only lacks a CPU. */
  async settle() {
    const giveUpAtMs = nowMs() + LONGEST_SETTLING_MS;
    for (let before = await this.#readCpu(); nowMs() < giveUpAtMs && !this.#isCancelled;) {
      const quietMs = before.isExact ? QUIET_MS.exact : QUIET_MS.ticks;
      await sleep(quietMs);
      const after = await this.#readCpu();
      const isSameTree = after.cpuMsByProcess.size === before.cpuMsByProcess.size;
      if (isSameTree && after.cpuMs - before.cpuMs < QUIET_SHARE * quietMs && !livingPids(after).some(hasWork)) return;
      before = after;
    }
  }

  async start() {
    this.#isCancelled = false;
    const reading = await this.#readCpu();
    this.#lastingPids = livingPids(reading);
    this.#startingProcesses = this.#lastingPids.length;
    this.#seriesFrom = this.#windowFrom = reading;
    this.#startedAtMs = reading.atMs;
    await this.#readMemory(reading);
    this.#idleMemoryBytes = this.#peakMemoryBytes = this.#memoryBytes;
    if (this.#isCancelled) return;
    let count = 0;
    clearInterval(this.#timer);
    this.#timer = setInterval(() => {
      if (++count <= DENSE_SAMPLES || count % SPARSE_EVERY === 0) this.#sample();
    }, INTERVAL_MS);
  }

  /** Leaves the CPU used so far out of the total. */
  async beginWindow() {
    this.#windowFrom = await this.#readCpu();
    this.#windowTo = null;
  }

  /** Reads memory now, at a moment when it is likely to be at its peak. */
  async notePeak() {
    await this.#readMemory(await this.#readCpu());
  }

  async endWindow() {
    const reading = await this.#readCpu();
    this.#windowTo = reading;
    await this.#readMemory(reading);
  }

  /**
   * Lets processes come and go, as in a reload.
   * @returns {Promise<(mayEnd: Set<number>) => Promise<void>>} Ends that. The others that are there by then must last.
   */
  async expectChanges() {
    // What has ended so far did so unasked, and what is about to end takes its exact CPU time with it.
    await this.#readCpu();
    this.#expectedChanges++;
    return async (mayEnd) => {
      this.#lastingPids = livingPids(await this.#readCpu()).filter((pid) => !mayEnd.has(pid));
      this.#expectedChanges--;
    };
  }

  /** @returns {Promise<Usage>} */
  async finish() {
    this.cancel();
    const last = await this.#sample();
    const from = this.#windowFrom;
    const to = this.#windowTo ?? last;
    const busiestMs = maxOf(to.cpuMsByProcess, ([key, cpuMs]) => cpuMs - (from.cpuMsByProcess.get(key) ?? 0));
    return {
      elapsedMs: thousandths(to.atMs - from.atMs),
      cpuMs: thousandths(to.cpuMs - from.cpuMs),
      cpuStepMs: cpuStepMs(from, to),
      busiestProcessCpuMs: thousandths(busiestMs),
      processes: this.#startingProcesses,
      idleMemoryBytes: this.#idleMemoryBytes,
      peakMemoryBytes: this.#peakMemoryBytes,
      memoryKind: this.#memoryKind,
      isMemoryAlone: this.#isMemoryAlone,
      cpuPercent: this.#cpuPercent.spread(),
      memoryKiB: this.#memoryKiB.spread(),
      series: this.#series,
    };
  }

  cancel() {
    this.#isCancelled = true;
    clearInterval(this.#timer);
  }

  async #sample() {
    const reading = await this.#readCpu();
    if (nowMs() >= this.#memoryDueAtMs) await this.#readMemory(reading);
    const sinceMs = reading.atMs - this.#seriesFrom.atMs;
    // A running thread's count moves only at the kernel's ticks, so a share of a shorter stretch would be noise.
    if (sinceMs < INTERVAL_MS / 2) return reading;
    const cpuPercent = Math.round((100 * (reading.cpuMs - this.#seriesFrom.cpuMs)) / sinceMs);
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

  async #readCpu() {
    const reading = await this.#meter.read();
    const living = new Set(livingPids(reading));
    for (const { pid, state } of reading.processes)
      if (state === 'T' && this.#lastingPids.includes(pid)) this.#frozen.add(pid);
    if (this.#expectedChanges === 0) for (const pid of this.#lastingPids) if (!living.has(pid)) this.#vanished.add(pid);
    return reading;
  }

  /** @param {CpuReading} reading */
  async #readMemory(reading) {
    // This takes milliseconds, so other samplers that were asked at the same moment read their CPU first.
    await nextTurn();
    const before = process.cpuUsage();
    const { bytes, kind, isAlone } = await readMemory(livingPids(reading));
    const { user, system } = process.cpuUsage(before);
    this.#memoryDueAtMs = nowMs() + ((user + system) / 1000) * MEMORY_REST_FACTOR;
    this.#memoryBytes = bytes;
    this.#peakMemoryBytes = Math.max(this.#peakMemoryBytes, bytes);
    if (kind === 'rss') this.#memoryKind = kind;
    this.#isMemoryAlone &&= isAlone;
  }
}
