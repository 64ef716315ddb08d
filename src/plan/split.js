import { sumOf } from '../base/numbers.js';

/**
 * @typedef {{ index: number, count: number }} Part
 * Owns every `count`th connection, from number `index` on. Shards and workers are both parts.
 */

/** @type {Part} */
export const WHOLE = { index: 0, count: 1 };

/**
 * @param {Part} part
 * @param {number} count
 * @returns {Part[]}
 */
export const subdivide = (part, count) =>
  Array.from({ length: count }, (_, i) => ({ index: part.index + i * part.count, count: part.count * count }));

/** How many of `total` things a part owns. @param {number} total @param {Part} part */
export const shareOf = (total, part) => Math.max(0, Math.ceil((total - part.index) / part.count));

/** The number, in the whole, of a part's `own`th thing. @param {number} own @param {Part} part */
export const numberInWhole = (own, part) => part.index + own * part.count;

/**
 * Splits a total by weights, exactly: what rounding down leaves over goes to the largest remainders.
 * @param {number} total
 * @param {number[]} weights
 */
export function apportion(total, weights) {
  const exact = weights.map((weight) => (total * weight) / sumOf(weights, Number));
  const counts = exact.map(Math.floor);
  const byRemainder = [...counts.keys()].sort((a, b) => (exact[b] % 1) - (exact[a] % 1));
  for (const index of byRemainder.slice(0, total - sumOf(counts, Number))) counts[index]++;
  return counts;
}
