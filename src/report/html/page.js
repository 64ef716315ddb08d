import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Mustache from 'mustache';
import { groupBy } from '../../base/numbers.js';
import { requirePackage } from '../../base/require.js';
import { visible, visibleLines } from '../../base/visible.js';
import { describeResult } from '../document.js';
import { chartGroups } from './charts.js';

/** @param {string} name */
const asset = (name) => readFileSync(new URL(`./browser/${name}`, import.meta.url), 'utf8');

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
  const { head, rows, keyColumns, hasProse } = block;
  /** @param {string[]} row */
  const cellsOf = (row) =>
    row.map((text, column) => ({
      text: visible(text),
      kind: column < keyColumns ? 'key' : hasProse && column === head.length - 1 ? 'prose' : 'figure',
    }));
  return { title, list: false, table: { head: cellsOf(head), rows: rows.map((row) => ({ cells: cellsOf(row) })) } };
}

/**
 * One page that needs nothing else, and whose content policy lets it fetch nothing.
 * @param {import('../../results/schema.js').Result} result
 */
export function renderHtml(result) {
  const { title, outcome, conclusions, tables, setUp } = describeResult(result);
  const library = readFileSync(join(dirname(requirePackage.resolve('chart.js')), 'chart.umd.js'), 'utf8').replace(
    /^\/\/# sourceMappingURL.*/m,
    '',
  );
  const scripts = [library, asset('draw.js')];
  const configs = [...groupBy(result.configs, ({ target, file }) => `${target}: ${file}`)].flatMap(([name, versions]) =>
    versions.map(({ point, text }) => ({
      name: visible(point ? `${name} (${point})` : name),
      text: visibleLines(text ?? ''),
    })),
  );
  const view = {
    title: visible(title),
    startedAt: visible(result.startedAt.replace('T', ' ').replace(/\.\d+Z$/, ' UTC')),
    outcome,
    conclusions: conclusions.map(blockView),
    tables: tables.map(blockView),
    setUp: setUp.map(blockView),
    groups: chartGroups(result).map((group) => ({
      ...group,
      title: visible(group.title),
      charts: group.charts.map((chart) => ({ title: chart.title, json: JSON.stringify(chart) })),
    })),
    configs,
    style: asset('page.css'),
    scripts,
    scriptHashes: scripts.map((script) => `'sha256-${hash('sha256', script, 'base64')}'`).join(' '),
  };
  return Mustache.render(asset('page.mustache'), view, { block: asset('block.mustache') });
}
