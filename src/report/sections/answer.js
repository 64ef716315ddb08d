import { SAME_WITHIN } from '../../analysis/verdicts.js';
import { formatShare } from '../../base/quantity.js';
import { listed } from '../wording.js';

/** @import { Ranking } from '../../analysis/ranking.js' */
/** @import { Result } from '../../results/schema.js' */
/** @import { Block, Line } from '../blocks.js' */
/** @import { Standing, Topic } from '../topics.js' */

/** The scorecard has the rest. */
const MOST_LISTED = 4;

/** @param {string[]} phrases */
const listedBriefly = (phrases) =>
  listed(
    phrases.length > MOST_LISTED + 1
      ? [...phrases.slice(0, MOST_LISTED), `${phrases.length - MOST_LISTED} more`]
      : phrases,
  );

/**
 * A topic within a sentence, with the number of its points that are meant where that is not all.
 * @param {Topic} topic
 * @param {number} count
 * @param {boolean} withLoad
 */
function mention({ name, load, standings }, count, withLoad) {
  const subject = name.replace(/^[A-Z](?=[a-z])/, (letter) => letter.toLowerCase());
  const phrase = load && (withLoad || standings.length > 1) ? `${subject} ${load}` : subject;
  return count < standings.length ? phrase.replace(/over (?=[\d,]+ points)/, `at ${count} of `) : phrase;
}

/**
 * Sorts the topics by what `keyOf` says of their points, leaving out the points of which it says nothing.
 * @param {Topic[]} topics
 * @param {(standing: Standing) => string | false | null | undefined} keyOf
 * @param {(topic: Topic) => string} [detailOf] A figure to add. It holds at one load only, so that is named too.
 * @returns {[key: string, topics: string][]}
 */
function gather(topics, keyOf, detailOf) {
  const namesakes = Map.groupBy(topics, ({ name }) => name);
  /** @param {Topic} topic */
  const needsLoad = ({ name }) => Boolean(detailOf) || Number(namesakes.get(name)?.length) > 1;
  const mentions = topics.flatMap((topic) =>
    [...Map.groupBy(topic.standings, keyOf)].flatMap(([key, { length }]) =>
      key ? [{ key, text: mention(topic, length, needsLoad(topic)) + (detailOf?.(topic) ?? '') }] : [],
    ),
  );
  return [...Map.groupBy(mentions, ({ key }) => key)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([key, own]) => [key, listedBriefly(own.map(({ text }) => text))]);
}

/**
 * The winner's lead over the runner-up, as a share of the runner-up's figure.
 * @param {Topic} topic
 */
function describeLead({ standings }) {
  const [{ ranking }] = standings;
  if (standings.length > 1 || !ranking) return '';
  const [{ target, difference }] = ranking.others;
  const ratio = difference?.ratio;
  // A lead of 99.6% must not read as all of it.
  const lead = ratio && `${formatShare(ratio > 1 ? Math.min(0.99, 1 - 1 / ratio) : 1 / ratio - 1)} `;
  return ` (${lead ?? ''}${Number(difference?.gap) > 0 ? 'below' : 'above'} ${target})`;
}

/**
 * The targets that are not called worse than the leader, in the plan's order.
 * @param {Ranking} ranking
 * @param {Result} result
 */
function frontRunners({ leader, others }, { plan }) {
  const names = [leader, ...others.filter(({ call }) => call !== 'worse').map(({ target }) => target)];
  return listed(plan.targets.filter((target) => names.includes(target)));
}

/** @param {Ranking} ranking */
const isOpen = ({ others }) => others.some(({ call }) => call !== 'worse' && call !== 'same');

/**
 * Which target for which need, and what is undecided.
 * @param {Topic[]} topics
 * @param {Result} result
 * @returns {Line[]}
 */
function rankingLines(topics, result) {
  /** @param {Ranking} ranking */
  const among = ({ isPartial }) => (isPartial ? ' of those ranked' : '');
  const wins = gather(
    topics,
    ({ ranking }) => ranking?.hasWon && `${ranking.leader} is best${among(ranking)}`,
    describeLead,
  );
  const draws = gather(
    topics,
    ({ ranking }) => ranking && !ranking.hasWon && !isOpen(ranking) && frontRunners(ranking, result),
  );
  const open = gather(topics, ({ ranking }) => ranking && isOpen(ranking) && frontRunners(ranking, result));
  return [
    ...wins.map(([who, what]) => ({ text: `${who} for ${what}.` })),
    ...draws.map(([who, what]) => ({ text: `${who} are the same, within ${formatShare(SAME_WITHIN)}, in ${what}.` })),
    ...open.map(([who, what]) => ({ text: `Undecided between ${who}: ${what}.` })),
  ];
}

/**
 * @param {Topic[]} topics
 * @param {Result} result
 * @returns {Block}
 */
export function answerBlock(topics, result) {
  const figures = topics.flatMap(({ standings }) => standings.flatMap((standing) => standing.figures));
  const failing = [...new Set(figures.filter(({ hasFailed }) => hasFailed).map(({ group }) => group.target))];
  const rigSet = gather(
    topics,
    (standing) => standing.figures.some(({ isRigSet }) => isRigSet) && 'The generator or backend set figures of',
  );
  const lines = [
    ...(result.plan.repeats > 1
      ? rankingLines(topics, result)
      : [{ text: 'One repeat names no winner. Add --repeat auto for intervals and verdicts.' }]),
    ...rigSet.map(([who, what]) => ({ text: `${who} ${what}; those are not ranked.` })),
    ...(failing.length > 0 ? [{ text: `Not ranked wherever it failed: ${listed(failing)}.` }] : []),
  ];
  return { title: 'Answer', lines: lines.length > 0 ? lines : [{ text: 'Too little was measured to rank.' }] };
}
