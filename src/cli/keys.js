import { OUTPUT_KINDS } from '../watch/outputs.js';

/** Options that are about the command's own output, and no part of what is run. */
const OWN_OPTIONS = [
  'output',
  'json',
  'deferVerdict',
  'showChanges',
  'trace',
  'showSecrets',
  ...Object.keys(OUTPUT_KINDS),
];

/**
 * Commander's options as the library's keys, which are the long flag names.
 * @param {Record<string, any>} options
 * @returns {import('../plan/choices.js').Keys}
 */
export const keysOf = (options) =>
  Object.fromEntries(
    Object.entries(options)
      .filter(([name]) => !OWN_OPTIONS.includes(name))
      .map(([name, value]) => [name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`), value]),
  );

/**
 * Arguments as the library's keys: URLs, perhaps after a test file.
 * @param {string[]} words
 */
export const targetKeysOf = ([first, ...others]) =>
  /\.(ya?ml|json)$/i.test(first) && !first.includes('://')
    ? { scenario: first, url: others }
    : { url: [first, ...others] };
