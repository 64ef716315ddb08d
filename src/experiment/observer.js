/** @import { Result } from '../results/schema.js' */
/** @import { ExperimentPlan, PlannedPoint } from '../plan/experiment-plan.js' */

/** @typedef {import('./drive.js').Progress & { point: PlannedPoint, targets: string[] }} TrialProgress */
/** @typedef {import('./second-details.js').DetailedSecond & { target: string, point: string, repeat: number }} TrialSecond */

/**
 * @typedef {object} Tracer Runs a few of the users in this process, where it can look on, in place of the workers.
 * @property {(plan: ExperimentPlan) => ExperimentPlan} narrow
 * @property {(load: import('../plan/load-plan.js').LoadPlan) => Promise<import('../load/load-group.js').Load>} startLoad
 */

/**
 * @typedef {object} Observer Whoever started an experiment, and follows it.
 * @property {AbortSignal} signal Stops it. What was measured is kept.
 * @property {(second: TrialSecond) => void} [onSecond] Without it, no second's details are worked out.
 * @property {(progress: TrialProgress) => void} onProgress
 * @property {(result: Result, extent: { trialCount: number } | { timeLimitMs: number }) => void} onPlanned
 * @property {(description: string) => void} onTrialStart Also for each step of a capacity search.
 * @property {(result: Result) => unknown} onTrialEnd Gets the result so far, and is waited for.
 * @property {Tracer} [tracer]
 */

/**
 * @param {Partial<Observer>} parts
 * @returns {Observer}
 */
export function completeObserver(parts) {
  const ignore = () => {};
  const { onProgress = ignore, onPlanned = ignore, onTrialStart = ignore, onTrialEnd = ignore } = parts;
  return {
    signal: parts.signal ?? new AbortController().signal,
    onSecond: parts.onSecond,
    onProgress,
    onPlanned,
    onTrialStart,
    onTrialEnd,
    tracer: parts.tracer,
  };
}
