import { isRankable } from '../../analysis/severity.js';
import { groupBy } from '../../base/numbers.js';
import { formatQuantity } from '../../base/quantity.js';
import { formatSettings } from '../../base/settings-text.js';
import { describeTls } from '../../base/tls.js';

/** @import { Result } from '../../results/schema.js' */

/** @param {unknown[]} texts */
const distinct = (texts) => [...new Set(texts.filter(Boolean))].join('; ');

/**
 * What was run, on what, and how to read the tables.
 * @param {Result} result
 * @returns {import('../blocks.js').Block}
 */
export function setUpBlock({ plan, trials, environment, versions }) {
  const isHttp = plan.points.some(({ workload }) => workload.workload === 'http');
  const loads = [...groupBy(plan.points, ({ sweep }) => sweep)].map(([sweep, [first, ...others]]) => {
    const shared = Object.entries(first.workload).filter(([name, value]) =>
      others.every(({ workload }) => workload[name] === value),
    );
    return ['Load', (sweep && `${sweep}: `) + formatSettings(Object.fromEntries(shared))];
  });
  const machines = [
    ...groupBy(
      environment,
      ({ cpus, cpuModel, memoryBytes, os, node }) =>
        `${cpus} × ${cpuModel}, ${formatQuantity(memoryBytes, 'bytes')}, ${os}, Node ${node}`,
    ),
  ];
  const entries = [
    ...loads,
    [
      'Shard',
      plan.shard && `${plan.shard.index} of ${plan.shard.count}; wsbattle merge joins them and applies the thresholds`,
    ],
    ...machines.map(([text, group]) => [
      'Machine',
      environment.length > 1
        ? `${group.length > 3 ? `${group.length} hosts` : group.map(({ role }) => role).join('; ')}: ${text}`
        : text,
    ]),
    [
      'CPUs',
      distinct(
        trials.map(
          ({ cpus }) =>
            cpus &&
            Object.entries(cpus)
              .map(([role, list]) => `${role} on ${list.join(',')}`)
              .join(', '),
        ),
      ),
    ],
    ['TLS', plan.command === 'battle' && distinct(trials.map(({ negotiated }) => describeTls(negotiated)))],
    [
      'Versions',
      Object.entries(versions)
        .map((pair) => pair.join(' '))
        .join(', '),
    ],
    ['Published', plan.published.length + plan.claims.length > 0 && plan.source],
    [
      'Method',
      isHttp &&
        'wrk is closed-loop: a connection waits for each response, so a slow target gets less load. To its latencies it adds those of the requests that a stall held back.',
    ],
    [
      'Repeats',
      plan.repeats > 1 &&
        `${plan.repeats}. Figures are means, ± is the 95% interval, and ≈ marks a difference within the noise.`,
    ],
    [
      '†',
      trials.length > 1 &&
        !trials.every(isRankable) &&
        'Has a trial that is not ranked: it could not be measured, or over 1% of it failed; see the findings.',
    ],
  ];
  return { lines: entries.flatMap(([label, text]) => (text ? [{ label: String(label), text: String(text) }] : [])) };
}
