import { accessSync, constants, existsSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { extname } from 'node:path';
import { MeasureError, UsageError } from '../base/errors.js';
import { fileErrorCause } from '../base/files.js';
import { FORMATS } from '../report/formats.js';

/** @import { Result } from '../results/schema.js' */
/** @typedef {{ output?: string[], json?: boolean }} OutputOptions */

/** @param {string} path */
export const formatOf = (path) => extname(path).slice(1).toLowerCase();

/**
 * Writes a draft next to a file, and removes it unless `use` has moved it. write-file-atomic would not do: on a
 * disk that fills up it takes a short write for a whole one.
 * @param {string} path
 * @param {string} text
 * @param {(draft: string, target: string) => void} use
 */
function writeBeside(path, text, use) {
  const target = existsSync(path) ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.draft`;
  try {
    writeFileSync(draft, text, { flush: true, mode: statSync(target, { throwIfNoEntry: false })?.mode });
    use(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Refuses, before the run, a path that could not be written after it.
 * @param {string[]} [paths]
 */
export function checkOutputs(paths = [], formats = Object.keys(FORMATS)) {
  for (const path of paths) {
    if (!formats.includes(formatOf(path)))
      throw new UsageError(`-o ${path}: the name must end in ${formats.map((format) => `.${format}`).join(', ')}`);
    try {
      const existing = statSync(path, { throwIfNoEntry: false });
      if (existing && !existing.isFile()) throw new Error('it is not a regular file');
      if (existing) accessSync(path, constants.W_OK);
      // Permissions alone would not tell of a full disk.
      writeBeside(path, 'probe', () => {});
    } catch (error) {
      throw new UsageError(`cannot write ${path}: ${fileErrorCause(error)}`);
    }
  }
}

/**
 * Replaces each file whole or not at all, and tries them all.
 * @param {string[] | undefined} paths
 * @param {(format: string) => string | Promise<string>} render
 */
export async function writeOutputs(paths, render) {
  const problems = [];
  for (const path of paths ?? []) {
    const text = await render(formatOf(path));
    try {
      writeBeside(path, text, renameSync);
    } catch (error) {
      problems.push(`cannot write ${path}: ${fileErrorCause(error)}`);
    }
  }
  if (problems.length > 0) throw new MeasureError(problems.join('; '));
}

/** @param {Result} result @param {OutputOptions} options */
export const saveResult = (result, { output }) => writeOutputs(output, (format) => FORMATS[format](result));

/** @param {import('../report/blocks.js').Document} document */
export async function printDocument(document) {
  const { renderTerminal } = await import('../report/terminal.js');
  process.stdout.write(renderTerminal(document, Boolean(process.stdout.isTTY) && process.stdout.hasColors()));
}

/**
 * Prints a result and writes its files. It is printed even where a file cannot be written.
 * @param {Result} result
 * @param {OutputOptions} options
 */
export async function deliverResult(result, options) {
  try {
    await saveResult(result, options);
  } finally {
    if (options.json) process.stdout.write((await import('../report/json.js')).renderJson(result));
    else await printDocument((await import('../report/document.js')).describeResult(result));
  }
}
