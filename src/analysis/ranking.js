import { isComparable } from './figures.js';
import { isBare } from './groups.js';
import { verdictOn } from './verdicts.js';

/** @import { Result } from '../results/schema.js' */
/** @import { Contest, Verdict } from './verdicts.js' */

/**
 * @typedef {object} Ranking
 * @property {string} leader It has the best figure, which need not make it the winner.
 * @property {boolean} hasWon Every other ranked target is called worse.
 * @property {Verdict[]} others Each of them against the leader, the nearest first.
 * @property {boolean} isPartial Some target could not be ranked, and may be better.
 */

/**
 * The order of the targets, less those with no proxy before them.
 * @param {Contest} contest
 * @param {Result} result
 * @returns {Ranking | null} Null where fewer than two can be ranked.
 */
export function rankingOf(contest, result) {
  const { metric, figures } = contest;
  const entrants = figures.filter(({ group }) => !isBare(group, result));
  const direction = metric.better === 'higher' ? -1 : 1;
  const [leader, ...rest] = entrants
    .filter(isComparable)
    .sort((a, b) => direction * (Number(a.value) - Number(b.value)))
    .map(({ group }) => group.target);
  const others = rest.flatMap((target) => verdictOn(contest, target, leader) ?? []);
  if (others.length === 0) return null;
  return {
    leader,
    hasWon: others.every(({ call }) => call === 'worse'),
    others,
    isPartial: !entrants.every(isComparable),
  };
}
