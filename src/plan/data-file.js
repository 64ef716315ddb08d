import { UsageError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { didYouMean } from '../base/nearest.js';
import { counted } from '../base/quantity.js';
import { looksLikeToken } from '../base/redact.js';
import { requirePackage } from '../base/require.js';

/** @typedef {{ columns: string[], rows: string[][] }} Data Only the columns and rows that the run uses. */
/** @typedef {{ record: string[], info: { lines: number } }} Row */

const MAX_DATA_BYTES = 200e6;
const DELIMITERS = [',', ';', '\t', '|'];
const LINES_BEFORE_HEADER = 20;

/** @param {string} name */
const canonical = (name) =>
  name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');

/**
 * @param {string} text
 * @param {import('csv-parse/sync').Options} options
 * @returns {any[]}
 */
const parseCsv = (text, options) =>
  requirePackage('csv-parse/sync').parse(text, {
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_empty_values: true,
    trim: true,
    ...options,
  });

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
 * @param {string} path
 * @param {string[]} wanted The placeholders in use. `id` needs no column.
 * @param {number} rowCount
 * @param {object} [options]
 * @param {string[]} [options.names] Of the columns, where the file has no header.
 * @param {boolean} [options.reuses] Fewer rows will do.
 * @param {boolean} [options.wantsAll] A module may read any column.
 * @returns {Data}
 */
export function readData(path, wanted, rowCount, { names: given, reuses = false, wantsAll = false } = {}) {
  const text = readText(path, MAX_DATA_BYTES);
  const { delimiter, line, keys, names } = given
    ? givenHeader(path, text, wanted, given)
    : findHeader(path, text, wanted);
  const columns = [...new Set([...wanted, ...(wantsAll ? names : [])])].filter(
    (name) => name && keys.includes(canonical(name)),
  );
  if (columns.length === 0) throw new UsageError(`no {{column}} of ${path} is used in the URL, a header or a message`);
  const positions = columns.map((name) => keys.indexOf(canonical(name)));
  const twice = columns.find((name, i) => keys.lastIndexOf(canonical(name)) !== positions[i]);
  if (twice) throw new UsageError(`${path}:${line}: two columns are named "${twice}"`);

  /** @param {string[]} record @param {{ lines: number }} at */
  const pick = (record, { lines }) => {
    if (record.length === keys.length && record.every((cell, i) => canonical(cell) === keys[i])) return null;
    if (record.slice(keys.length).some(Boolean) || positions.some((position) => position >= record.length)) {
      throw new Error(`line ${lines} has ${counted(record.length, 'cell')}, but the header has ${keys.length}`);
    }
    return positions.map((position) => record[position]);
  };
  let rows;
  try {
    rows = parseCsv(text, { delimiter, from_line: line + 1, to: rowCount, on_record: pick });
  } catch (error) {
    throw new UsageError(`${path}: ${/** @type {Error} */ (error).message}`);
  }
  if (rows.length < (reuses ? 1 : rowCount)) {
    throw new UsageError(
      `${path} has ${counted(rows.length, 'row')} for ${counted(rowCount, 'connection')}; each needs its own, unless you give --data-reuse`,
    );
  }
  return { columns, rows };
}
