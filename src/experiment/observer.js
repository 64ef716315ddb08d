/** @import { Result, Second } from '../results/schema.js' */

/**
 * @typedef {object} Observer Whoever started an experiment, and follows it.
 * @property {AbortSignal} signal Stops it. What was measured is kept.
 * @property {(second: Second & { target: string, point: string, repeat: number }) => void} onSecond
 * @property {(progress: import('./drive.js').Progress) => void} onProgress
 * @property {(result: Result, extent: { trialCount: number } | { timeLimitMs: number }) => void} onPlanned
 * @property {(description: string) => void} onTrialStart Also for each step of a capacity search.
 * @property {(result: Result) => unknown} onTrialEnd Gets the result so far, and is waited for.
 */

/**
 * @param {Partial<Observer>} parts
 * @returns {Observer}
 */
export function completeObserver(parts) {
  const ignore = () => {};
  const {
    onSecond = ignore,
    onProgress = ignore,
    onPlanned = ignore,
    onTrialStart = ignore,
    onTrialEnd = ignore,
  } = parts;
  return {
    signal: parts.signal ?? new AbortController().signal,
    onSecond,
    onProgress,
    onPlanned,
    onTrialStart,
    onTrialEnd,
  };
}
