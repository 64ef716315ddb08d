/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} read
 */
export function sumOf(items, read) {
  let sum = 0;
  for (const item of items) sum += read(item);
  return sum;
}

/**
 * The largest value, or 0 where there is none.
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} read
 */
export function maxOf(items, read) {
  let max = 0;
  for (const item of items) max = Math.max(max, read(item));
  return max;
}

/**
 * Adds each count of `more` to the count of the same name in `counts`.
 * @param {Record<string, number>} counts
 * @param {Record<string, number>} more
 */
export function addCounts(counts, more) {
  for (const name in more) counts[name] = (counts[name] ?? 0) + more[name];
}

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Rounds to three decimals: microseconds, for a time in milliseconds. @param {number} value */
export const thousandths = (value) => Math.round(value * 1000) / 1000;

/**
 * @template T
 * @param {T[]} items
 */
export const shuffled = (items) =>
  items
    .map((item) => ({ item, rank: Math.random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

/**
 * Returns a copy of some counts, and sets them to zero.
 * @template {Record<string, number>} T
 * @param {T} counts
 */
export function takeCounts(counts) {
  const taken = { ...counts };
  for (const name in counts) /** @type {Record<string, number>} */ (counts)[name] = 0;
  return taken;
}
