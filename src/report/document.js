import { judgeClaims } from '../analysis/claims.js';
import { trialsByPoint } from '../analysis/groups.js';
import { outcomeOf } from '../analysis/outcome.js';
import { judgeStages } from '../analysis/stages.js';
import { judgeContests } from '../analysis/verdicts.js';
import { counted, formatQuantity } from '../base/quantity.js';
import { hasContent, STATUS_TONES } from './blocks.js';
import { answerBlock } from './sections/answer.js';
import { courseBlocks, describeFirstBreak } from './sections/course.js';
import { figureBlocks } from './sections/figures.js';
import { scorecardBlock } from './sections/scorecard.js';
import { setUpBlock } from './sections/set-up.js';
import { singleTrialBlocks } from './sections/single-trial.js';
import { asIfWhole, stepBlocks } from './sections/steps.js';
import { errorsTable, findingLines } from './sections/troubles.js';
import { topicsOf } from './topics.js';

/** @import { Result, Trial } from '../results/schema.js' */
/** @import { Block, Document, Line } from './blocks.js' */

const GATE_TONES = /** @type {const} */ ({ held: 'good', broken: 'bad', undecided: 'warning' });
const RULING_TONES = /** @type {const} */ ({ holds: 'good', 'does not hold': 'bad', inconclusive: 'note' });

/**
 * @param {Trial} trial
 * @returns {Line[]}
 */
function capacityLines({ capacity, target }) {
  if (!capacity) return [];
  const { atLeast, steps } = capacity;
  const isOfUsers = steps.some(({ users }) => users);
  /** @param {{ rate?: number | null, users?: number | null }} level */
  const format = ({ rate, users }) => (users ? counted(users, 'user') : formatQuantity(Number(rate), 'rate'));
  const found =
    (capacity.rate ?? capacity.users) === null
      ? `no ${isOfUsers ? 'number of users' : 'rate'} kept the thresholds`
      : atLeast
        ? `at least ${format(capacity)}; the generator${isOfUsers ? ', its --data' : ''} or backend gave out first`
        : format(capacity);
  const tried = steps.map((step) => `${format(step)} ${step.outcome}`).join(', ');
  const ceiling = steps.findLast(({ cause }) => cause);
  const why = ceiling ? ` At ${format(ceiling)}: ${ceiling.cause}.` : '';
  return [{ label: target, text: `${found}. Tried: ${tried}.${why}` }];
}

/**
 * Everything that there is to say about a result.
 * @param {Result} result
 * @returns {Document}
 */
export function describeResult(result, contests = judgeContests(result)) {
  const { plan, trials } = result;
  const points = trialsByPoint(result);
  const topics = topicsOf(contests, result);
  const { status, summary, gates } = outcomeOf(result, points);
  const stages = judgeStages(result);
  const isThorStyle = plan.command === 'run' && plan.repeats === 1;

  /** @type {Block[]} */
  const conclusions = [
    { title: 'Capacity', lines: plan.repeats === 1 ? trials.flatMap(capacityLines) : [] },
    {
      title: 'Published claims',
      lines: judgeClaims(result).map(({ claim, ruling, evidence }) => ({
        label: ruling,
        tone: RULING_TONES[ruling],
        text: `${claim} (${evidence})`,
      })),
    },
    {
      title: 'Thresholds',
      lines: gates.map((gate) => ({
        label: gate.state,
        tone: GATE_TONES[gate.state],
        text: `${gate.text}: ${gate.subject} has ${gate.evidence}${describeFirstBreak(gate, stages)}`,
      })),
    },
    { title: 'Findings', lines: findingLines(result) },
  ];
  const figures = isThorStyle
    ? trials.flatMap((trial) => singleTrialBlocks(trial, trials.length > 1 ? trial.target : undefined))
    : figureBlocks(result, points, contests);
  return {
    title: plan.title,
    outcome: { text: summary, tone: STATUS_TONES[status] },
    answer:
      topics.length > 0
        ? { sentences: answerBlock(topics, result), scorecard: scorecardBlock(topics, result) }
        : undefined,
    conclusions: conclusions.filter(hasContent),
    tables: [
      ...figures,
      ...courseBlocks(
        points.flatMap(({ groups }) => groups),
        stages,
      ),
      ...stepBlocks(points.flatMap(({ groups }) => (isThorStyle ? groups.map(asIfWhole) : groups))),
      errorsTable(points.flatMap(({ groups }) => groups)),
    ]
      .filter(hasContent)
      .map((block, i) => (i === 0 ? { ...block, title: block.title || 'Results' } : block)),
    setUp: [setUpBlock(result)],
  };
}
