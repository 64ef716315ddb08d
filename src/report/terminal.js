import { styleText } from 'node:util';
import { maxOf } from '../base/numbers.js';
import { visible, visibleLines } from '../base/visible.js';
import { PAGE_COLUMNS, renderTable, widthOf, wrap } from './terminal-table.js';

/** @import { Block, Document, Line } from './blocks.js' */
/** @typedef {(format: Parameters<typeof styleText>[0], text: string) => string} Style */

const COLORS = /** @type {const} */ ({ good: 'green', bad: 'red', warning: 'yellow', note: 'cyan' });
const WIDEST_LABEL = 30;

/**
 * @param {Line[]} lines
 * @param {Style} style
 */
function renderLines(lines, style) {
  const labels = lines.map(({ label }) => visible(label ?? ''));
  const indent = maxOf(
    labels.filter((label) => label && widthOf(label) <= WIDEST_LABEL),
    (label) => widthOf(label) + 2,
  );
  // Without labels, only an indent shows where one sentence ends and the next begins.
  const hanging = indent || (lines.length > 1 ? 2 : 0);
  return lines
    .map(({ text, tone }, i) => {
      const label = labels[i];
      const body = visibleLines(text)
        .split('\n')
        .flatMap((line) => wrap(line, PAGE_COLUMNS - hanging).split('\n'))
        .join(`\n${' '.repeat(hanging)}`);
      if (!label) return ' '.repeat(indent) + (tone ? style(COLORS[tone], body) : body);
      const space = widthOf(label) < indent ? ' '.repeat(indent - widthOf(label)) : `\n${' '.repeat(indent)}`;
      return style(tone ? COLORS[tone] : 'dim', wrap(label, PAGE_COLUMNS)) + space + body;
    })
    .join('\n');
}

/**
 * The answer comes last, where the eye rests when the output has scrolled by.
 * @param {Document} document
 * @param {boolean} hasColor
 */
export function renderTerminal({ title, outcome, answer, conclusions, tables, setUp }, hasColor) {
  /** @type {Style} */
  const style = (format, text) => (hasColor ? styleText(format, text, { validateStream: false }) : text);
  const heading = (/** @type {string} */ text) => style('bold', wrap(visible(text), PAGE_COLUMNS));
  /** @param {Block} block */
  const render = (block) =>
    (block.title ? `${heading(block.title)}\n` : '') +
    ('lines' in block ? renderLines(block.lines, style) : renderTable(block, heading, (text) => style('green', text))) +
    ('legend' in block && block.legend ? `\n${style('dim', wrap(block.legend, PAGE_COLUMNS))}` : '');
  const blocks = [...setUp, ...tables, ...conclusions, ...(answer ? [answer.scorecard, answer.sentences] : [])];
  return `${[heading(title), ...blocks.map(render), renderLines([outcome], style)].join('\n\n')}\n`;
}
