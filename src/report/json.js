import { visible } from '../base/visible.js';

/**
 * @param {object} result
 * @param {number} [indent] Without it the result is one line, as a log needs.
 */
export const renderJson = (result, indent) =>
  `${JSON.stringify(result, null, indent).split('\n').map(visible).join('\n')}\n`;
