import { findProgram, versionPrintedBy } from '../host/programs.js';

/** @type {Map<string, Promise<string>>} Every trial starts the program afresh, and one look will do for all. */
const versions = new Map();

/**
 * @param {string} version
 * @param {string} other
 */
const isBefore = (version, other) => /^\d/.test(version) && version.localeCompare(other, 'en', { numeric: true }) < 0;

/**
 * The vars that a manifest gives to builds as old as the one on this machine.
 * @param {import('../plan/proxy-spec.js').Program} program
 * @returns {Promise<import('./view.js').Setup['vars']>}
 */
export async function varsForVersion({ command, versionArgs, varsBefore }) {
  const path = varsBefore && findProgram(command[0]);
  if (!path || versionArgs.length === 0) return {};
  const version = (await versions.getOrInsertComputed(path, () => versionPrintedBy([path, ...versionArgs]))) ?? '';
  const applying = Object.entries(varsBefore).filter(([limit]) => isBefore(version, limit));
  return Object.assign({}, ...applying.map(([, vars]) => vars));
}
