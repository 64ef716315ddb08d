import { visible } from '../../base/visible.js';
import { latenciesOf } from '../../results/recording.js';
import { metricsSetByRig } from '../wording.js';

/** @import { PackedLatency, Result, Trial } from '../../results/schema.js' */

/**
 * @param {Trial} trial
 * @param {string} name
 */
const tagOf = ({ target, point, repeat }, name) =>
  visible([target, point, repeat, name].filter(Boolean).join('/')).replace(/[,\s]+/g, '_');

/**
 * A comment for each histogram of a trial that the rig set.
 * @param {Trial} trial
 */
function rigMarks(trial) {
  const marked = metricsSetByRig(trial);
  return Object.keys(latenciesOf(trial))
    .filter((name) => marked.includes(`${name}.p50`))
    .map((name) => `#${tagOf(trial, name)}: set by the rig, not by the target`);
}

/**
 * HdrHistogram's log format 1.3, in microseconds. Round trips come second by second; each other histogram of a
 * trial is one interval. The histograms are stored encoded, so they are only copied.
 * @param {Result} result
 */
export default function renderHlog({ trials, startedAt }) {
  const startSeconds = Date.parse(startedAt) / 1000;
  const findings = trials.flatMap(({ target, findings }) =>
    findings.map(({ code, message }) => `#${visible(`${target}: ${code}: ${message}`)}`),
  );
  const intervals = trials.flatMap((trial) => {
    const offsetSeconds = Date.parse(trial.startedAt) / 1000 - startSeconds;
    /**
     * @param {string} name
     * @param {number} fromSeconds
     * @param {number} seconds
     * @param {PackedLatency | null} latency
     */
    const interval = (name, fromSeconds, seconds, latency) =>
      latency ? [{ atSeconds: offsetSeconds + fromSeconds, tag: tagOf(trial, name), seconds, latency }] : [];
    return Object.entries(latenciesOf(trial)).flatMap(([name, latency]) =>
      name === 'rtt' && trial.series.length > 0
        ? trial.series.flatMap(({ second, rtt }) => interval(name, second, 1, rtt))
        : interval(name, 0, trial.elapsedMs / 1000, latency),
    );
  });
  const lines = [
    '#[Histogram log format version 1.3]',
    `#[StartTime: ${startSeconds.toFixed(3)} (seconds since epoch), ${visible(startedAt)}]`,
    `#[BaseTime: ${startSeconds.toFixed(3)} (seconds since epoch)]`,
    '#Values are in microseconds, and Interval_Max in milliseconds.',
    ...findings,
    ...trials.flatMap(rigMarks),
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
