import { VERSION } from '../base/package.js';
import { FORMAT } from './format.js';

/** @import { Result, ResultPlan } from './schema.js' */

/**
 * A result that has no trials yet.
 * @param {Pick<ResultPlan, 'command' | 'title' | 'targets' | 'points' | 'thresholds' | 'repeats'> & Partial<ResultPlan>} plan
 * @returns {Result}
 */
export const makeResult = (plan) => ({
  format: FORMAT,
  startedAt: new Date().toISOString(),
  complete: false,
  plan: {
    source: null,
    control: null,
    bare: [],
    alsoShown: [],
    published: [],
    claims: [],
    shard: null,
    autoRepeat: false,
    paired: true,
    ...plan,
  },
  environment: [],
  versions: { wsbattle: VERSION },
  configs: [],
  findings: [],
  trials: [],
  verdicts: [],
  outcome: { exitCode: 3, summary: 'Nothing has been measured.' },
});

/** @param {import('./schema.js').Result} result */
export const isShard = ({ plan }) => (plan.shard?.count ?? 1) > 1;
