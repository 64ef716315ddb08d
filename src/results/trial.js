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
 * A trial less its round-trip times, for where those may be wrong.
 * @param {Trial} trial
 * @returns {Trial}
 */
export const withoutTimes = (trial) => ({
  ...trial,
  rtt: null,
  plannedToReply: null,
  steps: Object.fromEntries(Object.entries(trial.steps).map(([name, step]) => [name, { ...step, latency: null }])),
  series: trial.series.map((second) => ({ ...second, rtt: null })),
});
