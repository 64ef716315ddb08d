import { isBare } from '../analysis/groups.js';
import { rankingOf } from '../analysis/ranking.js';
import { counted, formatCount } from '../base/quantity.js';
import { formatSettings } from '../base/settings-text.js';

/** @import { Figure } from '../analysis/figures.js' */
/** @import { Ranking } from '../analysis/ranking.js' */
/** @import { Contest } from '../analysis/verdicts.js' */
/** @import { Metric } from '../results/metrics.js' */
/** @import { Point, Result } from '../results/schema.js' */

/**
 * @typedef {object} Standing The rivals in one metric at one point.
 * @property {Point} point
 * @property {Figure[]} figures
 * @property {Ranking | null} ranking
 */

/**
 * @typedef {object} Topic One thing that the answer speaks of: a metric at a point, or over a whole sweep.
 * @property {Metric} metric
 * @property {string} name
 * @property {string} load Words that follow the name, such as "at 400/s".
 * @property {Standing[]} standings
 */

/** With more than this, the points of a sweep are told together. */
const MOST_TOPICS = 12;

/**
 * Where connections only open and close, their cost is that of a handshake.
 * @param {Metric} metric
 * @param {Point[]} points
 */
function nameTopic({ name, label }, points) {
  const workloads = points.map(({ workload }) => workload);
  const tlsCount = workloads.filter(({ tls }) => tls).length;
  const scheme = tlsCount === 0 ? 'ws ' : tlsCount === points.length ? 'wss ' : '';
  if (name.startsWith('handshake.')) return label.replace(/^\S+/, scheme ? `${scheme}handshake` : 'Handshake');
  const onlyOpens = workloads.every(({ messages, hold }) => messages === 0 && !hold);
  return name === 'proxy.cpuPerConnection' && onlyOpens ? `CPU per ${scheme}handshake` : label;
}

/**
 * The pace that some points share, since costs depend on it.
 * @param {Point[]} points
 */
function describePace(points) {
  const paces = points.map(({ workload, values }) => {
    /** @param {string} name */
    const fixed = (name) => (name in workload && !(name in values) ? formatCount(Number(workload[name])) : '');
    if ('rate' in workload) return fixed('rate') && `at ${fixed('rate')} messages/s`;
    if ('hold' in workload) return fixed('amount') && `with ${fixed('amount')} held open`;
    return fixed('connect-rate') && !('duration' in workload) ? `at ${fixed('connect-rate')} connections/s` : '';
  });
  return new Set(paces).size === 1 ? paces[0] : '';
}

/** @param {Point[]} points */
function describeLoad(points) {
  const where = points.length > 1 ? `over ${counted(points.length, 'point')}` : '';
  const settings = points.length > 1 ? '' : formatSettings(points[0].values);
  return [describePace(points), where, settings && `with ${settings}`].filter(Boolean).join(' ');
}

/**
 * What there is to choose between, in the plan's order.
 * @param {Contest[]} contests
 * @param {Result} result
 * @returns {Topic[]}
 */
export function topicsOf(contests, result) {
  const contested = contests
    .map((contest) => ({ ...contest, figures: contest.figures.filter(({ group }) => !isBare(group, result)) }))
    .filter(
      ({ metric, figures }) => metric.better && figures.length > 1 && figures.some(({ value }) => value !== null),
    );
  const bundles = Map.groupBy(contested, ({ point, metric }) =>
    JSON.stringify([contested.length > MOST_TOPICS ? point.sweep : point.label, metric.name]),
  );
  const topics = [...bundles.values()].map((own) => {
    const { metric } = own[0];
    const points = own.map(({ point }) => point);
    return {
      metric,
      name: nameTopic(metric, points),
      load: describeLoad(points),
      standings: own.map((each) => ({ point: each.point, figures: each.figures, ranking: rankingOf(each, result) })),
    };
  });
  const namesakes = Map.groupBy(topics, fullName);
  return topics.map((topic) => {
    const isAmbiguous = Number(namesakes.get(fullName(topic))?.length) > 1;
    const [{ point }] = topic.standings;
    return isAmbiguous ? { ...topic, load: `${topic.load} in ${point.sweep}`.trim() } : topic;
  });
}

/** @param {Topic} topic */
export const fullName = ({ name, load }) => `${name} ${load}`.trim();

/**
 * The targets that the topics are about, in the plan's order.
 * @param {Topic[]} topics
 * @param {Result} result
 */
export function rivalsIn(topics, { plan }) {
  const present = new Set(
    topics.flatMap(({ standings }) => standings.flatMap(({ figures }) => figures.map(({ group }) => group.target))),
  );
  return plan.targets.filter((target) => present.has(target));
}

/**
 * A target's ratio to the leader at each point of a topic where it has one. The leader's own is 1.
 * @param {Topic} topic
 * @param {string} target
 */
export const ratiosToLeader = ({ standings }, target) =>
  standings.flatMap(({ ranking }) => {
    if (ranking?.leader === target) return [1];
    return ranking?.others.find((verdict) => verdict.target === target)?.difference?.ratio ?? [];
  });
