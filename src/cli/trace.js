import { conclude } from '../analysis/conclusion.js';
import { trialsByPoint } from '../analysis/groups.js';
import { hasContent } from '../report/blocks.js';
import { errorsTable, findingLines } from '../report/sections/troubles.js';
import { Tracer } from '../watch/trace/tracer.js';
import { watchInterrupts } from './interrupts.js';
import { printDocument } from './outputs.js';

/** @import { Result } from '../results/schema.js' */

/** Findings that take the whole load to be true: of speed, and of topics that so few users may not share. */
const OF_WHOLE_LOAD = /saturated|stalled|schedule|not-reached|backlog|shared-cpus|rss-only|uneven|deliveries-unsound/;

/**
 * @param {Result} result
 * @returns {Result}
 */
function withFindingsThatHold(result) {
  /** @param {Result['findings']} findings */
  const others = (findings) => findings.filter(({ code }) => !OF_WHOLE_LOAD.test(code));
  const trials = result.trials.map((trial) => ({ ...trial, findings: others(trial.findings) }));
  const rest = { ...result, trials, findings: others(result.findings) };
  return { ...rest, ...conclude(rest) };
}

/**
 * Prints a trace, and then the errors and findings that a run would make of it.
 * @param {(observer: Partial<import('../experiment/observer.js').Observer>) => Promise<Result>} carryOut
 * @param {boolean} showsSecrets
 */
export async function trace(carryOut, showsSecrets) {
  const interrupts = watchInterrupts();
  const tracer = new Tracer((text) => process.stdout.write(text), showsSecrets);
  const signal = AbortSignal.any([interrupts.signal, tracer.signal]);
  const result = withFindingsThatHold(await carryOut({ signal, tracer }).finally(() => tracer.finish()));
  const { exitCode, summary } = result.outcome;
  const groups = trialsByPoint(result).flatMap((point) => point.groups);
  process.stdout.write('\n');
  await printDocument({
    title: tracer.signal.aborted ? `The trace was stopped, as ${tracer.signal.reason}` : 'End of the trace',
    setUp: [],
    tables: [errorsTable(groups)].filter(hasContent),
    conclusions: [{ title: 'Findings', lines: findingLines(result) }].filter(hasContent),
    outcome: { text: summary, tone: exitCode === 0 ? 'good' : 'bad' },
  });
  return interrupts.exitCode ?? exitCode;
}
