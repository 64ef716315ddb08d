const PLACEHOLDER = /\{\{\s*([\p{L}\p{N}_][\p{L}\p{M}\p{N}_ .-]*?)\s*\}\}/gu;

/** @typedef {(name: string) => string} Values What each placeholder stands for on one connection. */

/** @param {string} text */
export const placeholdersIn = (text) => Array.from(text.matchAll(PLACEHOLDER), ([, name]) => name);

/** @param {string} text */
export const isTemplate = (text) => text.search(PLACEHOLDER) !== -1;

/**
 * @param {string} text
 * @param {Values} values
 */
export const fill = (text, values) => text.replace(PLACEHOLDER, (_, name) => values(name));
