import { judgeContests } from '../../analysis/verdicts.js';
import { scorecardBlock } from '../../report/sections/scorecard.js';
import { renderTable, wrap } from '../../report/terminal-table.js';
import { topicsOf } from '../../report/topics.js';

/**
 * The report's own scorecard, of the trials so far. It is laid out once for each width, and not for each frame.
 * @param {import('../../results/schema.js').Result} result
 * @returns {(columns: number) => string[]}
 */
export function scorecardOf(result) {
  const topics = topicsOf(judgeContests(result), result);
  const block = topics.length > 0 ? scorecardBlock(topics, result) : null;
  if (!block || !('rows' in block)) return () => [];
  let laidOut = { columns: 0, lines: [''] };
  return (columns) => {
    if (columns !== laidOut.columns) {
      const parts = [
        'Scorecard so far',
        renderTable(block, String, String, columns),
        wrap(block.legend ?? '', columns),
      ];
      laidOut = { columns, lines: parts.filter(Boolean).join('\n').split('\n') };
    }
    return laidOut.lines;
  };
}
