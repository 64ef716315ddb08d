import { markdownTable } from 'markdown-table';
import { visible } from '../base/visible.js';

/** @import { Block, Document, Line } from './blocks.js' */

const MARKS = { good: '✅', bad: '❌', warning: '⚠️', note: 'ℹ️' };

/**
 * HTML's own characters become entities, which every renderer keeps as text. A word joiner keeps a name from
 * becoming a mention or a link.
 * @param {string} text
 */
const escapeText = (text) =>
  visible(text)
    .replace(/[\\`*_[\]|~$#!]|^[-+]|(?<=^\d+)[.)](?= )/g, '\\$&')
    .replace(/[&<>]/g, (character) => `&${{ '&': 'amp', '<': 'lt', '>': 'gt' }[character]};`)
    .replace(/@(?=\w)|(?<=https?):(?=\/\/)|(?<=www)\./gi, '$&&#8288;');

/** @param {Line} line */
function renderLine({ label, text, tone }) {
  const [first, ...log] = text.split('\n');
  const lead = [tone && MARKS[tone], label && `**${escapeText(label)}**`].filter(Boolean).join(' ');
  return [`- ${lead}${lead && ' '}${escapeText(first)}`, ...log.map(escapeText)].join('<br>');
}

/** @param {Block} block */
function renderBlock(block) {
  const heading = block.title ? `### ${escapeText(block.title)}\n\n` : '';
  if ('lines' in block) return heading + block.lines.map(renderLine).join('\n');
  const { head, rows, keyColumns, hasProse, strong, legend } = block;
  const align = head.map((_, column) => (column < keyColumns || (hasProse && column === head.length - 1) ? 'l' : 'r'));
  const body = rows.map((row, i) =>
    row.map(escapeText).map((text, column) => (strong?.[i][column] ? `**${text}**` : text)),
  );
  return (
    heading + markdownTable([head.map(escapeText), ...body], { align }) + (legend ? `\n\n${escapeText(legend)}` : '')
  );
}

/** @param {Document} document */
export function renderMarkdown({ title, outcome, answer, conclusions, tables, setUp }) {
  const folded = setUp.map((block) => `<details><summary>Set-up</summary>\n\n${renderBlock(block)}\n\n</details>`);
  const lead = `${MARKS[outcome.tone ?? 'note']} **${escapeText(outcome.text)}**`;
  const blocks = [...(answer ? [answer.sentences, answer.scorecard] : []), ...conclusions, ...tables];
  return `${[`## ${escapeText(title)}`, lead, ...blocks.map(renderBlock), ...folded].join('\n\n')}\n`;
}
