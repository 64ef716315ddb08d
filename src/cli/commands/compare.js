import { compareResults } from '../../analysis/compare.js';
import { blame } from '../../base/errors.js';
import { parseQuantity } from '../../base/quantity.js';
import { describeComparison } from '../../report/comparison.js';
import { renderJson } from '../../report/json.js';
import { renderMarkdown } from '../../report/markdown.js';
import { readResult } from '../../results/read-results.js';
import { checkOutputs, printDocument, writeOutputs } from '../outputs.js';

/**
 * @param {string} basePath
 * @param {string} newPath
 * @param {Record<string, any>} options
 */
export default async function compare(basePath, newPath, options) {
  const tolerance = blame('--tolerance', () => parseQuantity(options.tolerance, 'percent')) / 100;
  checkOutputs(options.output, ['md', 'json']);
  const comparison = compareResults(readResult(basePath), readResult(newPath), tolerance);
  const document = describeComparison(comparison);
  if (options.json) process.stdout.write(renderJson(comparison));
  else await printDocument(document);
  await writeOutputs(options.output, (format) =>
    format === 'md' ? renderMarkdown(document) : renderJson(comparison, 2),
  );
  return comparison.outcome.exitCode;
}
