import { messageOf, UsageError } from '../base/errors.js';
import { FORMATS } from '../report/formats.js';
import { STREAMED_FORMATS } from '../watch/outputs.js';
import { watchInterrupts } from './interrupts.js';
import { checkOutputs, deliverResult, saveResult } from './outputs.js';
import { ProgressDisplay } from './progress.js';
import { isStreamed, openStreams } from './streams.js';

/** @import { Result } from '../results/schema.js' */

/**
 * Whether a trace could show what went wrong. It has nothing to add to a broken threshold or a busy generator.
 * @param {Result} result
 */
const isWorthTracing = ({ complete, outcome, trials, versions }) =>
  complete &&
  outcome.exitCode !== 0 &&
  !('wrk' in versions) &&
  trials.some(
    ({ errors, findings }) => Object.keys(errors).length > 0 || findings.some(({ code }) => /^unpaired-/.test(code)),
  );

/**
 * Sees a measurement through: progress, signals, saving, the report and the exit code.
 * @param {(observer: Partial<import('../experiment/observer.js').Observer>) => Promise<Result>} carryOut
 * @param {import('./outputs.js').OutputOptions & { trace?: boolean, showSecrets?: boolean }} options
 */
export async function measure(carryOut, options) {
  if (options.trace) return (await import('./trace.js')).trace(carryOut, Boolean(options.showSecrets));
  if (options.showSecrets) throw new UsageError('--show-secrets would have no effect without --trace');
  const saving = { ...options, output: options.output?.filter((path) => !isStreamed(path)) };
  checkOutputs(saving.output, [...Object.keys(FORMATS), ...STREAMED_FORMATS]);
  const display = new ProgressDisplay();
  const streams = await openStreams(options, (text) => display.note(text));
  const interrupts = watchInterrupts();
  const { signal } = interrupts;
  signal.addEventListener('abort', () => display.note('Stopping. A second Ctrl-C quits without a report.'));
  /** @type {unknown} A stream that fails costs nobody the report. */
  let streamError;
  const result = await carryOut({
    signal,
    onPlanned(planned, extent) {
      streams.start();
      display.showPlan(planned, extent, Boolean(saving.output?.length));
    },
    onTrialStart: (description) => display.startTrial(description),
    onProgress: (progress) => display.update(progress),
    onSecond: streams.isEmpty ? undefined : streams.add,
    async onTrialEnd(soFar) {
      streams.endTrial();
      // The last ones are saved with the whole.
      if (await display.endTrials(soFar)) return;
      await saveResult(soFar, saving).catch((error) => display.note(`wsbattle: ${messageOf(error)}`));
    },
  }).finally(async () => {
    streamError = await streams.stop().catch((error) => error);
    await display.stop();
  });
  await deliverResult(result, saving);
  if (streamError) throw streamError;
  if (isWorthTracing(result)) display.note('Add --trace to see what one user sends, and what the server says.');
  return interrupts.exitCode ?? result.outcome.exitCode;
}
