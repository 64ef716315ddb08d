import { failureCount } from '../../analysis/failures.js';
import { nameGroup } from '../../analysis/groups.js';
import { isMeasured } from '../../analysis/severity.js';
import { stagesOf, usersIn } from '../../analysis/stages.js';
import { sumOf } from '../../base/numbers.js';
import { formatCount, formatQuantity, formatTime } from '../../base/quantity.js';
import { legendFor, NOT_APPLICABLE } from '../wording.js';
import { asIfWhole, timesOf } from './steps.js';

/** @import { TrialGroup } from '../../analysis/groups.js' */
/** @import { JudgedStage } from '../../analysis/stages.js' */
/** @import { EventRecord } from '../../results/schema.js' */
/** @import { Block } from '../blocks.js' */

/**
 * @param {TrialGroup} whole
 * @param {number} index
 */
function describeUsers(whole, index) {
  const { fromUsers, users } = usersIn(whole, index);
  return [...new Set([fromUsers, users])].map(formatCount).join(' to ');
}

/**
 * Where a threshold first broke, as the end of a sentence.
 * @param {import('../../analysis/thresholds.js').Gate} gate
 * @param {JudgedStage[]} stages
 */
export function describeFirstBreak({ text, group }, stages) {
  for (const { index, broken } of stagesOf(stages, group)) {
    const gate = broken.find((own) => own.text === text);
    if (gate && group)
      return `; it first broke in stage ${index + 1}, at ${describeUsers(group, index)} users, with ${gate.evidence}`;
  }
  return '';
}

/**
 * @param {TrialGroup} whole
 * @param {JudgedStage[]} stages
 * @param {boolean} isAlone
 * @returns {Block}
 */
function stagesTable(whole, stages, isAlone) {
  const own = stagesOf(stages, whole);
  const hasBreaks = own.some(({ broken }) => broken.length > 0);
  const rows = own.map(({ index, group, broken }) => [
    String(index + 1),
    describeUsers(whole, index),
    formatCount(usersIn(whole, index).open),
    formatQuantity(
      (1000 *
        (sumOf(group.trials, ({ messages }) => messages.answered) -
          sumOf(whole.trials, ({ stages }) => stages[index]?.lateReplies ?? 0))) /
        sumOf(group.trials, ({ elapsedMs }) => elapsedMs),
      'rate',
    ),
    ...timesOf(whole.trials.length === 1 ? asIfWhole(group) : group, 'rtt', ['p50', 'p99']),
    formatCount(failureCount(group.trials)),
    ...(hasBreaks ? [broken.map(({ text }) => text).join(', ')] : []),
  ]);
  return {
    title: isAlone ? 'Stages' : `Stages: ${nameGroup(whole)}`,
    head: ['Stage', 'Users', 'Open', 'Replies', 'p50', 'p99', 'Failures', ...(hasBreaks ? ['Broke'] : [])],
    rows,
    keyColumns: 2,
    hasProse: hasBreaks,
    legend: legendFor(rows),
  };
}

/**
 * @param {EventRecord[]} rounds One event, in each round.
 * @param {'dropped' | 'lost' | 'recoveryMs' | 'peakReconnects' | 'oldProcesses' | 'oldMemoryBytes'} name
 * @param {(value: number) => string} format
 */
function worstOf(rounds, name, format, unknown = NOT_APPLICABLE) {
  const values = rounds.flatMap((event) => event[name] ?? []);
  return values.length < rounds.length ? unknown : format(Math.max(...values));
}

/** @param {TrialGroup} group */
function eventRows({ trials }) {
  const shown = trials.length > 1 ? trials.filter(isMeasured) : trials;
  return (shown[0]?.events ?? []).map(({ action, atMs }, i) => {
    const rounds = shown.flatMap(({ events }) => events[i] ?? []);
    const hasDrops = rounds.some(({ dropped }) => dropped > 0);
    const old = worstOf(rounds, 'oldProcesses', formatCount);
    const oldMemory = worstOf(rounds, 'oldMemoryBytes', (bytes) => formatQuantity(bytes, 'bytes'));
    return [
      `${action} at ${formatTime(10 * Math.round(atMs / 10))}`,
      worstOf(rounds, 'dropped', formatCount),
      worstOf(rounds, 'lost', formatCount),
      hasDrops ? worstOf(rounds, 'recoveryMs', formatTime, 'never') : NOT_APPLICABLE,
      hasDrops ? worstOf(rounds, 'peakReconnects', (count) => formatQuantity(count, 'rate')) : NOT_APPLICABLE,
      old === '0' || old === NOT_APPLICABLE ? old : `${old}, ${oldMemory}`,
    ];
  });
}

/**
 * What happened in each stage, and after each event.
 * @param {TrialGroup[]} groups
 * @param {JudgedStage[]} stages
 * @returns {Block[]}
 */
export function courseBlocks(groups, stages) {
  const hasRounds = groups.some(({ trials }) => trials.length > 1);
  const keys = new Set(groups.map(({ target }) => target)).size > 1 ? ['Target'] : [];
  return [
    ...groups.map((group) => stagesTable(group, stages, groups.length === 1)),
    ...[...Map.groupBy(groups, ({ point }) => point.label)].map(([label, own]) => ({
      title: label ? `Events: ${label}` : 'Events',
      head: [...keys, 'Event', 'Dropped', 'Lost', 'All back', 'Peak tries', 'Old workers'],
      rows: own.flatMap((group) => eventRows(group).map((row) => [...keys.map(() => group.target), ...row])),
      keyColumns: keys.length + 1,
      legend: hasRounds ? "Each figure is the worst round's." : '',
    })),
  ];
}
