import { checkThresholds, parseThreshold, unknownTargetIn } from '../../analysis/threshold-grammar.js';
import { blame } from '../../base/errors.js';
import { runBattle } from '../../battle/run-battle.js';
import { planBattle } from '../../plan/battle-plan.js';
import { builtInProxies, builtInScenarios } from '../../plan/built-ins.js';
import { BATTLE_FLAGS } from '../../plan/load-flags.js';
import { splitWords } from '../../plan/proxy-spec.js';
import { listOfNames, readScenario } from '../../plan/scenario.js';
import { settingsFromOptions } from '../../plan/settings.js';
import { metricNamed } from '../../results/metrics.js';
import { EXIT } from '../exit-codes.js';
import { commonChoices, measure } from '../measure.js';
import { checkOutputs, printDocument } from '../outputs.js';

const VOCABULARY = { metricNamed, checkThresholds };

async function list() {
  const lines = builtInScenarios().map((name) => ({
    label: name,
    text: readScenario(name, VOCABULARY).description.trim(),
  }));
  const proxies = { title: 'Built-in proxies', lines: [{ text: builtInProxies().join(', ') }] };
  const outcome = { text: 'Run one with: wsbattle battle SCENARIO --proxies A,B' };
  await printDocument({ title: 'Built-in scenarios', setUp: [{ lines }], tables: [proxies], conclusions: [], outcome });
  return EXIT.held;
}

/**
 * @param {string | undefined} name
 * @param {Record<string, any>} options
 */
export default async function battle(name, options) {
  if (options.list) return list();
  const scenario = readScenario(name ?? 'quick', VOCABULARY);
  const choices = commonChoices(options);
  const planned = planBattle(scenario, {
    ...choices,
    flags: settingsFromOptions(BATTLE_FLAGS, options),
    proxies: options.proxies && listOfNames(options.proxies),
    sweeps: options.sweep && listOfNames(options.sweep),
    hosts: options.on ?? [],
  });
  // A scenario's threshold on a proxy that --proxies leaves out goes with it.
  const names = { targets: planned.proxies.map((proxy) => proxy.name), control: planned.control };
  const kept = scenario.thresholds.filter(
    (text) => !parseThreshold(text).target || unknownTargetIn(text, names) !== parseThreshold(text).target,
  );
  const plan = { ...planned, thresholds: [...kept, ...choices.thresholds] };
  checkThresholds(plan.thresholds, { ...names, bare: plan.bare, findsCapacity: plan.findsCapacity });
  checkOutputs(options.output);
  const access = { ssh: blame('--ssh', () => splitWords(options.ssh)), remoteCommand: options.remoteCommand };
  return measure((observer) => runBattle(plan, access, observer), options);
}
