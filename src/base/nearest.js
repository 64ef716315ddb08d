import { requirePackage } from './require.js';

/**
 * The end of a message about an unknown word: the choice that was probably meant.
 * @param {string} typed
 * @param {readonly string[]} choices
 */
export function didYouMean(typed, choices) {
  if (choices.length === 0) return '';
  /** @type {typeof import('fastest-levenshtein')} */
  const { closest } = requirePackage('fastest-levenshtein');
  return `; did you mean "${closest(typed, choices)}"?`;
}
