import { checkThresholds, parseThreshold } from '../analysis/threshold-grammar.js';
import { readScenario } from '../plan/scenario.js';
import { metricNamed } from '../results/metrics.js';

/**
 * Reads a scenario, with its metrics and thresholds checked too: those are defined beyond the plan.
 * @param {string | object} source
 */
export const openScenario = (source) => readScenario(source, { metricNamed, checkThresholds, parseThreshold });
