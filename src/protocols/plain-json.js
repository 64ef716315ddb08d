// Recognises the JSON that most replies are, in a fraction of the time that parsing it takes. It may miss, and what it
// misses is parsed.

/** @param {string} escapes */
const textWith = (escapes) => String.raw`"[^"\\\0-\x1f]*(?:\\(?:${escapes})[^"\\\0-\x1f]*)*"`;
const SHORT_ESCAPE = String.raw`["\\/bfnrt]`;
const TEXT = textWith(String.raw`${SHORT_ESCAPE}|u[\da-fA-F]{4}`);
/** With no \u, a key can spell "error" in one way only. */
const KEY = `(?!"error":(?!null|false))${textWith(SHORT_ESCAPE)}`;
const SCALAR = String.raw`${TEXT}|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null`;
/** The search keeps a way back for each value. */
const MOST_CHARS = 2 ** 16;

/** @param {string} value */
const listOf = (value) => String.raw`\[(?:(?:${value})(?:,(?!\])|(?=\])))*\]`;
/** @param {string} value */
const objectOf = (value) => String.raw`\{(?:${KEY}:(?:${value})(?:,(?!\})|(?=\})))*\}`;
/** @type {(depth: number) => string} */
const nestedTo = (depth) =>
  depth === 0 ? SCALAR : [SCALAR, ...[listOf, objectOf].map((around) => around(nestedTo(depth - 1)))].join('|');

const PLAIN_LIST = new RegExp(`${listOf(nestedTo(3))}$`, 'y');

/**
 * Whether the rest of a text is surely a valid JSON list that reports no error.
 * @param {string} text
 * @param {number} start
 */
export function isPlainList(text, start) {
  PLAIN_LIST.lastIndex = start;
  return text.length <= MOST_CHARS && PLAIN_LIST.test(text);
}
