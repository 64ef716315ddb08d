import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, measured, ROOT } from './wsbattle.js';

/** A scenario's entry for test/servers/faulty-proxy.js. */
export const faulty = (fault, number = 0) => ({
  name: fault,
  command: ['node', join(ROOT, 'test/servers/faulty-proxy.js'), '{{port}}', '{{backendPort}}', fault, number],
});

/** A scenario's entry for the built-in nginx, with an edit to its config. */
export function editedNginx(t, name, pattern, replacement) {
  const builtIn = readFileSync(join(ROOT, 'configs/nginx/nginx.conf'), 'utf8');
  const edited = builtIn.replace(pattern, replacement);
  if (edited === builtIn) throw new Error(`the built-in config has no ${pattern}`);
  return { name, use: 'nginx', template: join(folderWith(t, { 'nginx.conf': edited }), 'nginx.conf') };
}

export const scenarioFile = (t, scenario) => join(folderWith(t, { 's.yaml': JSON.stringify(scenario) }), 's.yaml');

/** `measured`, for a battle of this scenario. */
export const battleOf = (t, expectedCode, scenario, ...more) =>
  measured(expectedCode, ['battle', scenarioFile(t, scenario)], ...more);
