import { Recorder } from './recorder.js';

/** @import { Trial } from './schema.js' */

/**
 * A trial, with nothing measured wherever `parts` is silent.
 * @param {Pick<Trial, 'target' | 'point' | 'repeat'> & Partial<Trial>} parts
 * @returns {Trial}
 */
export const makeTrial = ({ target, point, repeat, ...parts }) => ({
  target,
  point,
  repeat,
  turns: 0,
  startedAt: new Date().toISOString(),
  ...new Recorder().finish(),
  events: [],
  proxy: null,
  backend: null,
  served: null,
  requestLog: null,
  cpus: null,
  capacity: null,
  findings: [],
  ...parts,
});

/**
 * A trial less the times of some steps, for where those may be wrong.
 * @param {Trial} trial
 * @param {string[]} names
 * @returns {Trial}
 */
export function withoutStepTimes(trial, names) {
  /** @type {<T extends Pick<Trial, 'steps'>>(part: T) => T} */
  const untimed = (part) => ({
    ...part,
    steps: Object.fromEntries(
      Object.entries(part.steps).map(([name, step]) => [
        name,
        names.includes(name) ? { ...step, latency: null } : step,
      ]),
    ),
  });
  return { ...untimed(trial), stages: trial.stages.map(untimed) };
}

/**
 * A trial less its round-trip times, for where those may be wrong.
 * @param {Trial} trial
 * @returns {Trial}
 */
export function withoutTimes(trial) {
  const none = { rtt: null, plannedToReply: null };
  const { stages, series, ...rest } = withoutStepTimes(trial, Object.keys(trial.steps));
  return {
    ...rest,
    ...none,
    stages: stages.map((stage) => ({ ...stage, ...none })),
    series: series.map((second) => ({ ...second, rtt: null })),
  };
}

/**
 * One stage as a trial of its own, so that metrics and thresholds can read it. It has no rates and no usage.
 * @param {Trial} trial
 * @param {number} index
 * @returns {Trial}
 */
export function stageAsTrial({ target, point, repeat, findings, stages }, index) {
  const { users: _users, open: _open, startMs: _startMs, lateReplies: _late, durationMs, ...counted } = stages[index];
  return makeTrial({ target, point, repeat, findings, elapsedMs: durationMs, ...counted });
}
