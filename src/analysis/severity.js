import { failureShare } from '../results/metrics.js';
import { kindOf } from './findings.js';

/** @import { Finding, Trial } from '../results/schema.js' */

/** A proxy that drops much of its load looks cheap and quick. */
const MOST_RANKED_FAILURE_SHARE = 0.01;

/** @param {Finding} finding */
export const severityOf = (finding) => kindOf(finding).severity;

/** @param {Trial} trial */
const kindsIn = ({ findings }) => findings.map(kindOf);

/** @param {Trial} trial */
export const isMeasured = (trial) => !kindsIn(trial).some(({ severity }) => severity === 'void');

/** @param {Trial} trial */
export const isRankable = (trial) =>
  isMeasured(trial) && !hasTargetFailed(trial) && !kindsIn(trial).some(({ isUnfair }) => isUnfair);

/**
 * How the target fell short of the planned load, in words.
 * @param {Trial} trial
 */
export const shortfallsOf = (trial) => kindsIn(trial).flatMap(({ fails }) => fails ?? []);

/**
 * Whether wsbattle has left this figure out, since it may be wrong. Times that a note leaves out are none that this
 * kind of load could have had.
 * @param {Trial} trial
 * @param {import('../results/metrics.js').Metric} metric
 */
export const hasWithheld = (trial, { name, dimension }) =>
  kindsIn(trial).some(
    (kind) =>
      (kind.withholdsTimes && kind.severity !== 'note' && /^(rtt|plannedToReply|step)\./.test(name)) ||
      (kind.withholdsSteps && name.startsWith('step.')) ||
      (kind.withholdsRates && (dimension === 'rate' || dimension === 'bandwidth')) ||
      (kind.withholdsMemory && name === 'proxy.memoryPerConnection'),
  );

/**
 * As against the rig's failing.
 * @param {Trial} trial
 */
export const hasTargetFailed = (trial) =>
  isMeasured(trial)
    ? shortfallsOf(trial).length > 0 ||
      (failureShare(trial) ?? 1) > MOST_RANKED_FAILURE_SHARE ||
      (trial.capacity?.rate === null && !trial.capacity.users)
    : kindsIn(trial).some(({ isTargetsFault }) => isTargetsFault);

/**
 * Whether the generator or the backend set the pace.
 * @param {Trial} trial
 */
export const isRigBound = (trial) => kindsIn(trial).some(({ setsPace }) => setsPace);
