import { readdirSync } from 'node:fs';
import { CONFIGS_FOLDER, SCENARIOS_FOLDER } from '../base/package.js';

export const builtInProxies = () => readdirSync(CONFIGS_FOLDER).filter((name) => !name.includes('.'));

export const builtInScenarios = () =>
  readdirSync(SCENARIOS_FOLDER)
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => name.slice(0, -'.yaml'.length))
    .sort();
