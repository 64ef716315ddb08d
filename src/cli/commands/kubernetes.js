import { checkThresholds } from '../../analysis/threshold-grammar.js';
import { UsageError } from '../../base/errors.js';
import { EXIT } from '../../base/exit-codes.js';
import { openScenario } from '../../experiment/open-scenario.js';
import { renderJob } from '../../kubernetes/job.js';
import { numberOption } from '../../plan/choices.js';
import { LOAD_FLAGS } from '../../plan/load-flags.js';
import { planRun, settingsOfRun } from '../../plan/run-plan.js';
import { keysOf, targetKeysOf } from '../keys.js';

/** Time to apply the Job, and for the nodes to pull the image. */
const START_IN_MS = 120_000;

/**
 * @param {string[]} urls
 * @param {Record<string, any>} options
 */
export default function kubernetes(urls, options) {
  const { name, image } = options;
  if (!/^[a-z0-9]([a-z0-9-]{0,50}[a-z0-9])?$/.test(name))
    throw new UsageError('--name takes up to 52 lower-case letters, digits and dashes');
  if (!/^\S+$/.test(image)) throw new UsageError('--image takes an image name, such as wsbattle:0.2.0');
  const shards = numberOption('shards', { kind: 'count', min: 1, max: 10_000, help: '' }, options.shards) ?? 1;
  const cpus = numberOption('cpus', LOAD_FLAGS.workers, options.cpus) ?? 1;
  const memoryBytes = numberOption('memory', { kind: 'bytes', min: 1e8, help: '' }, options.memory);
  const keys = Object.entries(keysOf(options)).filter(
    ([key]) => key in LOAD_FLAGS || key === 'start-at' || key === 'threshold',
  );
  const { scenario, url } = targetKeysOf(urls);
  const file = scenario === undefined ? undefined : openScenario(scenario);
  const soon = new Date(Math.ceil((Date.now() + START_IN_MS) / 1000) * 1000).toISOString();
  const plan = planRun({ 'start-at': soon, ...Object.fromEntries(keys), url, shard: `0/${shards}` }, file);
  const settings = settingsOfRun(Object.fromEntries(keys), file);
  const { thresholds } = plan.described;
  const [{ load }] = plan.points;
  checkThresholds(thresholds, { targets: plan.targets.map((target) => target.name), control: null });
  const startAt = new Date(Number(plan.startAtEpochMs)).toISOString();
  process.stdout.write(
    renderJob(settings, load, {
      name,
      image,
      shards,
      cpus,
      memoryBytes,
      startAt,
      thresholds,
      withSecret: Boolean(options.withSecret),
    }),
  );
  return EXIT.held;
}
