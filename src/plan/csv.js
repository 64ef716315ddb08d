// csv-parse takes ten seconds over a million rows, so it gets only those that are wanted and are not plain.
import { codeOf, messageOf } from '../base/errors.js';
import { requirePackage } from '../base/require.js';

/**
 * @param {string} text
 * @param {import('csv-parse/sync').Options} options
 * @returns {any[]}
 */
export const parseCsv = (text, options) =>
  requirePackage('csv-parse/sync').parse(text, {
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_empty_values: true,
    trim: true,
    ...options,
  });

/** @param {string} text */
function hasOddQuotes(text) {
  let isOdd = false;
  for (let at = text.indexOf('"'); at !== -1; at = text.indexOf('"', at + 1)) isOdd = !isOdd;
  return isOdd;
}

/**
 * @param {string} row
 * @param {string} delimiter
 */
function leavesQuoteOpen(row, delimiter) {
  if (!hasOddQuotes(row)) return false;
  try {
    return !parseCsv(row, { delimiter });
  } catch (error) {
    return codeOf(error) === 'CSV_QUOTE_NOT_CLOSED';
  }
}

/**
 * The text of each row, which is a line unless a quoted cell goes on to the next.
 * @param {string} text
 * @param {string} delimiter
 * @param {number} skippedLines
 * @returns {Generator<{ row: string, line: number }>}
 */
export function* rowsIn(text, delimiter, skippedLines) {
  const lines = /([^\r\n]*)(?:\r\n?|\n|$)/y;
  const nextLine = () => lines.exec(text)?.[1] ?? '';
  for (let line = 1; lines.lastIndex < text.length; line++) {
    const start = lines.lastIndex;
    const first = line;
    let row = nextLine();
    if (line <= skippedLines) continue;
    for (let isOpen = leavesQuoteOpen(row, delimiter); isOpen; line++) {
      const at = lines.lastIndex;
      if (at === text.length) throw new Error(`line ${first} opens a quote that is never closed`);
      const more = nextLine();
      row = text.slice(start, at + more.length);
      isOpen = !hasOddQuotes(more);
    }
    yield { row, line: first };
  }
}

/**
 * @param {{ row: string, line: number }} source
 * @param {string} delimiter
 * @returns {string[]}
 */
export function cellsOf({ row, line }, delimiter) {
  const cells = row.split(delimiter).map((cell) => cell.trim());
  if (!row.includes('"')) return cells;
  if (cells.every((cell) => /^("[^"]*"|[^"]*)$/.test(cell))) return cells.map((cell) => cell.replaceAll('"', ''));
  try {
    return parseCsv(row, { delimiter })[0] ?? [];
  } catch (error) {
    // The rest of its message quotes the cell.
    throw new Error(`line ${line}: ${messageOf(error).split(':')[0].toLowerCase()}`);
  }
}
