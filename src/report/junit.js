import xml from 'xmlbuilder';
import { fieldsOf, nameCell } from '../analysis/cells.js';
import { outcomeOf, unexcusedFailures } from '../analysis/outcome.js';
import { severityOf } from '../analysis/severity.js';
import { groupBy, sumOf } from '../base/numbers.js';
import { visible, visibleLines } from '../base/visible.js';

/** @typedef {{ name: string, classname: string, seconds?: number, failure?: string, error?: string, output?: string }} Case */

/**
 * A test case for each target at each point, and one for each threshold on it.
 * @param {import('../results/schema.js').Result} result
 */
export function renderJunit(result) {
  const fields = fieldsOf(result);
  const { gates, summary } = outcomeOf(result, fields);
  const gatesByCell = groupBy(gates, ({ cell }) => cell);
  /** @type {Case[]} */
  const cases = [
    ...fields
      .flatMap(({ cells }) => cells)
      .map((cell) => {
        const findings = cell.trials.flatMap((trial) => trial.findings);
        const errors = cell.trials.flatMap((trial) =>
          Object.entries(trial.errors).map(([code, count]) => `${code} × ${count}: ${trial.errorDetails[code] ?? ''}`),
        );
        return {
          name: 'is measured without failures',
          classname: nameCell(cell),
          seconds: sumOf(cell.trials, ({ elapsedMs }) => elapsedMs) / 1000,
          failure: unexcusedFailures([cell], gatesByCell.get(cell) ?? []).join(', '),
          error: findings.find((finding) => severityOf(finding) === 'void')?.message,
          output: [...errors, ...findings.map(({ code, message }) => `${code}: ${message}`)].join('\n'),
        };
      }),
    ...gates.map(({ text, subject, held, evidence }) => ({
      name: text,
      classname: subject,
      failure: held ? '' : evidence,
    })),
    ...(result.complete ? [] : [{ name: 'runs to its end', classname: 'wsbattle', error: summary }]),
  ];
  const totals = {
    name: visible(result.plan.title),
    tests: cases.length,
    failures: cases.filter(({ failure, error }) => failure && !error).length,
    errors: cases.filter(({ error }) => error).length,
  };
  const suite = xml
    .create('testsuites', { version: '1.0', encoding: 'UTF-8' })
    .att(totals)
    .ele('testsuite', { ...totals, timestamp: result.startedAt.slice(0, 19) });
  for (const { name, classname, seconds = 0, failure, error, output } of cases) {
    const element = suite.ele('testcase', {
      name: visible(name),
      classname: visible(classname),
      time: seconds.toFixed(3),
    });
    const problem = error || failure;
    if (problem) element.ele(error ? 'error' : 'failure', { message: visible(problem) });
    if (output) element.ele('system-out').txt(visibleLines(output));
  }
  return `${suite.end({ pretty: true })}\n`;
}
