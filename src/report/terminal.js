import { styleText } from 'node:util';
import { maxOf } from '../base/numbers.js';
import { visible, visibleLines } from '../base/visible.js';
import { PAGE_COLUMNS, renderTable, widthOf, wrap } from './terminal-table.js';

/** @import { Block, Document, Line } from './blocks.js' */
/** @typedef {(format: Parameters<typeof styleText>[0], text: string) => string} Style */

const COLORS = /** @type {const} */ ({ good: 'green', bad: 'red', warning: 'yellow', note: 'cyan' });
const WIDEST_LABEL = 30;

/** @param {Line[]} lines @param {Style} style */
function renderLines(lines, style) {
  const labels = lines.map(({ label }) => visible(label ?? ''));
  const indent = maxOf(
    labels.filter((label) => label && widthOf(label) <= WIDEST_LABEL),
    (label) => widthOf(label) + 2,
  );
  return lines
    .map(({ text, tone }, i) => {
      const label = labels[i];
      const body = visibleLines(text)
        .split('\n')
        .flatMap((line) => wrap(line, PAGE_COLUMNS - indent).split('\n'))
        .join(`\n${' '.repeat(indent)}`);
      if (!label) return ' '.repeat(indent) + (tone ? style(COLORS[tone], body) : body);
      const space = widthOf(label) < indent ? ' '.repeat(indent - widthOf(label)) : `\n${' '.repeat(indent)}`;
      return style(tone ? COLORS[tone] : 'dim', wrap(label, PAGE_COLUMNS)) + space + body;
    })
    .join('\n');
}

/**
 * The conclusions come last, where the eye rests when the output has scrolled by.
 * @param {Document} document
 * @param {boolean} hasColor
 */
export function renderTerminal({ title, outcome, conclusions, tables, setUp }, hasColor) {
  /** @type {Style} */
  const style = (format, text) => (hasColor ? styleText(format, text, { validateStream: false }) : text);
  const heading = (/** @type {string} */ text) => style('bold', wrap(visible(text), PAGE_COLUMNS));
  /** @param {Block} block */
  const render = (block) =>
    (block.title ? `${heading(block.title)}\n` : '') +
    ('lines' in block ? renderLines(block.lines, style) : renderTable(block, heading));
  return `${[heading(title), ...[...setUp, ...tables, ...conclusions].map(render), renderLines([outcome], style)].join('\n\n')}\n`;
}
