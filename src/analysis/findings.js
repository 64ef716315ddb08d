import { withoutStepTimes, withoutTimes } from '../results/trial.js';
import { GENERATOR_FINDINGS } from './findings/generator.js';
import { PACE_FINDINGS } from './findings/pace.js';
import { RIG_FINDINGS } from './findings/rig.js';
import { STEP_FINDINGS } from './findings/steps.js';
import { TARGET_FINDINGS } from './findings/target.js';

/** @import { Finding, Point, Result, Trial } from '../results/schema.js' */
/** @import { FindingKind } from './findings/kind.js' */

/** @type {Record<string, FindingKind>} Checks run in this order, and see what those before them found. */
export const FINDINGS = {
  ...GENERATOR_FINDINGS,
  ...RIG_FINDINGS,
  ...TARGET_FINDINGS,
  ...PACE_FINDINGS,
  ...STEP_FINDINGS,
};

/**
 * A stored result may have a code that is no longer raised.
 * @param {Finding} finding
 * @returns {FindingKind}
 */
export const kindOf = ({ code }) => (Object.hasOwn(FINDINGS, code) ? FINDINGS[code] : { severity: 'warning' });

/**
 * A trial with the findings that follow from its own figures, each with its remedy.
 * @param {Trial} trial
 * @param {Point['workload']} workload With the rates that this very trial was to have.
 * @returns {Trial}
 */
export function diagnose(trial, workload) {
  const found = [...trial.findings];
  for (const [code, { check }] of Object.entries(FINDINGS)) {
    const message = check?.({ ...trial, findings: found }, workload);
    if (message) found.push({ code, message });
  }
  const findings = found.map((finding) => {
    const { remedy } = kindOf(finding);
    const advice = typeof remedy === 'function' ? remedy(trial, workload) : remedy;
    return advice ? { ...finding, message: `${finding.message} ${advice}` } : finding;
  });
  const kinds = found.map(kindOf);
  const doubtful = kinds.flatMap(({ withholdsSteps }) => withholdsSteps?.(trial) ?? []);
  const { strayExample } = trial;
  return {
    ...(kinds.some(({ withholdsTimes }) => withholdsTimes) ? withoutTimes(trial) : withoutStepTimes(trial, doubtful)),
    ...(kinds.some(({ withholdsRates }) => withholdsRates) && { spans: {} }),
    // What a server says is kept only where it explains something.
    strayExample: found.some(({ message }) => message.includes(`"${strayExample}"`)) ? strayExample : null,
    findings,
  };
}

/**
 * The findings that concern no single trial.
 * @param {Result} result
 * @returns {Finding[]}
 */
export const diagnoseWhole = (result) =>
  Object.entries(FINDINGS).flatMap(([code, { checkWhole }]) => {
    const message = checkWhole?.(result);
    return message ? [{ code, message }] : [];
  });
