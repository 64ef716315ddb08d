import { averageOf } from '../../analysis/statistics.js';
import { clamp } from '../../base/numbers.js';
import { visible } from '../../base/visible.js';
import { ratiosToLeader, rivalsIn } from '../topics.js';
import { formatInterval, formatRatio } from '../wording.js';

/** @import { Result } from '../../results/schema.js' */
/** @import { Topic } from '../topics.js' */

/** Candidates for the axis, from the finest to the coarsest. Each also serves as its reciprocals. */
const TICK_SETS = [
  [1.02, 1.05, 1.1],
  [1.1, 1.2, 1.3, 1.5],
  [1.5, 2, 3],
  [2, 3, 5, 10],
  [3, 10, 30, 100],
  [10, 100, 1000, 10_000],
];
/** Room beyond the outermost ratio, as a share of the axis. */
const PADDING = 0.18;

/**
 * A target's ratio to the leader, with its interval; over a sweep, their average and their range.
 * @param {Topic} topic
 * @param {string} target
 */
function markOf(topic, target) {
  const ratios = ratiosToLeader(topic, target);
  if (ratios.length === 0) return null;
  const ratio = averageOf(ratios);
  const [{ ranking }] = topic.standings;
  if (topic.standings.length > 1) {
    const span = { low: Math.min(...ratios), high: Math.max(...ratios) };
    return { ratio, ...span, isOpen: false, text: formatInterval(span) };
  }
  const verdict = ranking?.others.find((other) => other.target === target);
  const interval = verdict?.interval;
  const words = [formatRatio(ratio), interval && `(${formatInterval(interval)})`, verdict?.call ?? 'leads'];
  return {
    ratio,
    low: interval?.low ?? ratio,
    high: interval?.high ?? ratio,
    isOpen: verdict?.call === 'undecided',
    text: words.filter(Boolean).join(' '),
  };
}

/**
 * A logarithmic axis that holds every ratio. Wider intervals run off its ends.
 * @param {number[]} ratios
 */
function axisFor(ratios) {
  const [least, most] = [Math.min(1, ...ratios), Math.max(1, ...ratios)].map(Math.log);
  const room = PADDING * Math.max(most - least, 0.3);
  const [from, to] = [least - room, most + room];
  const reach = Math.exp(least < 0 && most > 0 ? to - from : Math.max(-least, most));
  const ticks = TICK_SETS.find((set) => set[set.length - 1] >= reach) ?? TICK_SETS[TICK_SETS.length - 1];
  /** @param {number} ratio */
  const percentAt = (ratio) => Number(clamp((100 * (Math.log(ratio) - from)) / (to - from), 0, 100).toFixed(2));
  return {
    percentAt,
    ticks: [...ticks.map((tick) => 1 / tick), 1, ...ticks]
      .map((tick) => ({
        at: percentAt(tick),
        label: `${Number(tick.toPrecision(tick < 1 ? 2 : 3))}×`,
        isOne: tick === 1,
      }))
      .filter(({ at }) => at > 4 && at < 96),
  };
}

/**
 * The view for the picture of ratios. It is drawn in CSS, so it needs no script and follows the page's width.
 * @param {Topic[]} topics
 * @param {Result} result
 */
export function ratioPlot(topics, result) {
  const rivals = rivalsIn(topics, result).map((target) => ({ target, color: result.plan.targets.indexOf(target) }));
  const rows = topics
    .map((topic) => ({
      topic,
      marks: rivals.flatMap((rival) => {
        const mark = markOf(topic, rival.target);
        return mark ? [{ ...rival, ...mark }] : [];
      }),
    }))
    .filter(({ marks }) => marks.length > 1);
  if (rows.length === 0) return null;
  const { percentAt, ticks } = axisFor(rows.flatMap(({ marks }) => marks.map(({ ratio }) => ratio)));
  const hasSweeps = rows.some(({ topic }) => topic.standings.length > 1);
  return {
    caption: `Ratio to the leader, with its interval${hasSweeps ? '; over several points, its range' : ''}. Further from 1× is worse, and a hollow dot is undecided.`,
    rivals: rivals.map(({ target, color }) => ({ name: visible(target), color })),
    ticks,
    rows: rows.map(({ topic, marks }) => ({
      name: visible(topic.name),
      load: visible(topic.load),
      marks: marks.map(({ target, color, ratio, low, high, isOpen, text }) => ({
        color,
        isOpen,
        at: percentAt(ratio),
        from: percentAt(low),
        to: percentAt(high),
        text: visible(`${target}: ${text}`),
      })),
    })),
  };
}
