import { readdirSync } from 'node:fs';
import { basename } from 'node:path';

/** @import { Result } from '../results/schema.js' */

/**
 * By file extension. Each is the default export of `formats/EXTENSION.js`, loaded when it is asked for.
 * @type {Record<string, (result: Result) => Promise<string>>}
 */
export const FORMATS = Object.fromEntries(
  readdirSync(new URL('./formats', import.meta.url))
    .filter((file) => file.endsWith('.js'))
    .map((file) => [basename(file, '.js'), async (result) => (await import(`./formats/${file}`)).default(result)]),
);
