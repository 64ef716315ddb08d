import { compare as compareResults } from '../../index.js';
import { describeComparison } from '../../report/comparison.js';
import { renderJson } from '../../report/json.js';
import { renderMarkdown } from '../../report/markdown.js';
import { checkOutputs, printDocument, writeOutputs } from '../outputs.js';

/**
 * @param {string} basePath
 * @param {string} newPath
 * @param {Record<string, any>} options
 */
export default async function compare(basePath, newPath, options) {
  checkOutputs(options.output, ['md', 'json']);
  const comparison = await compareResults(basePath, newPath, { tolerance: options.tolerance });
  const document = describeComparison(comparison);
  if (options.json) process.stdout.write(renderJson(comparison));
  else await printDocument(document);
  await writeOutputs(options.output, (format) =>
    format === 'md' ? renderMarkdown(document) : renderJson(comparison, 2),
  );
  return comparison.outcome.exitCode;
}
