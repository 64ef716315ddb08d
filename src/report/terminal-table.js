import { maxOf, sumOf } from '../base/numbers.js';
import { requirePackage } from '../base/require.js';
import { visible } from '../base/visible.js';

export const PAGE_COLUMNS = 100;
const GAP = 2;
const WIDEST_KEY = 34;
const NO_BORDERS = Object.fromEntries(
  ['top', 'bottom', 'left', 'right', 'mid'].flatMap((side) =>
    ['', '-mid', '-left', '-right'].map((part) => [side + part, '']),
  ),
);

/**
 * Columns on a terminal: a generous guess for scripts that may be set double-width.
 * @param {string} text
 */
export const widthOf = (text) => text.length + (text.match(/[\u1100-\u11ff\u2600-\ud7ff\uf900-\uffef]/g)?.length ?? 0);

/**
 * @param {string} text
 * @param {number} columns
 * @returns {string}
 */
export function wrap(text, columns) {
  if (widthOf(text) <= columns) return text;
  return requirePackage('wrap-ansi').default(text, columns, { hard: true });
}

/**
 * Deals the columns out over as few tables as fit the page, each led by the key columns.
 * @param {number[]} widths
 * @param {number} keyColumns
 * @param {number} pageColumns
 */
function paginate(widths, keyColumns, pageColumns) {
  const keys = Array.from({ length: keyColumns }, (_, column) => column);
  const pages = [[...keys]];
  for (let column = keyColumns; column < widths.length; column++) {
    const page = pages[pages.length - 1];
    const fits = sumOf([...page, column], (i) => widths[i] + GAP) - GAP <= pageColumns;
    if (fits || page.length === keyColumns) page.push(column);
    else pages.push([...keys, column]);
  }
  // A column that is left on its own is joined by its neighbour.
  const [before, last] = pages.slice(-2);
  if (last?.length === keyColumns + 1 && before.length > keyColumns + 2) {
    const [neighbour, orphan] = [before[before.length - 1], last[keyColumns]];
    if (sumOf([...keys, neighbour, orphan], (i) => widths[i] + GAP) <= pageColumns)
      last.splice(keyColumns, 0, ...before.splice(-1));
  }
  return pages;
}

/**
 * @param {import('./blocks.js').Table} table
 * @param {(text: string) => string} styleHead
 * @param {(text: string) => string} styleStrong
 */
export function renderTable(
  { head: rawHead, rows: rawRows, keyColumns, hasProse, strong },
  styleHead,
  styleStrong,
  pageColumns = PAGE_COLUMNS,
) {
  /** @type {typeof import('cli-table3')} */
  const Table = requirePackage('cli-table3');
  const [head, ...rows] = [rawHead, ...rawRows].map((row) => row.map(visible));
  const last = head.length - 1;
  const measure = (/** @type {(title: string) => string[]} */ pieces) =>
    head.map((title, column) =>
      Math.min(
        column < keyColumns ? WIDEST_KEY : pageColumns,
        maxOf([...pieces(title), ...rows.map((row) => row[column])], widthOf),
      ),
    );
  const roomy = measure((title) => [title]);
  const widths = paginate(roomy, keyColumns, pageColumns).length === 1 ? roomy : measure((title) => title.split(' '));
  // Long names may have what the figures leave of the page.
  if (keyColumns === 1 && !hasProse) {
    const spare = pageColumns - sumOf(widths.slice(1), (width) => width + GAP);
    widths[0] = Math.max(
      widths[0],
      Math.min(
        spare,
        maxOf(rows, ([key]) => widthOf(key)),
      ),
    );
  }
  if (hasProse)
    widths[last] = Math.min(
      widths[last],
      Math.max(20, pageColumns - sumOf(widths.slice(0, last), (width) => width + GAP)),
    );

  const pages = paginate(widths, keyColumns, pageColumns).map((columns) => {
    const table = new Table({
      chars: { ...NO_BORDERS, middle: ' '.repeat(GAP) },
      style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [], compact: true },
      colAligns: columns.map((column) => (column < keyColumns || (hasProse && column === last) ? 'left' : 'right')),
    });
    const fit = (/** @type {string[]} */ row) => columns.map((column) => wrap(row[column], widths[column]));
    table.push(
      fit(head).map((title) => ({
        content: title.split('\n').map(styleHead).join('\n'),
        vAlign: /** @type {const} */ ('bottom'),
      })),
      columns.map((column) => '─'.repeat(widths[column])),
      ...rows.map((row, i) => fit(row).map((text, at) => (strong?.[i][columns[at]] ? styleStrong(text) : text))),
    );
    return table.toString().replace(/ +$/gm, '');
  });
  return pages.join('\n\n');
}
