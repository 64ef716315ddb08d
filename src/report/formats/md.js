import { describeResult } from '../document.js';
import { renderMarkdown } from '../markdown.js';

/** @param {import('../../results/schema.js').Result} result */
export default (result) => renderMarkdown(describeResult(result));
