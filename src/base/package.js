import { fileURLToPath } from 'node:url';
import { requirePackage } from './require.js';

/** @type {{ version: string, engines: { node: string } }} */
const { version, engines } = requirePackage('../../package.json');

export const VERSION = version;
export const OLDEST_NODE = Number(engines.node.slice('>='.length));
export const CONFIGS_FOLDER = fileURLToPath(new URL('../../configs/', import.meta.url));
export const SCENARIOS_FOLDER = fileURLToPath(new URL('../../scenarios/', import.meta.url));
export const PROTOCOLS_FOLDER = fileURLToPath(new URL('../protocols/applications/', import.meta.url));
