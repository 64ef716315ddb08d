import { blame, UsageError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { parseQuantity } from '../base/quantity.js';
import { isCapacity, metricNamed } from '../results/metrics.js';

/**
 * @typedef {object} Threshold The limit is `factor` times the reference's figure, plus `offset`.
 * @property {string} text
 * @property {string | null} target Null for all.
 * @property {import('../results/metrics.js').Metric} metric
 * @property {string} operator
 * @property {(value: number, limit: number) => boolean} holds
 * @property {string | null} reference
 * @property {number} factor
 * @property {number} offset
 */

/** @type {Record<string, Threshold['holds']>} */
const OPERATORS = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
};

/**
 * @param {string} text
 * @param {Threshold['metric']} metric
 */
function parseLimit(text, { dimension }) {
  const [, factor, timesWhom] = /^(\d*\.?\d+)\s*[x×*]\s*(.*)$/.exec(text) ?? [];
  if (factor) return { reference: timesWhom || 'control', factor: Number(factor), offset: 0 };
  if (/^[-.\d]/.test(text) && !text.includes('+'))
    return { reference: null, factor: 0, offset: parseQuantity(text, dimension) };
  const [, reference = text, sign, more = '0'] = /^(.+?)\s*([+*])\s*([.\d].*)$/.exec(text) ?? [];
  if (sign === '*') return { reference, factor: parseQuantity(more, 'number'), offset: 0 };
  if (more.endsWith('%') && dimension !== 'percent')
    return { reference, factor: 1 + parseQuantity(more, 'percent') / 100, offset: 0 };
  return { reference, factor: 1, offset: parseQuantity(more, dimension) };
}

/**
 * @param {string} text `[TARGET:]METRIC OPERATOR LIMIT`
 * @returns {Threshold}
 */
export const parseThreshold = (text) =>
  blame(`"${text}"`, () => {
    const [, target, name, operator, limit] =
      /^(?:(.+):)?\s*([\w.-]+)\s*(<=|>=|==|<|>)\s*(\S.*)$/.exec(text.trim()) ?? [];
    if (!name) throw new Error('a threshold reads like rtt.p99<5ms, nginx:errors.rate<1% or rtt.p50<control+1ms');
    const metric = metricNamed(name);
    return {
      text,
      target: target?.trim() ?? null,
      metric,
      operator,
      holds: OPERATORS[operator],
      ...parseLimit(limit, metric),
    };
  });

/**
 * @param {string} name
 * @param {{ targets: string[], control: string | null }} plan
 */
export const resolveTarget = (name, { targets, control }) =>
  name === 'control' && !targets.includes(name) ? (control ?? name) : name;

/**
 * The first name in a threshold that is none of a plan's targets.
 * @param {string} text
 * @param {{ targets: string[], control: string | null }} plan
 */
function unknownTargetIn(text, plan) {
  const { target, reference } = parseThreshold(text);
  return [target, reference]
    .filter((name) => name !== null)
    .find((name) => !plan.targets.includes(resolveTarget(name, plan)));
}

/**
 * Finds typos before anything is started.
 * @param {string[]} texts
 * @param {{ targets: string[], control: string | null, bare?: string[], findsCapacity?: boolean }} plan
 */
export function checkThresholds(texts, plan) {
  for (const text of texts) {
    const { metric, target, reference } = parseThreshold(text);
    const bare = [target, reference].find(
      (name) => name && metric.ofProxy && plan.bare?.includes(resolveTarget(name, plan)),
    );
    if (bare) throw new UsageError(`"${text}": ${bare} is the backend alone, so it has no ${metric.name}`);
    const unknown = unknownTargetIn(text, plan);
    if (unknown !== undefined)
      throw new UsageError(`"${text}": there is no target "${unknown}"${didYouMean(unknown, plan.targets)}`);
  }
  if (!plan.findsCapacity) return;
  const searched = texts.map(parseThreshold).filter(({ metric }) => !isCapacity(metric));
  if (searched.length === 0)
    throw new UsageError("--find-capacity needs a threshold to keep, such as --threshold 'rtt.p99<10ms'");
  const relative = searched.find(({ reference }) => reference !== null);
  if (relative)
    throw new UsageError(
      `"${relative.text}": a capacity search loads one target at a time, so its limits must be absolute`,
    );
}
