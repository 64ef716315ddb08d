import { requirePackage } from '../base/require.js';

/**
 * The value that Student's t exceeds, on either side, with this chance.
 * @param {number} chance
 * @param {number} df Degrees of freedom, which need not be whole.
 */
export function criticalT(chance, df) {
  // Loaded at first use, since one round needs no statistics. This is the inverse of the incomplete beta function.
  const x = requirePackage('cephes').incbi(df / 2, 0.5, chance);
  return Math.sqrt((df * (1 - x)) / x);
}
