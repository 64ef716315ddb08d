import xml from 'xmlbuilder';
import { nameGroup, trialsByPoint } from '../../analysis/groups.js';
import { outcomeOf, unexcusedFailures } from '../../analysis/outcome.js';
import { severityOf } from '../../analysis/severity.js';
import { sumOf } from '../../base/numbers.js';
import { visible, visibleLines } from '../../base/visible.js';
import { metricsSetByRig } from '../wording.js';

/** @typedef {{ name: string, classname: string, seconds?: number, failure?: string, error?: string, output?: string }} Case */

/** @param {import('../../results/schema.js').Trial} trial */
const stepLines = ({ steps }) =>
  Object.entries(steps).map(
    ([name, { count, failed, latency }]) =>
      `step ${name}: ${count} times, ${failed} failed${latency ? `, p50 ${latency.p50Ms} ms, p99 ${latency.p99Ms} ms` : ''}`,
  );

/**
 * A test case for each target at each point, and one for each threshold on it.
 * @param {import('../../results/schema.js').Result} result
 */
export default function renderJunit(result) {
  const points = trialsByPoint(result);
  const { gates, summary } = outcomeOf(result, points);
  const gatesByGroup = Map.groupBy(gates, ({ group }) => group);
  /** @type {Case[]} */
  const cases = [
    ...points
      .flatMap(({ groups }) => groups)
      .map((group) => {
        const findings = group.trials.flatMap((trial) => trial.findings);
        const errors = group.trials.flatMap((trial) =>
          Object.entries(trial.errors).map(([code, count]) => `${code} × ${count}: ${trial.errorDetails[code] ?? ''}`),
        );
        const rigSet = [...new Set(group.trials.flatMap(metricsSetByRig))].join(', ');
        return {
          name: 'is measured without failures',
          classname: nameGroup(group),
          seconds: sumOf(group.trials, ({ elapsedMs }) => elapsedMs) / 1000,
          failure: unexcusedFailures([group], gatesByGroup.get(group) ?? []).join(', '),
          error: findings.find((finding) => severityOf(finding) === 'void')?.message,
          output: [
            ...errors,
            ...group.trials.flatMap(stepLines),
            ...findings.map(({ code, message }) => `${code}: ${message}`),
            ...(rigSet ? [`Set by the rig, not by the target: ${rigSet}`] : []),
          ].join('\n'),
        };
      }),
    ...gates.map(({ text, subject, state, evidence }) => ({
      name: text,
      classname: subject,
      failure: state === 'broken' ? evidence : '',
      error: state === 'undecided' ? `undecided: ${evidence}` : '',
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
    // GitLab shows only the body, and other readers only the message.
    if (problem) element.ele(error ? 'error' : 'failure', { message: visible(problem) }).txt(visibleLines(problem));
    if (output) element.ele('system-out').txt(visibleLines(output));
  }
  return `${suite.end({ pretty: true })}\n`;
}
