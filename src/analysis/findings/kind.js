/** @import { Point, Result, Trial } from '../../results/schema.js' */

/**
 * @typedef {object} FindingKind
 * @property {'void' | 'warning' | 'note'} severity After a void one, the trial says nothing about its target.
 * @property {(trial: Trial, workload: Point['workload']) => string | false | null | undefined} [check] Gives the
 *   evidence, where a trial's own figures show it. A kind with no check is raised where it happens.
 * @property {(result: Result) => string | false | undefined} [checkWhole] The same for all trials together.
 * @property {string | ((trial: Trial, workload: Point['workload']) => string)} [remedy]
 * @property {boolean} [isTargetsFault]
 * @property {boolean} [setsPace] The rig, and not the target, set the times and rates.
 * @property {boolean} [isUnfair] The trial is not ranked.
 * @property {boolean} [withholdsRates] Our own waiting is in the rates, so they are left out.
 * @property {(trial: Trial) => string[]} [withholdsSteps] Only these steps' times are left out.
 * @property {boolean} [withholdsMemory] There is no memory per connection.
 * @property {string} [fails] The planned load was not carried. This is what the summary calls it.
 * @property {boolean} [withholdsTimes] Round trips were recorded that may be wrong, so they are left out.
 */

export {};
