import { decodeFromCompressedBase64 } from 'hdr-histogram-js';

/** @import { PackedLatency } from '../../results/schema.js' */

/** 1, 2.5 and 5 of each power of ten, from 100 µs to 50 s. */
const BOUNDS_US = [1e2, 1e3, 1e4, 1e5, 1e6, 1e7].flatMap((power) => [power, 2.5 * power, 5 * power]);

/** A histogram for prom-client's Registry that takes samples by the million. Its own has a call for each one. */
export class LatencyHistogram {
  /** @type {Map<string, { labels: object, counts: number[], count: number, sumSeconds: number }>} */
  #series = new Map();

  /**
   * @param {string} name
   * @param {string} help
   */
  constructor(name, help) {
    this.name = name;
    this.help = help;
  }

  /**
   * @param {Record<string, string>} labels
   * @param {PackedLatency | null} latency
   */
  add(labels, latency) {
    if (!latency) return;
    const key = JSON.stringify(labels);
    const series = this.#series.getOrInsertComputed(key, () => ({
      labels,
      counts: BOUNDS_US.map(() => 0),
      count: 0,
      sumSeconds: 0,
    }));
    series.count += latency.count;
    series.sumSeconds += (latency.count * latency.meanMs) / 1000;
    const samples = /** @type {import('hdr-histogram-js').JsHistogram} */ (decodeFromCompressedBase64(latency.hdr, 64));
    for (let index = 0, bucket = 0; index < samples.countsArrayLength; index++) {
      const count = samples.getCountAtIndex(index);
      if (count === 0) continue;
      while (samples.valueFromIndex(index) > BOUNDS_US[bucket]) bucket++;
      if (bucket < BOUNDS_US.length) series.counts[bucket] += count;
    }
  }

  async get() {
    const { name, help } = this;
    const values = [...this.#series.values()].flatMap(({ labels, counts, count, sumSeconds }) => {
      /** @type {(le: number | string, value: number) => object} */
      const bucket = (le, value) => ({ metricName: `${name}_bucket`, labels: { ...labels, le }, value });
      let soFar = 0;
      return [
        ...counts.map((own, i) => {
          soFar += own;
          return bucket(BOUNDS_US[i] / 1e6, soFar);
        }),
        bucket('+Inf', count),
        { metricName: `${name}_sum`, labels, value: sumSeconds },
        { metricName: `${name}_count`, labels, value: count },
      ];
    });
    return { name, help, type: 'histogram', values };
  }
}
