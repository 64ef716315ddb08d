import { nameGroup } from '../../analysis/groups.js';
import { severityOf } from '../../analysis/severity.js';
import { addCounts } from '../../base/numbers.js';
import { formatCount } from '../../base/quantity.js';
import { listed } from '../wording.js';

/** @import { Finding, Result } from '../../results/schema.js' */
/** @import { Block, Line } from '../blocks.js' */

const TONES = /** @type {const} */ ({ void: 'bad', warning: 'warning', note: 'note' });

/**
 * @param {Finding} finding
 * @returns {Line}
 */
const lineOf = (finding) => ({ label: finding.code, text: finding.message, tone: TONES[severityOf(finding)] });

/**
 * Each kind of finding once, with the trials that it concerns and the evidence from the first of them.
 * @param {Result} result
 * @returns {Line[]}
 */
export function findingLines({ trials, findings }) {
  const all = trials.flatMap((trial) => trial.findings.map((finding) => ({ trial, finding })));
  // Where the message is a proxy's own log or count, each proxy has its own to show.
  const groups = Map.groupBy(all, ({ trial, finding }) =>
    /^(proxy-|more-processes|fewer-workers)/.test(finding.code) ? `${finding.code} ${trial.target}` : finding.code,
  );
  const lines = [...groups.values()].map((group) => {
    const line = lineOf(group[group.length - 1].finding);
    if (trials.length === 1) return line;
    const { target, point } = group[group.length - 1].trial;
    const concerned = new Set(group.map(({ trial }) => trial));
    const example = point ? `${target}, ${point}` : target;
    if (concerned.size === 1) return { ...line, text: `${example}: ${line.text}` };
    const targets = listed([...new Set(group.map(({ trial }) => trial.target))]);
    return {
      ...line,
      text: `In ${concerned.size} of ${trials.length} trials (${targets}). For ${example}: ${line.text}`,
    };
  });
  const byTone = Map.groupBy([...lines, ...findings.map(lineOf)], ({ tone }) => tone);
  return Object.values(TONES).flatMap((tone) => byTone.get(tone) ?? []);
}

/**
 * @param {import('../../analysis/groups.js').TrialGroup[]} groups
 * @returns {Block}
 */
export function errorsTable(groups) {
  const namesTargets = groups.length > 1;
  const rows = groups.flatMap((group) => {
    /** @type {Record<string, number>} */
    const errors = {};
    for (const trial of group.trials) addCounts(errors, trial.errors);
    const details = Object.assign({}, ...group.trials.map(({ errorDetails }) => errorDetails));
    return Object.entries(errors)
      .sort(([, a], [, b]) => b - a)
      .map(([code, count]) => [
        ...(namesTargets ? [nameGroup(group)] : []),
        code,
        formatCount(count),
        details[code] ?? '',
      ]);
  });
  return {
    title: groups.some(({ trials }) => trials.some(({ expected }) => expected.dropped > 0))
      ? 'Errors and drops'
      : 'Errors',
    head: [...(namesTargets ? ['Target'] : []), 'Cause', 'Count', 'Meaning'],
    rows,
    keyColumns: namesTargets ? 2 : 1,
    hasProse: true,
  };
}
