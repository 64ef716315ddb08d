import { messageOf } from '../base/errors.js';
import { watchInterrupts } from './interrupts.js';
import { checkOutputs, deliverResult, saveResult } from './outputs.js';
import { ProgressDisplay } from './progress.js';

/**
 * Sees a measurement through: progress, signals, saving, the report and the exit code.
 * @param {(observer: Partial<import('../experiment/observer.js').Observer>) => Promise<import('../results/schema.js').Result>} carryOut
 * @param {import('./outputs.js').OutputOptions} options
 */
export async function measure(carryOut, options) {
  checkOutputs(options.output);
  const interrupts = watchInterrupts();
  const { signal } = interrupts;
  const display = new ProgressDisplay();
  signal.addEventListener('abort', () => display.note('Stopping. A second Ctrl-C quits without a report.'));
  const result = await carryOut({
    signal,
    onPlanned: (planned, extent) => display.showPlan(planned, extent, options.output !== undefined),
    onTrialStart: (description) => display.startTrial(description),
    onProgress: (progress) => display.update(progress),
    async onTrialEnd(soFar) {
      // The last ones are saved with the whole.
      if (display.endTrials(soFar.trials.length)) return;
      await saveResult(soFar, options).catch((error) => display.note(`wsbattle: ${messageOf(error)}`));
    },
  }).finally(() => display.clear());
  await deliverResult(result, options);
  return interrupts.exitCode ?? result.outcome.exitCode;
}
