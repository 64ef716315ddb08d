import { clamp, thousandths } from '../base/numbers.js';
import { requirePackage } from '../base/require.js';

/** @import { Latency, PackedLatency, Spread } from './schema.js' */

/** @returns {typeof import('hdr-histogram-js')} Loaded at first use, so that workers are started before it. */
const hdr = () => requirePackage('hdr-histogram-js');

/** An HDR histogram of whole numbers, with the exact minimum, maximum and sum that it does not keep itself. */
export class Distribution {
  #histogram = hdr().build({ bitBucketSize: 64, autoResize: true, numberOfSignificantValueDigits: 3 });
  count = 0;
  min = Number.POSITIVE_INFINITY;
  max = 0;
  sum = 0;

  /** @param {number} value @param {number} count */
  record(value, count) {
    this.#histogram.recordValueWithCount(value, count);
    this.count += count;
    this.sum += value * count;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
  }

  /** Records a time, as microseconds. @param {number} timeMs @param {number} count */
  recordMs(timeMs, count) {
    this.record(timeMs > 0 ? Math.round(timeMs * 1000) : 0, count);
  }

  /** @param {PackedLatency | null} packed */
  add(packed) {
    if (!packed) return this;
    // Narrower buckets would wrap large counts.
    this.#histogram.add(hdr().decodeFromCompressedBase64(packed.hdr, 64));
    this.count += packed.count;
    this.sum += packed.meanMs * 1000 * packed.count;
    this.min = Math.min(this.min, Math.round(packed.minMs * 1000));
    this.max = Math.max(this.max, Math.round(packed.maxMs * 1000));
    return this;
  }

  /** @param {number} percent */
  percentile(percent) {
    return clamp(this.#histogram.getValueAtPercentile(percent), this.min, this.max);
  }

  /** @param {number} percent */
  percentileMs(percent) {
    return this.percentile(percent) / 1000;
  }

  /** @returns {PackedLatency | null} All that merging needs. */
  pack() {
    if (this.count === 0) return null;
    return {
      count: this.count,
      minMs: this.min / 1000,
      meanMs: this.sum / this.count / 1000,
      maxMs: this.max / 1000,
      hdr: hdr().encodeIntoCompressedBase64(this.#histogram),
    };
  }

  /** Packs it, and starts afresh. */
  take() {
    const packed = this.pack();
    if (packed) this.#histogram.reset();
    this.count = this.max = this.sum = 0;
    this.min = Number.POSITIVE_INFINITY;
    return packed;
  }

  /** @returns {Latency | null} */
  latency() {
    const packed = this.pack();
    if (!packed) return null;
    const { hdr: encoded, ...figures } = packed;
    return {
      ...figures,
      stddevMs: thousandths(this.#histogram.stdDeviation / 1000),
      p50Ms: this.percentileMs(50),
      p90Ms: this.percentileMs(90),
      p95Ms: this.percentileMs(95),
      p99Ms: this.percentileMs(99),
      p999Ms: this.percentileMs(99.9),
      hdr: encoded,
    };
  }

  /** @returns {Spread | null} The summary of samples that are not times. */
  spread() {
    if (this.count === 0) return null;
    const { count, min, max } = this;
    const encoded = hdr().encodeIntoCompressedBase64(this.#histogram);
    return {
      count,
      min,
      mean: thousandths(this.sum / count),
      p50: this.percentile(50),
      p99: this.percentile(99),
      max,
      hdr: encoded,
    };
  }
}
