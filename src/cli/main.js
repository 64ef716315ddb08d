import { causeOf, codeOf, MeasureError, UsageError } from '../base/errors.js';
import { EXIT } from '../base/exit-codes.js';
import { OLDEST_NODE } from '../base/package.js';
import { visibleLines } from '../base/visible.js';
import { buildProgram } from './program.js';

/**
 * @param {unknown} error
 * @returns {number} The exit code.
 */
function explain(error) {
  if (codeOf(error)?.startsWith('commander.'))
    return /** @type {{ exitCode: number }} */ (error).exitCode === 0 ? EXIT.held : EXIT.usage;
  if (codeOf(error) === 'EMFILE') return explain(new MeasureError(causeOf(error)));
  const isExpected = error instanceof UsageError || error instanceof MeasureError;
  process.stderr.write(
    `wsbattle: ${visibleLines(isExpected ? error.message : String(error instanceof Error ? error.stack : error))}\n`,
  );
  return error instanceof UsageError ? EXIT.usage : EXIT.unmeasured;
}

/**
 * The word after --find-capacity may be a URL or a scenario, which an option's value would swallow.
 * @type {(word: string, index: number, words: string[]) => string}
 */
const withSearched = (word, index, words) =>
  word === '--find-capacity' && !['users', 'rate'].includes(words[index + 1]) ? `${word}=rate` : word;

/** @param {NodeJS.WriteStream} stream */
const flushed = (stream) => new Promise((resolve) => stream.write('', resolve));

/** @param {string[]} argv */
export async function main(argv) {
  /** @type {Error | undefined} */
  let outputError;
  // A reader that has seen enough closes the pipe; the run and its files go on.
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'EIO') outputError ??= error;
  });
  process.stderr.on('error', () => {});
  process.on('uncaughtException', (error) => process.exit(explain(error)));

  let exitCode = EXIT.held;
  try {
    // npm only warns of this, and a missing feature could end a run after its load.
    if (Number.parseInt(process.versions.node, 10) < OLDEST_NODE)
      throw new MeasureError(`this is Node ${process.versions.node}; install Node ${OLDEST_NODE} or later`);
    await buildProgram(async (name, ...args) => {
      exitCode = await (await import(`./commands/${name}.js`)).default(...args);
    }).parseAsync(argv.map(withSearched));
  } catch (error) {
    exitCode = explain(error);
  }
  await flushed(process.stdout);
  if (outputError) exitCode = explain(new MeasureError(`cannot write to standard output: ${outputError.message}`));
  await flushed(process.stderr);
  process.exit(exitCode);
}
