import * as fc from 'fast-check';

export const SEED = 2027;

/** Checks a property on seeded draws. A test must await or return it. */
export const holds = (...args) => fc.assert(fc.property(...args), { seed: SEED, numRuns: 100 });

export const between = (min, max) => fc.integer({ min, max });
export const range = (length) => Array.from({ length }, (_, i) => i);
export const ascending = (values) => values.toSorted((a, b) => a - b);

/** Sizes for `chunksOf`. */
export const cuts = fc.array(between(1, 400), { minLength: 1 });

export function* chunksOf(bytes, sizes) {
  for (let at = 0, i = 0; at < bytes.length; at += sizes[i++ % sizes.length])
    yield bytes.subarray(at, at + sizes[i % sizes.length]);
}
