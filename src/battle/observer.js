/** @import { Point, Result, Trial } from '../results/schema.js' */

/**
 * @typedef {object} Observer What a run needs from whoever started it.
 * @property {AbortSignal} signal
 * @property {(progress: import('../load/conduct.js').Progress) => void} onProgress
 * @property {(result: Result, trialCount: number) => void} onPlanned
 * @property {(description: string) => void} onTrialStart Also for each step of a capacity search.
 * @property {(trial: Trial, workload: Point['workload']) => void} diagnose Adds the findings that follow from its figures.
 * @property {(trial: Trial, result: Result) => import('./capacity.js').Outcome} judge
 * @property {(result: Result) => Promise<void>} onTrialEnd
 */

export {};
