import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Mustache from 'mustache';
import { judgeContests } from '../../analysis/verdicts.js';
import { requirePackage } from '../../base/require.js';
import { visible, visibleLines } from '../../base/visible.js';
import { describeResult } from '../document.js';
import { chartSections } from '../html/charts.js';
import { ratioPlot } from '../html/ratio-plot.js';
import { topicsOf } from '../topics.js';

/** Okabe and Ito's colours, which most colour-blind readers can tell apart. */
const COLORS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#d55e00', '#56b4e9', '#8c8c8c'];

/** @param {string} name */
const asset = (name) => readFileSync(new URL(`../html/browser/${name}`, import.meta.url), 'utf8');

/**
 * A CSS variable for each target's colour.
 * @param {number} count
 */
const seriesColors = (count) =>
  Array.from({ length: Math.max(count, COLORS.length) }, (_, i) => `--series-${i}:${COLORS[i % COLORS.length]};`).join(
    '',
  );

/** @param {import('../blocks.js').Block} block */
function blockView(block) {
  const title = block.title ? visible(block.title) : false;
  if ('lines' in block)
    return {
      title,
      table: false,
      list: {
        lines: block.lines.map(({ label = '', text, tone = '' }) => ({
          label: visible(label),
          text: visibleLines(text),
          tone,
        })),
      },
    };
  const { head, rows, keyColumns, hasProse, strong, legend = '' } = block;
  /**
   * @param {string[]} row
   * @param {boolean[]} [stressed]
   */
  const entriesOf = (row, stressed) =>
    row.map((text, column) => ({
      text: visible(text),
      isStrong: Boolean(stressed?.[column]),
      kind: column < keyColumns ? 'key' : hasProse && column === head.length - 1 ? 'prose' : 'figure',
    }));
  return {
    title,
    list: false,
    table: { head: entriesOf(head), rows: rows.map((row, i) => ({ entries: entriesOf(row, strong?.[i]) })), legend },
  };
}

/**
 * One page that needs nothing else, and whose content policy lets it fetch nothing.
 * @param {import('../../results/schema.js').Result} result
 */
export default function renderHtml(result) {
  const contests = judgeContests(result);
  const { title, outcome, answer, conclusions, tables, setUp } = describeResult(result, contests);
  const library = readFileSync(join(dirname(requirePackage.resolve('chart.js')), 'chart.umd.js'), 'utf8').replace(
    /^\/\/# sourceMappingURL.*/m,
    '',
  );
  const scripts = [library, asset('draw.js')];
  const configs = [...Map.groupBy(result.configs, ({ target, file }) => `${target}: ${file}`)].flatMap(
    ([name, versions]) =>
      versions.map(({ point, text, sha256 }) => ({
        name: visible(point ? `${name} (${point})` : name),
        text: visibleLines(text ?? `The text was not saved. Its SHA-256 is ${sha256}.`),
      })),
  );
  const view = {
    title: visible(title),
    startedAt: visible(result.startedAt.replace('T', ' ').replace(/\.\d+Z$/, ' UTC')),
    outcome,
    answer: answer && {
      sentences: blockView(answer.sentences),
      scorecard: blockView(answer.scorecard),
      plot: ratioPlot(topicsOf(contests, result), result),
    },
    conclusions: conclusions.map(blockView),
    tables: tables.map(blockView),
    setUp: setUp.map(blockView),
    groups: chartSections(result).map((group) => ({
      ...group,
      title: visible(group.title),
      charts: group.charts.map((chart) => ({ title: chart.title, json: JSON.stringify(chart) })),
    })),
    configs,
    style: `:root{${seriesColors(result.plan.targets.length)}}${asset('page.css')}`,
    scripts,
    scriptHashes: scripts.map((script) => `'sha256-${hash('sha256', script, 'base64')}'`).join(' '),
  };
  return Mustache.render(asset('page.mustache'), view, {
    block: asset('block.mustache'),
    ratios: asset('ratios.mustache'),
  });
}
