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
