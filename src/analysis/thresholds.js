import { formatQuantity } from '../base/quantity.js';
import { isBare, nameCell, valuesOf } from './cells.js';
import { isMeasured } from './severity.js';
import { meanOf } from './statistics.js';
import { parseThreshold, resolveTarget } from './threshold-grammar.js';

/** @import { Metric } from '../results/metrics.js' */
/** @import { Result } from '../results/schema.js' */
/** @import { Cell, Field } from './cells.js' */
/** @typedef {{ text: string, metric: Metric, cell: Cell | null, subject: string, held: boolean, evidence: string }} Gate */

export const FAILURE_METRICS = ['connections.failed', 'connections.dropped', 'messages.lost'];

/**
 * The mean over the repeats; for failures, the worst. Null unless every measured repeat has a value.
 * @param {Cell | undefined} cell @param {Metric} metric
 */
function figureOf(cell, metric) {
  const trials = cell?.trials.filter(isMeasured) ?? [];
  const values = valuesOf(trials, metric);
  if (values.length === 0 || values.length < trials.length) return null;
  return [...FAILURE_METRICS, 'errors.rate'].includes(metric.name) ? Math.max(...values) : meanOf(values);
}

/**
 * @param {Result} result
 * @param {Field[]} fields
 * @returns {Gate[]} One for each threshold and each cell that it applies to.
 */
export function applyThresholds(result, fields) {
  const { plan } = result;
  return plan.thresholds.map(parseThreshold).flatMap(({ text, metric, holds, factor, offset, ...names }) => {
    const [target, reference] = [names.target, names.reference].map((name) => name && resolveTarget(name, plan));
    const format = (/** @type {number} */ value) => formatQuantity(value, metric.dimension);
    /** @param {Cell} cell */
    const applies = (cell) =>
      target ? cell.target === target : cell.target !== reference && !(metric.ofProxy && isBare(cell, result));
    /** @type {Gate[]} */
    const gates = fields.flatMap(({ cells }) =>
      cells.filter(applies).map((cell) => {
        const gate = { text, metric, cell, subject: nameCell(cell) };
        const value = figureOf(cell, metric);
        const base = reference
          ? figureOf(
              cells.find((other) => other.target === reference),
              metric,
            )
          : 0;
        if (value === null || base === null)
          return { ...gate, held: false, evidence: value === null ? 'no samples' : `no samples of ${reference}` };
        const limit = factor * base + offset;
        return {
          ...gate,
          held: holds(value, limit),
          evidence: format(value) + (reference ? `, against a limit of ${format(limit)}` : ''),
        };
      }),
    );
    return gates.length > 0
      ? gates
      : [{ text, metric, cell: null, subject: target ?? 'all targets', held: false, evidence: 'no samples' }];
  });
}
