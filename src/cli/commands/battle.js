import { EXIT } from '../../base/exit-codes.js';
import { openScenario } from '../../experiment/open-scenario.js';
import { battle as runBattle } from '../../index.js';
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

/**
 * @param {string | undefined} name
 * @param {Record<string, any>} options
 */
export default async function battle(name, options) {
  if (options.list) return list();
  return measure((observer) => runBattle({ ...keysOf(options), scenario: name }, observer), options);
}
