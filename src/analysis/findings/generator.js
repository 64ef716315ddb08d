import { maxOf, sumOf } from '../../base/numbers.js';
import { formatShare, formatTime } from '../../base/quantity.js';
import { SATURATED_SHARE } from '../../results/metrics.js';

/** @import { Trial } from '../../results/schema.js' */

/** Any start-up keeps a process busy for a moment; it takes longer than that to be a bottleneck. */
export const LEAST_SATURATED_MS = 400;
const LEAST_SATURATED_SHARE = 0.2;
const MISSED_SCHEDULE_MS = 100;
const STALL_MS = 700;
const MOST_MODULE_SHARE = 0.5;
const OVER_BUSY = `over ${formatShare(SATURATED_SHARE)} busy`;

/** @param {Trial} trial */
function moreGenerator({ workers }) {
  const isStarved = sumOf(workers, ({ cpuMs }) => cpuMs) < 0.75 * sumOf(workers, ({ busyMs }) => busyMs);
  return isStarved
    ? 'It had to share its CPUs: give it a machine of its own (--on, --shard), or lower the load.'
    : 'Add workers (-W) if CPUs are free, add machines (--on, --shard), or lower the load.';
}

/** @type {Record<string, import('./kind.js').FindingKind>} The load generator stood between a figure and the truth. */
export const GENERATOR_FINDINGS = {
  'generator-did-not-start': { severity: 'void' },
  'generator-lost': { severity: 'void' },
  'generator-failed': { severity: 'void' },
  interrupted: { severity: 'void' },
  'local-limit': {
    severity: 'void',
    check({ errors }) {
      const codes = Object.keys(errors).filter((code) => code.startsWith('local-'));
      return codes.length > 0 && `This machine hit a limit of its own (${codes.join(', ')}).`;
    },
    remedy: 'Run wsbattle doctor to see how to raise it.',
  },
  'schedule-missed': {
    severity: 'void',
    check: ({ plannedToSent }) =>
      plannedToSent &&
      plannedToSent.p99Ms > MISSED_SCHEDULE_MS &&
      `The generator missed its schedule: 1% of messages left more than ${formatTime(plannedToSent.p99Ms)} late, so the target did not get the load that was asked for.`,
    remedy: (trial, workload) =>
      `${'generator' in workload ? 'The --generator module may be too slow. ' : ''}${moreGenerator(trial)}`,
  },
  'generator-stalled': {
    severity: 'void',
    check({ workers }) {
      const stallMs = maxOf(workers, (worker) => worker.longestStallMs);
      return (
        stallMs > STALL_MS && `A worker stood still for ${formatTime(stallMs)}, which would be blamed on the target.`
      );
    },
    remedy: 'Free the machine, and run again.',
  },
  'generator-saturated': {
    severity: 'warning',
    setsPace: true,
    check({ workers, window, onlineMs, turns }, workload) {
      const [busiest] = workers.toSorted((a, b) => b.saturatedMs - a.saturatedMs);
      if (!busiest) return null;
      const { saturatedMs, elapsedMs, cpuMs } = busiest;
      // In turns, a worker's figures are for the time of all targets.
      const activeMs = turns > 0 ? elapsedMs : Math.max(window.elapsedMs, 'duration' in workload ? 0 : onlineMs);
      return (
        saturatedMs >= Math.max(LEAST_SATURATED_MS, LEAST_SATURATED_SHARE * activeMs) &&
        `The generator was a bottleneck: a worker was ${OVER_BUSY} for ${formatTime(saturatedMs)} of ${formatTime(elapsedMs)}, ` +
          `using ${formatShare(cpuMs / elapsedMs)} of a core. Rates are lower bounds, and times include its own queue.`
      );
    },
    remedy: moreGenerator,
  },
  'generator-module-slow': {
    severity: 'warning',
    setsPace: true,
    check({ rtt, plannedToSent, window, connections, errors }, { generator, duration, stages }) {
      if (!generator || !duration || stages || !rtt || plannedToSent || Object.keys(errors).length > 0) return null;
      // A closed loop waits either for the server or for its next payload.
      const share = 1 - (rtt.count * rtt.meanMs) / (connections.opened * window.elapsedMs);
      return (
        share > MOST_MODULE_SHARE &&
        `Connections spent ${formatShare(share)} of the window waiting for the --generator module, which set the rate.`
      );
    },
    remedy: 'Have it make its payloads ahead of time.',
  },
  'generator-saturated-opening': {
    severity: 'warning',
    check({ workers }) {
      const saturatedMs = maxOf(workers, (worker) => worker.saturatedOpeningMs);
      return (
        saturatedMs > LEAST_SATURATED_MS &&
        `A worker was ${OVER_BUSY} for ${formatTime(saturatedMs)} while connections opened, so handshake times include its own queue.`
      );
    },
    remedy: 'Ease that with --connect-rate.',
  },
  'open-files-capped': {
    severity: 'warning',
    remedy: 'Add workers with -W, or raise the limit as wsbattle doctor shows.',
  },
  'shard-late': { severity: 'warning', remedy: 'Give a later time, and check the clocks.' },
};
