// The library. Each function loads its code when it is called, which keeps the command line's start short.

/** @import { Keys } from './plan/choices.js' */
/** @import { ExperimentPlan } from './plan/experiment-plan.js' */
/** @import { Observer } from './experiment/observer.js' */
/** @import { Result } from './results/schema.js' */

import { MeasureError, UsageError } from './base/errors.js';

export { MeasureError, UsageError };

/**
 * A key that is undefined counts as absent.
 * @param {Keys} keys
 */
const given = (keys) => Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined));

/**
 * @param {ExperimentPlan} plan
 * @param {Partial<Observer>} observer
 */
async function carryOut(plan, observer) {
  const [{ checkThresholds }, { runExperiment }] = await Promise.all([
    import('./analysis/threshold-grammar.js'),
    import('./experiment/runner.js'),
  ]);
  if (observer.signal && !(observer.signal instanceof AbortSignal))
    throw new UsageError("signal must be an AbortSignal, such as a controller's signal");
  const { thresholds, control = null, bare } = plan.described;
  checkThresholds(thresholds, {
    targets: plan.targets.map(({ name }) => name),
    control,
    bare,
    findsCapacity: plan.points.some(({ search }) => search),
  });
  return runExperiment(observer.tracer?.narrow(plan) ?? plan, observer);
}

/**
 * Loads servers that are running.
 * @param {Keys} keys A test file's keys; or `scenario`, which is the path of one, and what to lay over it.
 * @param {Partial<Observer>} [observer]
 * @returns {Promise<Result>}
 */
export async function run(keys = {}, observer = {}) {
  const { planRun } = await import('./plan/run-plan.js');
  const { scenario, users, ...flags } = given(keys);
  if (scenario !== undefined && users !== undefined) throw new UsageError('scenario and users exclude each other');
  const source = scenario ?? (users && { users });
  const file = source && (await import('./experiment/open-scenario.js')).openScenario(source);
  return carryOut(planRun(flags, file), observer);
}

/**
 * Starts a backend and proxies, loads each, and compares them.
 * @param {Keys} [keys] A scenario's keys; or `scenario`, which names one, and what to lay over it.
 * @param {Partial<Observer>} [observer]
 * @returns {Promise<Result>}
 */
export async function battle(keys = {}, observer = {}) {
  const [{ planBattle, splitKeys }, { openScenario }] = await Promise.all([
    import('./plan/battle-plan.js'),
    import('./experiment/open-scenario.js'),
  ]);
  const { source, overrides } = splitKeys(given(keys));
  return carryOut(planBattle(openScenario(source), overrides), observer);
}

/**
 * Says whether a result is better or worse than an earlier one.
 * @param {Result | string} base A result, or the path of one.
 * @param {Result | string} next
 * @param {{ tolerance?: string }} [options]
 */
export async function compare(base, next, { tolerance = '5%' } = {}) {
  const [{ compareResults }, { blame }, { parseQuantity }, { checkResult, readResult }] = await Promise.all([
    import('./analysis/compare.js'),
    import('./base/errors.js'),
    import('./base/quantity.js'),
    import('./results/read-results.js'),
  ]);
  const share = blame('--tolerance', () => parseQuantity(tolerance, 'percent')) / 100;
  const [before, after] = [base, next].map((source) =>
    typeof source === 'string' ? readResult(source) : blame('compare', () => checkResult(source)),
  );
  return compareResults(before, after, share);
}
