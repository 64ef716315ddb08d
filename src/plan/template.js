import { parseJson } from '../base/exact-json.js';

const NAME = String.raw`([\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .-]*?)`;
const PLACEHOLDER = new RegExp(String.raw`\{\{\s*${NAME}\s*\}\}`, 'gu');
/** In compact JSON with no placeholder in a key, a value that is one placeholder and nothing else. */
export const WHOLE_JSON_VALUE = new RegExp(String.raw`(?<=[:,[])"\{\{${NAME}(?<! )\}\}"`, 'u');
const MAY_NEED_ESCAPE = /[^ !#-[\]-~]/;

/** @typedef {(name: string) => string} Values What each placeholder stands for on one connection. */

/** @param {string} text */
export const placeholdersIn = (text) => Array.from(text.matchAll(PLACEHOLDER), ([, name]) => name);

/**
 * @param {unknown} value Text, or JSON with placeholders in its texts and keys.
 * @returns {string[]}
 */
export function placeholdersWithin(value) {
  if (typeof value === 'string') return placeholdersIn(value);
  return typeof value === 'object' && value !== null ? Object.entries(value).flat().flatMap(placeholdersWithin) : [];
}

/**
 * As `fill`, for a text that is filled again and again.
 * @param {string} text
 * @param {(value: unknown) => string} spell
 * @returns {(lookup: (name: string) => unknown) => string}
 */
export function compileText(text, spell) {
  const pieces = text.split(PLACEHOLDER);
  return (lookup) => {
    let filled = pieces[0];
    for (let i = 1; i < pieces.length; i += 2) filled += spell(lookup(pieces[i])) + pieces[i + 1];
    return filled;
  };
}

/**
 * @param {string} text
 * @returns {any} The object or list that it spells, or else the text.
 */
export function parseIfJson(text) {
  try {
    return /^\s*[[{]/.test(text) ? parseJson(text) : text;
  } catch {
    return text;
  }
}

/** @param {string} text */
export const isTemplate = (text) => text.search(PLACEHOLDER) !== -1;

/**
 * @param {string} text
 * @param {Values} values
 */
export const fill = (text, values) => text.replace(PLACEHOLDER, (_, name) => values(name));

/** @param {string} value */
export const insideJsonString = (value) => (MAY_NEED_ESCAPE.test(value) ? JSON.stringify(value).slice(1, -1) : value);

/**
 * Whether a template is JSON, perhaps behind a prefix such as Socket.IO's.
 * @param {string} text
 */
export function holdsJson(text) {
  if (!isTemplate(text)) return false;
  try {
    JSON.parse(
      fill(text, () => '0')
        .replace(/^[^[{"]*/, '')
        .replace(/\p{Cc}$/u, ''),
    );
    return true;
  } catch {
    return false;
  }
}

/**
 * Fills a JSON template. Values inside its strings are escaped, and those outside are JSON themselves.
 * @param {string} text
 * @param {Values} values
 */
export const fillJson = (text, values) =>
  text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[^"]+/g, (piece) =>
    fill(piece, piece[0] === '"' ? (name) => insideJsonString(values(name)) : values),
  );

/**
 * Fills a regular expression, so that each value matches only itself: as it is, or as JSON would quote it.
 * @param {string} pattern
 * @param {Values} values
 */
export const fillPattern = (pattern, values) =>
  fill(pattern, (name) => {
    const spellings = new Set([values(name), insideJsonString(values(name))]);
    return `(?:${[...spellings].map(RegExp.escape).join('|')})`;
  });
