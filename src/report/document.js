import { fieldsOf, isBare } from '../analysis/cells.js';
import { judgeClaims } from '../analysis/claims.js';
import { outcomeOf } from '../analysis/outcome.js';
import { judgeFields } from '../analysis/verdicts.js';
import { formatQuantity } from '../base/quantity.js';
import { hasContent } from './blocks.js';
import { figureBlocks } from './sections/figures.js';
import { setUpBlock } from './sections/set-up.js';
import { singleTrialBlocks } from './sections/single-trial.js';
import { errorsTable, findingLines } from './sections/troubles.js';

/** @import { Result, Trial } from '../results/schema.js' */
/** @import { Block, Document, Line } from './blocks.js' */

export const STATUS_TONES = /** @type {const} */ ({ held: 'good', failed: 'bad', unmeasured: 'warning' });
const RULING_TONES = /** @type {const} */ ({ holds: 'good', 'does not hold': 'bad', inconclusive: 'note' });

/** @param {Trial} trial @returns {Line[]} */
function capacityLines({ capacity, target }) {
  if (!capacity) return [];
  const { rate, atLeast, steps } = capacity;
  const format = (/** @type {number} */ value) => formatQuantity(value, 'rate');
  const found =
    rate === null
      ? 'no rate kept the thresholds'
      : atLeast
        ? `at least ${format(rate)}; the generator or backend gave out first`
        : format(rate);
  return [
    {
      label: target,
      text: `${found}. Tried: ${steps.map((step) => `${format(step.rate)} ${step.outcome}`).join(', ')}.`,
    },
  ];
}

/**
 * Everything that there is to say about a result.
 * @param {Result} result
 * @returns {Document}
 */
export function describeResult(result) {
  const { plan, trials } = result;
  const fields = fieldsOf(result);
  const verdicts = judgeFields(result, fields);
  const { status, summary, gates } = outcomeOf(result, fields);
  const hasContest = fields.some(({ cells }) => cells.filter((cell) => !isBare(cell, result)).length > 1);
  const isThorStyle = plan.command === 'run' && plan.repeats === 1;

  /** @type {Block[]} */
  const conclusions = [
    {
      title: 'Verdict',
      lines:
        hasContest && plan.repeats === 1
          ? [{ text: 'One repeat names no winner. Add --repeat 5 for intervals and verdicts.' }]
          : [],
    },
    ...fields.map(({ point }, i) => ({
      title: point.label ? `Verdict at ${point.label}` : 'Verdict',
      lines: verdicts[i].flatMap(({ sentence }) => (sentence ? [{ text: sentence }] : [])),
    })),
    { title: 'Capacity', lines: plan.repeats === 1 ? trials.flatMap(capacityLines) : [] },
    {
      title: 'Published claims',
      lines: judgeClaims(result, fields).map(({ claim, ruling, evidence }) => ({
        label: ruling,
        tone: RULING_TONES[ruling],
        text: `${claim} (${evidence})`,
      })),
    },
    {
      title: 'Thresholds',
      lines: gates.map(({ held, text, subject, evidence }) => ({
        label: held ? 'held' : 'broken',
        tone: held ? 'good' : 'bad',
        text: `${text}: ${subject} has ${evidence}`,
      })),
    },
    { title: 'Findings', lines: findingLines(result) },
  ];
  const figures = isThorStyle
    ? trials.flatMap((trial) =>
        singleTrialBlocks(trial, plan.points[0].workload, trials.length > 1 ? trial.target : undefined),
      )
    : figureBlocks(result, fields, verdicts);
  return {
    title: plan.title,
    outcome: { text: summary, tone: STATUS_TONES[status] },
    conclusions: conclusions.filter(hasContent),
    tables: [...figures, errorsTable(fields.flatMap(({ cells }) => cells))]
      .filter(hasContent)
      .map((block, i) => (i === 0 ? { ...block, title: block.title || 'Results' } : block)),
    setUp: [setUpBlock(result)],
  };
}
