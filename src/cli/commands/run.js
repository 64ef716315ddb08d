import { checkThresholds } from '../../analysis/threshold-grammar.js';
import { UsageError } from '../../base/errors.js';
import { didYouMean } from '../../base/nearest.js';
import { runUrls } from '../../battle/run-urls.js';
import { LOAD_FLAGS } from '../../plan/load-flags.js';
import { planRun } from '../../plan/run-plan.js';
import { settingsFromOptions } from '../../plan/settings.js';
import { EXIT } from '../exit-codes.js';
import { commonChoices, measure, numberOption } from '../measure.js';
import { checkOutputs } from '../outputs.js';

/**
 * @param {string[]} urls
 * @param {Record<string, any>} options
 * @param {import('commander').Command} command
 */
export default async function run(urls, options, command) {
  if (/^[a-z-]+$/.test(urls[0])) {
    const commands = command.parent?.commands.map((sibling) => sibling.name()).filter((name) => name !== 'agent') ?? [];
    throw new UsageError(`"${urls[0]}" is no ws:// or wss:// URL and no command${didYouMean(urls[0], commands)}`);
  }
  const plan = planRun(urls, settingsFromOptions(LOAD_FLAGS, options), {
    ...commonChoices(options),
    shard: options.shard,
    startAt: options.startAt,
    pid: numberOption('pid', { kind: 'count', min: 1, help: '' }, options.pid),
  });
  checkThresholds(plan.thresholds, { ...plan, control: null });
  checkOutputs(options.output);
  const exitCode = await measure((observer) => runUrls(plan, observer), options);
  return options.deferVerdict && (exitCode === EXIT.failed || exitCode === EXIT.unmeasured) ? EXIT.held : exitCode;
}
