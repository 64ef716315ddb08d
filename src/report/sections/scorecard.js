import { fullName, ratiosToLeader, rivalsIn } from '../topics.js';
import { formatFigure, formatRatio, legendFor, markedIf, NOT_APPLICABLE, UNRANKED_MARK } from '../wording.js';

/** @import { Result } from '../../results/schema.js' */
/** @import { Block } from '../blocks.js' */
/** @import { Topic } from '../topics.js' */

/**
 * @param {Topic} topic
 * @param {string} target
 */
const winCount = ({ standings }, target) =>
  standings.filter(({ ranking }) => ranking?.hasWon && ranking.leader === target).length;

/**
 * @param {Topic} topic
 * @param {string} target
 */
const figuresFor = ({ standings }, target) =>
  standings.flatMap(({ figures }) => figures.filter(({ group }) => group.target === target));

/**
 * A target's figure at one point, and how it stands to the leader's.
 * @param {Topic} topic
 * @param {string} target
 */
function entryAtPoint(topic, target) {
  const [{ ranking }] = topic.standings;
  const [figure] = figuresFor(topic, target);
  const text = formatFigure(figure, topic.metric);
  if (figure.hasFailed || (!figure.isSound && figure.value !== null)) return `${text} ${UNRANKED_MARK}`;
  if (ranking?.leader === target) return `${text} (${ranking.hasWon ? 'best' : '1×'})`;
  const verdict = ranking?.others.find((other) => other.target === target);
  if (verdict?.call === 'same') return `${text} (same)`;
  const ratio = verdict?.difference?.ratio;
  return ratio ? `${text} (${formatRatio(ratio)}${verdict.call === 'undecided' ? '?' : ''})` : text;
}

/**
 * The range of a target's ratios to the leader over a sweep, and how often it won.
 * @param {Topic} topic
 * @param {string} target
 */
function entryOverSweep(topic, target) {
  const figures = figuresFor(topic, target);
  const ratios = ratiosToLeader(topic, target);
  const wins = winCount(topic, target);
  const ends = ratios.length > 0 ? [Math.min(...ratios), Math.max(...ratios)].map(formatRatio) : [];
  const range = [...new Set(ends)].join(' to ') || 'no ratio';
  const text = wins === topic.standings.length ? 'best at all' : range + (wins > 0 ? `, best at ${wins}` : '');
  const isRigSet = figures.some((figure) => figure.isRigSet);
  return markedIf(text, isRigSet) + (figures.some(({ hasFailed }) => hasFailed) ? ` ${UNRANKED_MARK}` : '');
}

/**
 * @param {Topic} topic
 * @param {string} target
 */
function entryFor(topic, target) {
  // It took no part, as hitch takes none without TLS.
  if (figuresFor(topic, target).length === 0) return NOT_APPLICABLE;
  return (topic.standings.length > 1 ? entryOverSweep : entryAtPoint)(topic, target);
}

/**
 * Every rival by every cost.
 * @param {Topic[]} topics
 * @param {Result} result
 * @returns {Block}
 */
export function scorecardBlock(topics, result) {
  const rivals = rivalsIn(topics, result);
  const rows = topics.map((topic) => [fullName(topic), ...rivals.map((target) => entryFor(topic, target))]);
  const entries = rows.flatMap((row) => row.slice(1));
  const legend = [
    entries.some((text) => text.includes('×')) && '× is the ratio to the leading figure.',
    entries.some((text) => text.includes('?')) && '? marks a difference that is undecided.',
    legendFor(rows),
  ];
  return {
    title: 'Scorecard',
    head: ['Figure', ...rivals],
    rows,
    keyColumns: 1,
    strong: topics.map((topic) => [
      false,
      ...rivals.map((target) => 2 * winCount(topic, target) > topic.standings.length),
    ]),
    legend: legend.filter(Boolean).join(' '),
  };
}
