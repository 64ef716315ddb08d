import { Distribution } from './distribution.js';

/** @import { PackedLatency } from './schema.js' */

/** Histograms of times, by name. */
export class Timings {
  /** @type {Map<string, Distribution>} */
  #byName = new Map();

  /** @param {string} name */
  named(name) {
    return this.#byName.getOrInsertComputed(name, () => new Distribution());
  }

  /** @param {Record<string, PackedLatency | null>} packed */
  add(packed) {
    for (const [name, latency] of Object.entries(packed)) if (latency) this.named(name).add(latency);
  }

  /** Packs them all, and starts them afresh. */
  take() {
    return Object.fromEntries([...this.#byName].map(([name, distribution]) => [name, distribution.take()]));
  }

  latencies() {
    return Object.fromEntries([...this.#byName].map(([name, distribution]) => [name, distribution.latency()]));
  }
}
