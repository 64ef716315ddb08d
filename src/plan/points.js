import { UsageError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { formatCount } from '../base/quantity.js';
import { BATTLE_FLAGS } from './load-flags.js';
import { override } from './settings.js';

/** @import { Settings } from './settings.js' */
/** @typedef {{ name: string, settings: Settings, metrics: string[] | null }} Sweep A swept setting is a list. */

export const MAX_POINTS = 1000;

/** @param {Settings} settings */
const sweptNames = (settings) =>
  Object.keys(settings).filter((name) => BATTLE_FLAGS[name]?.sweepable && Array.isArray(settings[name]));

/**
 * The sweeps that remain. A flag that fixes a swept setting asks about that setting, so it leaves the sweeps over it.
 * @param {Sweep[]} sweeps
 * @param {Settings} flags
 * @param {string[]} [askedFor]
 */
export function chooseSweeps(sweeps, flags, askedFor) {
  const names = sweeps.map(({ name }) => name);
  const unknown = askedFor?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new UsageError(
      `--sweep: the scenario has no sweep "${unknown}"${didYouMean(unknown, names.filter(Boolean))}`,
    );
  if (askedFor) return sweeps.filter(({ name }) => askedFor.includes(name));
  const concerned = sweeps.filter(({ settings }) => sweptNames(settings).some((name) => name in flags));
  return concerned.length > 0 ? concerned : sweeps;
}

/**
 * Every combination of a sweep's lists, with the flags laid over them.
 * @param {Sweep} sweep
 * @param {Settings} flags
 * @returns {{ values: Settings, settings: Settings }[]}
 */
export function expandSweep(sweep, flags) {
  const settings = override(sweep.settings, flags);
  const axes = sweptNames(sweep.settings)
    .filter((name) => name in settings)
    .map((name) => ({ name, choices: [...new Set([settings[name]].flat())] }));
  const pointCount = axes.reduce((count, { choices }) => count * choices.length, 1);
  if (pointCount > MAX_POINTS)
    throw new UsageError(`the sweep has ${formatCount(pointCount)} points; the limit is ${formatCount(MAX_POINTS)}`);
  /** @type {Settings[]} */
  let combinations = [{}];
  for (const { name, choices } of axes)
    combinations = combinations.flatMap((values) => choices.map((choice) => ({ ...values, [name]: choice })));
  return combinations.map((values) => ({ values, settings: { ...settings, ...values } }));
}

/**
 * Where some sweeps are timed and others not, --duration is meant for the timed ones.
 * @param {Sweep} sweep @param {Sweep[]} sweeps @param {Settings} flags
 */
export function flagsFor(sweep, sweeps, flags) {
  const { duration: _duration, warmup: _warmup, ...untimed } = flags;
  return 'duration' in sweep.settings || !sweeps.some(({ settings }) => 'duration' in settings) ? flags : untimed;
}
