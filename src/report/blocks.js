import { estimate } from '../analysis/statistics.js';
import { formatQuantity } from '../base/quantity.js';

/**
 * What the terminal, Markdown and HTML reports are made of. Every text is plain, and each format escapes it.
 * @typedef {'good' | 'bad' | 'warning' | 'note'} Tone
 * @typedef {{ text: string, label?: string, tone?: Tone }} Line
 * @typedef {{ head: string[], rows: string[][], keyColumns: number, hasProse?: boolean }} Table
 *   The first `keyColumns` say what a row is about; with `hasProse` the last is text to wrap.
 * @typedef {{ title?: string } & ({ lines: Line[] } | Table)} Block
 * @typedef {{ title: string, outcome: Line, conclusions: Block[], tables: Block[], setUp: Block[] }} Document
 */

export const NO_SAMPLES = 'no samples';

/**
 * A mean with its 95% interval, where there are repeats.
 * @param {number[]} values
 * @param {import('../results/metrics.js').Metric['dimension']} dimension
 */
export function formatEstimate(values, dimension) {
  if (values.length === 0) return NO_SAMPLES;
  const { mean, margin } = estimate(values);
  return formatQuantity(mean, dimension, margin);
}

/** @param {number} ratio */
export const formatRatio = (ratio) =>
  `${ratio < 10 && ratio >= 0.1 ? ratio.toFixed(2) : formatQuantity(ratio, 'number')}×`;

/** @param {Block} block */
export const hasContent = (block) => ('lines' in block ? block.lines : block.rows).length > 0;
