import { conclude } from '../../analysis/conclusion.js';
import { checkThresholds } from '../../analysis/threshold-grammar.js';
import { UsageError } from '../../base/errors.js';
import { EXIT } from '../../base/exit-codes.js';
import { readResult } from '../../results/read-results.js';
import { isShard } from '../../results/result.js';
import { checkOutputs, deliverResult } from '../outputs.js';

/**
 * Adds the command line's thresholds to a result, and delivers it.
 * @param {import('../../results/schema.js').Result} result
 * @param {Record<string, any>} options
 */
export async function judgeAndDeliver(result, options) {
  checkThresholds(options.threshold ?? [], result.plan);
  if (options.threshold && isShard(result))
    throw new UsageError('a shard holds only part of a run, so --threshold cannot judge it; give that to merge');
  checkOutputs(options.output);
  const thresholds = [...new Set([...result.plan.thresholds, ...(options.threshold ?? [])])];
  const judged = { ...result, plan: { ...result.plan, thresholds } };
  const conclusion = conclude(judged);
  await deliverResult({ ...judged, ...conclusion }, options);
  return conclusion.outcome.exitCode;
}

/**
 * Rendering succeeds whatever the result says, unless it is asked to judge.
 * @param {string} path
 * @param {Record<string, any>} options
 */
export default async function report(path, options) {
  const exitCode = await judgeAndDeliver(readResult(path), options);
  return options.threshold ? exitCode : EXIT.held;
}
