import { requirePackage } from '../base/require.js';

/**
 * The incomplete beta function and its inverse. Loaded at first use, since one round needs no statistics.
 * @returns {Record<'incbet' | 'incbi', (a: number, b: number, x: number) => number>}
 */
const cephes = () => requirePackage('cephes');

/**
 * The chance that Student's t is at least this far from zero, on either side.
 * @param {number} t
 * @param {number} df Degrees of freedom, which need not be whole.
 */
export const twoSidedTail = (t, df) => cephes().incbet(df / 2, 0.5, df / (df + t * t));

/**
 * The t whose two tails hold this chance.
 * @param {number} chance
 * @param {number} df
 */
export function criticalT(chance, df) {
  const x = cephes().incbi(df / 2, 0.5, chance);
  return Math.sqrt((df * (1 - x)) / x);
}
