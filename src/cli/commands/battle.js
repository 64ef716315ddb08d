import { UsageError } from '../../base/errors.js';
import { EXIT } from '../../base/exit-codes.js';
import { openScenario } from '../../experiment/open-scenario.js';
import { battle as runBattle } from '../../index.js';
import { planBattle, splitKeys } from '../../plan/battle-plan.js';
import { builtInProxies, builtInScenarios } from '../../plan/built-ins.js';
import { keysOf } from '../keys.js';
import { measure } from '../measure.js';
import { printDocument } from '../outputs.js';

async function list() {
  const lines = builtInScenarios().map((name) => ({
    label: name,
    text: openScenario(name).description.trim(),
  }));
  const proxies = { title: 'Built-in proxies', lines: [{ text: builtInProxies().join(', ') }] };
  const outcome = { text: 'Run one with: wsbattle battle SCENARIO --proxies A,B' };
  await printDocument({ title: 'Built-in scenarios', setUp: [{ lines }], tables: [proxies], conclusions: [], outcome });
  return EXIT.held;
}

/** @param {import('../../plan/choices.js').Keys} keys */
async function showChanges(keys) {
  const { source, overrides } = splitKeys(keys);
  const { targets } = planBattle(openScenario(source), overrides);
  const tables = targets.flatMap(({ name, changes }) => {
    const lines = changes?.map(({ at, directive, change }) => ({ text: `${at} ${directive}: ${change}` }));
    return lines ? [{ title: name, lines }] : [];
  });
  if (tables.length === 0) throw new UsageError('--show-changes needs --config');
  const outcome = { text: "Nothing was run. With --save-configs, a result has each copy's text." };
  await printDocument({ title: 'Changes in the copies', setUp: [], tables, conclusions: [], outcome });
  return EXIT.held;
}

/**
 * @param {string | undefined} name
 * @param {Record<string, any>} options
 */
export default async function battle(name, options) {
  if (options.list) return list();
  if (options.showChanges) return showChanges({ ...keysOf(options), scenario: name });
  return measure((observer) => runBattle({ ...keysOf(options), scenario: name }, observer), options);
}
