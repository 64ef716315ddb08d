import { readdirSync } from 'node:fs';
import { CONFIGS_FOLDER, PROTOCOLS_FOLDER, SCENARIOS_FOLDER } from '../base/package.js';

export const builtInProxies = () => readdirSync(CONFIGS_FOLDER).filter((name) => !name.includes('.'));

/**
 * @param {string} folder
 * @param {string} extension
 */
const namesIn = (folder, extension) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(extension))
    .map((name) => name.slice(0, -extension.length))
    .sort();

export const builtInScenarios = () => namesIn(SCENARIOS_FOLDER, '.yaml');

export const builtInProtocols = () => namesIn(PROTOCOLS_FOLDER, '.js');
