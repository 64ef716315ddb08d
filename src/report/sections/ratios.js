import { rankingOf } from '../../analysis/ranking.js';
import { verdictOn } from '../../analysis/verdicts.js';
import { formatQuantity } from '../../base/quantity.js';
import { formatInterval, formatRatio, NOT_APPLICABLE } from '../wording.js';

/** @import { Contest } from '../../analysis/verdicts.js' */
/** @import { Result } from '../../results/schema.js' */
/** @import { Block } from '../blocks.js' */

/**
 * Each target against the leader and against the control.
 * @param {Contest} contest
 * @param {Result} result
 */
function ratioRows(contest, result) {
  const { metric, figures } = contest;
  const { control } = result.plan;
  const toControl = figures.flatMap(({ group }) => verdictOn(contest, group.target, control) ?? []);
  const toLeader = (rankingOf(contest, result)?.others ?? []).filter(
    ({ target, reference }) => target !== control && reference !== control,
  );
  return [...toLeader, ...toControl].flatMap(({ target, reference, difference, interval, call }) => {
    if (!difference || difference.df === 0) return [];
    const { ratio, gap } = difference;
    return [
      [
        metric.label,
        `${target} to ${reference}`,
        (gap < 0 ? '-' : '+') + formatQuantity(Math.abs(gap), metric.dimension),
        ratio === null ? NOT_APPLICABLE : formatRatio(ratio),
        interval ? formatInterval(interval) : NOT_APPLICABLE,
        call,
      ],
    ];
  });
}

/**
 * @param {Contest[]} contests Those of one point.
 * @param {Result} result
 * @returns {Block}
 */
export const ratiosTable = (contests, result) => ({
  head: ['Figure', 'Pair', 'Gap', 'Ratio', 'Interval', 'Call'],
  rows: contests.flatMap((contest) => ratioRows(contest, result)),
  keyColumns: 2,
});
