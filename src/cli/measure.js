import { diagnose } from '../analysis/findings.js';
import { judgeStep, outcomeOf } from '../analysis/outcome.js';
import { blame, messageOf } from '../base/errors.js';
import { REPEAT_FLAG } from '../plan/load-flags.js';
import { parseSetting } from '../plan/settings.js';
import { EXIT } from './exit-codes.js';
import { watchInterrupts } from './interrupts.js';
import { deliverResult, saveResult } from './outputs.js';
import { ProgressDisplay } from './progress.js';

/** @import { Result } from '../results/schema.js' */

/**
 * A flag that is no load setting, read by the same parsers.
 * @param {string} name @param {import('../plan/load-flags.js').Flag} flag @param {string | undefined} typed
 */
export const numberOption = (name, flag, typed) =>
  typed === undefined ? undefined : Number(blame(`--${name}`, () => parseSetting(flag, typed, '.')));

/** What `run` and `battle` both take. @param {Record<string, any>} options */
export const commonChoices = (options) => ({
  repeats: numberOption('repeat', REPEAT_FLAG, options.repeat),
  thresholds: /** @type {string[]} */ (options.threshold ?? []),
  findsCapacity: Boolean(options.findCapacity),
});

/**
 * Sees a measurement through: progress, signals, saving, the report and the exit code.
 * @param {(observer: import('../battle/observer.js').Observer) => Promise<Result>} carryOut
 * @param {import('./outputs.js').OutputOptions} options
 */
export async function measure(carryOut, options) {
  const interrupts = watchInterrupts();
  const { signal } = interrupts;
  const display = new ProgressDisplay();
  signal.addEventListener('abort', () => display.note('Stopping. A second Ctrl-C quits without a report.'));
  const result = await carryOut({
    signal,
    onPlanned: (planned, trialCount) => display.showPlan(planned, trialCount, options.output !== undefined),
    onTrialStart: (description) => display.startTrial(description),
    onProgress: (progress) => display.update(progress),
    diagnose(trial, workload) {
      if (signal.aborted) trial.findings.push({ code: 'interrupted', message: 'A signal cut this trial short.' });
      diagnose(trial, workload);
    },
    judge: judgeStep,
    async onTrialEnd(soFar) {
      display.endTrial();
      await saveResult(soFar, options).catch((error) => display.note(`wsbattle: ${messageOf(error)}`));
    },
  }).finally(() => display.clear());
  await deliverResult(result, options);
  return interrupts.exitCode ?? EXIT[outcomeOf(result).status];
}
