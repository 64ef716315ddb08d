import { failureShare } from '../results/metrics.js';

/** @import { Finding, Trial } from '../results/schema.js' */

/** After one of these the trial says nothing about its target. */
const VOIDING =
  /-(did-not-start|died|frozen|lost)$|^(generator-(failed|stalled)|schedule-missed|local-limit|count-mismatch|interrupted)$/;
const NOTES = ['proxy-missing', 'more-processes', 'shared-cpus', 'rss-only'];
/** A proxy that drops much of its load looks cheap and quick. */
const MOST_RANKED_FAILURE_SHARE = 0.01;

/** @param {Finding} finding */
export const severityOf = ({ code }) => (VOIDING.test(code) ? 'void' : NOTES.includes(code) ? 'note' : 'warning');

/** @param {Trial} trial */
export const isMeasured = (trial) => !trial.findings.some((finding) => severityOf(finding) === 'void');

/** @param {Trial} trial */
export const isRankable = (trial) =>
  isMeasured(trial) && !hasTargetFailed(trial) && !trial.findings.some(({ code }) => code === 'tls-resumed');

/** As against the rig's failing. @param {Trial} trial */
export const hasTargetFailed = (trial) =>
  isMeasured(trial)
    ? (failureShare(trial) ?? 1) > MOST_RANKED_FAILURE_SHARE || trial.capacity?.rate === null
    : trial.findings.some(({ code }) => code.startsWith('proxy-'));

/** Whether the generator or the backend set the pace. @param {Trial} trial */
export const isRigBound = (trial) => trial.findings.some(({ code }) => code.endsWith('-saturated'));
