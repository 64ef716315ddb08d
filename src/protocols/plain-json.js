// Recognises the JSON that most replies are, in a fraction of the time that parsing it takes. It may miss, and what it
// misses is parsed.

/** With no escapes, a key can spell "error" in one way only. */
const TEXT = String.raw`"(?!error")[^"\\\0-\x1f]*"`;
const SCALAR = String.raw`${TEXT}|-?(?:0|[1-9]\d*)(?:\.\d+)?|true|false|null`;
/** The search keeps a way back for each value. */
const MOST_CHARS = 2 ** 16;

/** @param {string} value */
const listOf = (value) => String.raw`\[(?:(?:${value})(?:,(?!\])|(?=\])))*\]`;
/** @param {string} value */
const objectOf = (value) => String.raw`\{(?:${TEXT}:(?:${value})(?:,(?!\})|(?=\})))*\}`;
/** @type {(depth: number) => string} */
const nestedTo = (depth) =>
  depth === 0 ? SCALAR : [SCALAR, ...[listOf, objectOf].map((around) => around(nestedTo(depth - 1)))].join('|');

const PLAIN_LIST = new RegExp(`${listOf(nestedTo(3))}$`, 'y');

/**
 * Whether the rest of a text is surely a valid JSON list with no `error` in it.
 * @param {string} text
 * @param {number} start
 */
export function isPlainList(text, start) {
  PLAIN_LIST.lastIndex = start;
  return text.length <= MOST_CHARS && PLAIN_LIST.test(text);
}
