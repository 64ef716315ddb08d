import { blame, UsageError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { didYouMean } from '../base/nearest.js';
import { counted } from '../base/quantity.js';
import { looksLikeToken } from '../base/redact.js';
import { cellsOf, parseCsv, rowsIn } from './csv.js';
import { isTemplate } from './template.js';

/**
 * @typedef {object} Data Only the columns and rows that the run uses.
 * @property {string[]} columns
 * @property {string[][]} rows Those of other shards are empty.
 * @property {string[]} [wholeText] In pieces. A server may quote the rows of other shards too, and they are secret.
 */
/** @typedef {{ record: string[], info: { lines: number } }} Row */

const MAX_DATA_BYTES = 200e6;
const DELIMITERS = [',', ';', '\t', '|'];
const LINES_BEFORE_HEADER = 20;
/** @type {string[]} */
const NOT_READ = [];
const PASSAGE = /.{1,65536}[^\r\n]*/gs;
const BRACKETED_UNIT = /^[([][\p{L}\p{Sc}%°/ ]+[)\]]$/u;
const BARE_UNIT = /^(\p{Sc}|%|°[cf]|[µumn]?s|sec|min|h|[kmg]i?b|bytes|[kcm]?[mg]|usd|eur|gbp|pcs)$/iu;
const TOTAL = /^[\s",;|]*((grand )?totals?|sum):?\s*([",;|\t]|$)/i;

/** @param {string} name */
const canonical = (name) =>
  name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');

/**
 * The header is the first row that names every wanted column, which also settles the delimiter.
 * @param {string} path @param {string} text @param {string[]} wanted
 */
function findHeader(path, text, wanted) {
  const top = text.split(/\r\n|\n|\r/, LINES_BEFORE_HEADER).join('\n');
  const candidates = DELIMITERS.flatMap((delimiter) =>
    /** @type {Row[]} */ (parseCsv(top, { delimiter, info: true, skip_records_with_error: true }))
      .filter(({ record }) => record.join(delimiter) !== `sep=${delimiter}`)
      .map(({ record, info }) => ({ delimiter, line: info.lines, names: record, keys: record.map(canonical) })),
  );
  if (candidates.length === 0) throw new UsageError(`${path} is empty`);
  /** @param {string[]} keys */
  const lacking = (keys) => wanted.filter((name) => !keys.includes(canonical(name)));
  const [header] = candidates.sort(
    (a, b) => lacking(a.keys).length - lacking(b.keys).length || a.line - b.line || b.keys.length - a.keys.length,
  );
  const missing = lacking(header.keys).find((name) => name !== 'id');
  if (missing)
    throw new UsageError(
      `${path} has no column "${missing}"${didYouMean(
        missing,
        header.names.filter((name) => !looksLikeToken(name)),
      )}. If it has no header, name its columns with --data-columns`,
    );
  return header;
}

/**
 * The header of a file that has none. Its delimiter is the one that gives the first row a cell for each name.
 * @param {string} path
 * @param {string} text
 * @param {string[]} wanted
 * @param {string[]} names
 */
function givenHeader(path, text, wanted, names) {
  const keys = names.map(canonical);
  const missing = wanted.find((name) => name !== 'id' && !keys.includes(canonical(name)));
  if (missing) throw new UsageError(`--data-columns has no "${missing}"${didYouMean(missing, names)}`);
  const delimiter = DELIMITERS.find(
    (own) => parseCsv(text, { delimiter: own, to: 1, skip_records_with_error: true })[0]?.length === names.length,
  );
  if (!delimiter)
    throw new UsageError(`${path}: its first row does not have the ${counted(names.length, 'cell')} of --data-columns`);
  return { delimiter, line: 0, names, keys };
}

/**
 * What is no placeholder is sent as it stands, which nobody means where it spells a column.
 * @param {string[]} names
 * @param {string[]} texts
 */
function checkNames(names, texts) {
  const braced = texts.flatMap((text) => text.match(/\{\{[^{}]+\}\}/g) ?? []).filter((text) => !isTemplate(text));
  const meant = names.find((name) => braced.some((text) => canonical(text.slice(2, -2)) === canonical(name)));
  if (meant)
    throw new Error(`rename the column "${meant}": a placeholder has only letters, digits, spaces, _, . and -`);
}

/** @param {string[]} cells */
const areUnits = (cells) =>
  cells.every((cell) => !cell || BRACKETED_UNIT.test(cell) || (cells.includes('') && BARE_UNIT.test(cell)));

/**
 * @param {string} text
 * @param {{ delimiter: string, line: number, keys: string[] }} header
 * @param {number[]} positions Of the cells to keep.
 * @param {number} mostRows
 * @param {(index: number) => boolean} [isOwn]
 */
function readRows(text, { delimiter, line, keys }, positions, mostRows, isOwn = () => true) {
  const firstKey = keys[0].replace(/[^\p{L}\p{N}]+/gu, '.+?');
  const mayBeNoData = new RegExp(`^[\\s",;|]*(${firstKey}[\\s"]*([,;|\\t]|$)|$)`, 'iu');
  /** @param {string[]} cells */
  const isData = (cells) =>
    cells.some((cell) => cell.trim()) &&
    !(cells.length === keys.length && cells.every((cell, i) => canonical(cell) === keys[i]));
  /** @type {string[][]} */
  const rows = [];
  const firstTwo = [];
  let last;
  for (const source of rowsIn(text, delimiter, line)) {
    if (mayBeNoData.test(source.row) && !isData(cellsOf(source, delimiter))) continue;
    if (rows.length < 2) firstTwo.push(source);
    if (rows.length === mostRows) break;
    last = source;
    const cells = isOwn(rows.length) ? cellsOf(source, delimiter) : null;
    if (cells && (cells.slice(keys.length).some(Boolean) || positions.some((position) => position >= cells.length)))
      throw new Error(`line ${source.line} has ${counted(cells.length, 'cell')}, but the header has ${keys.length}`);
    rows.push(cells ? positions.map((position) => cells[position]) : NOT_READ);
  }
  const [startsWithUnits, goesOnAlike] = firstTwo.map((source) => areUnits(cellsOf(source, delimiter)));
  if (startsWithUnits && goesOnAlike === false)
    throw new Error(`line ${firstTwo[0].line} looks like a row of units; delete it, or move it down if it is data`);
  if (last && rows.length > 1 && TOTAL.test(last.row))
    throw new Error(`line ${last.line} looks like a row of totals; delete it, or move it up if it is data`);
  return rows;
}

/**
 * @param {string} path
 * @param {string[]} wanted The placeholders in use. `id` needs no column.
 * @param {number} rowCount
 * @param {object} [options]
 * @param {string[]} [options.names] Of the columns, where the file has no header.
 * @param {boolean} [options.reuses] Fewer rows will do.
 * @param {boolean} [options.wantsAll] A module may read any column.
 * @param {string[]} [options.optional] Wanted only where the file has them.
 * @param {string[]} [options.texts] In which placeholders are filled.
 * @param {(index: number) => boolean} [options.isOwn] Whether this shard uses a row.
 * @returns {Data}
 */
export function readData(
  path,
  wanted,
  rowCount,
  { names: given, reuses = false, wantsAll = false, optional = [], texts = [], isOwn } = {},
) {
  const text = readText(path, MAX_DATA_BYTES);
  const header = given ? givenHeader(path, text, wanted, given) : findHeader(path, text, wanted);
  const { line, keys, names } = header;
  blame(path, () => checkNames(names, texts));
  const columns = [...new Set([...wanted, ...optional, ...(wantsAll ? names : [])])].filter(
    (name) => name && keys.includes(canonical(name)),
  );
  if (columns.length === 0) throw new UsageError(`no {{column}} of ${path} is used in the URL, a header or a message`);
  const positions = columns.map((name) => keys.indexOf(canonical(name)));
  const twice = columns.find((name, i) => keys.lastIndexOf(canonical(name)) !== positions[i]);
  if (twice) throw new UsageError(`${path}:${line}: two columns are named "${twice}"`);

  const rows = blame(path, () => readRows(text, header, positions, rowCount, isOwn));
  if (rows.length < (reuses ? 1 : rowCount)) {
    const remedy = rows.length > 0 ? '; each needs its own, unless you give --data-reuse' : '';
    throw new UsageError(`${path} has ${counted(rows.length, 'row')} for ${counted(rowCount, 'connection')}${remedy}`);
  }
  if (!rows.includes(NOT_READ)) return { columns, rows };
  // Rows that are reused go round all shards.
  if (rows.length < rowCount) return { columns, rows: blame(path, () => readRows(text, header, positions, rowCount)) };
  return { columns, rows, wholeText: text.match(PASSAGE) ?? [] };
}
