import { fileURLToPath } from 'node:url';
import { requirePackage } from './require.js';

/** @type {string} */
export const VERSION = requirePackage('../../package.json').version;
export const CONFIGS_FOLDER = fileURLToPath(new URL('../../configs/', import.meta.url));
export const SCENARIOS_FOLDER = fileURLToPath(new URL('../../scenarios/', import.meta.url));
export const PROTOCOLS_FOLDER = fileURLToPath(new URL('../protocols/applications/', import.meta.url));
