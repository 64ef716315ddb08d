import { UsageError } from '../../base/errors.js';
import { EXIT } from '../../base/exit-codes.js';
import { didYouMean } from '../../base/nearest.js';
import { run as runUrls } from '../../index.js';
import { keysOf, targetKeysOf } from '../keys.js';
import { measure } from '../measure.js';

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
  const exitCode = await measure(
    (observer) => runUrls({ ...keysOf(options), ...targetKeysOf(urls) }, observer),
    options,
  );
  return options.deferVerdict && (exitCode === EXIT.failed || exitCode === EXIT.unmeasured) ? EXIT.held : exitCode;
}
