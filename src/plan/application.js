import { resolve } from 'node:path';
import { didYouMean } from '../base/nearest.js';
import { splitWords } from './proxy-spec.js';

/**
 * @typedef {object} Application The user's own backend.
 * @property {string[]} command
 * @property {string} folder Its working directory.
 */

const PLACEHOLDERS = ['port', 'address', 'index'];

/**
 * @param {Parameters<typeof splitWords>[0]} typed
 * @param {string} folder
 * @returns {Application}
 */
export function planApplication(typed, folder) {
  const command = splitWords(typed);
  if (command.length === 0) throw new Error("it needs a command, such as 'node app.js {{port}}'");
  for (const [, name] of command.join(' ').matchAll(/\{\{\s*(.*?)\s*\}\}/g))
    if (!PLACEHOLDERS.includes(name)) throw new Error(`there is no {{${name}}}${didYouMean(name, PLACEHOLDERS)}`);
  // `env` reads the assignments that a shell would.
  return { command: /^\w+=/.test(command[0]) ? ['env', ...command] : command, folder: resolve(folder) };
}
