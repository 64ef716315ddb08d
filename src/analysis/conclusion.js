import { EXIT } from '../base/exit-codes.js';
import { outcomeOf } from './outcome.js';
import { judgeContests } from './verdicts.js';

/** @import { Result } from '../results/schema.js' */

/**
 * What a result's trials come to, as plain data.
 * @param {Result} result
 * @returns {Pick<Result, 'verdicts' | 'outcome'>}
 */
export function conclude(result) {
  const { status, summary } = outcomeOf(result);
  return {
    verdicts: judgeContests(result).flatMap(({ point, metric, verdicts }) =>
      verdicts.map(({ target, reference, difference, interval, call }) => ({
        point: point.label,
        metric: metric.name,
        target,
        reference,
        ratio: difference?.ratio ?? null,
        low: interval?.low ?? null,
        high: interval?.high ?? null,
        call,
      })),
    ),
    outcome: { exitCode: EXIT[status], summary },
  };
}
