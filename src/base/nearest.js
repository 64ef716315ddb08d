import { requirePackage } from './require.js';

const MOST_LISTED = 12;

/**
 * The end of a message about an unknown word: the choice that was probably meant.
 * @param {string} typed
 * @param {readonly string[]} choices
 */
export function didYouMean(typed, choices) {
  if (choices.length === 0) return '';
  /** @type {typeof import('fastest-levenshtein')} */
  const { closest, distance } = requirePackage('fastest-levenshtein');
  const folded = choices.map((choice) => choice.toLowerCase());
  const nearest = closest(typed.toLowerCase(), folded);
  const isFar = distance(typed.toLowerCase(), nearest) > Math.max(2, typed.length / 2);
  return isFar && choices.length <= MOST_LISTED
    ? `; there is ${choices.join(', ')}`
    : `; did you mean "${choices[folded.indexOf(nearest)]}"?`;
}
