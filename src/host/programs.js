import { execFile } from 'node:child_process';
import { delimiter } from 'node:path';
import which from 'which';

/** An ordinary user's PATH often leaves these out, though anyone may run what is in them. */
const SBIN_FOLDERS = ['/usr/local/sbin', '/usr/sbin', '/sbin', '/opt/homebrew/bin', '/opt/homebrew/sbin'];

/** @param {string} name A name or a path. `node` is the one that runs wsbattle. */
export function findProgram(name) {
  if (name === 'node') return process.execPath;
  return which.sync(name, { nothrow: true, path: [process.env.PATH, ...SBIN_FOLDERS].join(delimiter) });
}

/**
 * The first version number that a command prints.
 * @param {string[]} command
 * @returns {Promise<string>}
 */
export const versionPrintedBy = ([program, ...args]) =>
  new Promise((resolve) => {
    execFile(program, args, { timeout: 10_000 }, (_, stdout, stderr) => {
      resolve(/\d+\.\d+(\.\d+)?/.exec(stdout + stderr)?.[0] ?? 'unknown');
    });
  });

/** @param {{ apt?: string, brew?: string, other?: string }} packages */
export function installHint({ apt, brew, other }) {
  const lines = [apt && `sudo apt install ${apt}`, brew && `brew install ${brew}`, other].filter(Boolean);
  return lines.length > 0 ? `install it with: ${lines.join(', or ')}` : 'check its name or path';
}
