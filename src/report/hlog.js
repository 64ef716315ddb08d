import { visible } from '../base/visible.js';
import { LATENCIES } from '../results/tally.js';

/** @import { PackedLatency, Result } from '../results/schema.js' */

/**
 * HdrHistogram's log format 1.3, in microseconds. Round trips come second by second; each other histogram of a
 * trial is one interval. The histograms are stored encoded, so they are only copied.
 * @param {Result} result
 */
export function renderHlog({ trials, startedAt }) {
  const startSeconds = Date.parse(startedAt) / 1000;
  const findings = trials.flatMap(({ target, findings }) =>
    findings.map(({ code, message }) => `#${visible(`${target}: ${code}: ${message}`)}`),
  );
  const intervals = trials.flatMap((trial) => {
    const offsetSeconds = Date.parse(trial.startedAt) / 1000 - startSeconds;
    /** @param {string} name @param {number} fromSeconds @param {number} seconds @param {PackedLatency | null} latency */
    const interval = (name, fromSeconds, seconds, latency) => {
      const tag = visible([trial.target, trial.point, trial.repeat, name].filter(Boolean).join('/')).replace(
        /[,\s]+/g,
        '_',
      );
      return latency ? [{ atSeconds: offsetSeconds + fromSeconds, tag, seconds, latency }] : [];
    };
    return LATENCIES.flatMap((name) =>
      name === 'rtt' && trial.series.length > 0
        ? trial.series.flatMap(({ second, rtt }) => interval(name, second, 1, rtt))
        : interval(name, 0, trial.elapsedMs / 1000, trial[name]),
    );
  });
  const lines = [
    '#[Histogram log format version 1.3]',
    `#[StartTime: ${startSeconds.toFixed(3)} (seconds since epoch), ${visible(startedAt)}]`,
    `#[BaseTime: ${startSeconds.toFixed(3)} (seconds since epoch)]`,
    '#Values are in microseconds, and Interval_Max in milliseconds.',
    ...findings,
    '"StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram"',
    ...intervals
      .sort((a, b) => a.atSeconds - b.atSeconds)
      .map(
        ({ atSeconds, tag, seconds, latency }) =>
          `Tag=${tag},${atSeconds.toFixed(3)},${seconds.toFixed(3)},${latency.maxMs.toFixed(3)},${visible(latency.hdr)}`,
      ),
  ];
  return `${lines.join('\n')}\n`;
}
