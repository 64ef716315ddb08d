import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { MeasureError, UsageError } from '../base/errors.js';
import { decodeText, readText } from '../base/files.js';

/**
 * @typedef {object} Tree Files by absolute path: as they are, or as they were at a commit.
 * @property {string} suffix What follows a file's name in messages.
 * @property {(path: string) => 'file' | 'folder' | 'link' | undefined} typeOf
 * @property {(path: string) => string[]} list
 * @property {(path: string) => string} target Of a link.
 * @property {(path: string) => string} read
 */

const MAX_FILE_BYTES = 1e6;
const MAX_LISTING_BYTES = 200e6;

/** @type {Tree} */
export const DISK = {
  suffix: '',
  typeOf(path) {
    try {
      const stats = lstatSync(path);
      if (stats.isSymbolicLink()) return 'link';
      if (stats.isDirectory()) return 'folder';
      return stats.isFile() ? 'file' : undefined;
    } catch {
      return undefined;
    }
  },
  list: (path) => readdirSync(path),
  target: (path) => readlinkSync(path),
  read: (path) => readText(path, MAX_FILE_BYTES),
};

/**
 * @param {string} folder
 * @param {string[]} args
 * @param {string} [failure] Said in place of git's own words.
 */
function git(folder, args, failure) {
  const { error, signal, status, stdout, stderr } = spawnSync('git', args, {
    cwd: folder,
    maxBuffer: MAX_LISTING_BYTES,
  });
  if (error) throw new UsageError(`cannot run git: ${error.message}`);
  if (signal) throw new MeasureError(`git was stopped by ${signal}`);
  if (status !== 0) throw new UsageError(failure ?? `git: ${String(stderr).split('\n')[0]}`);
  return stdout;
}

/**
 * Reads from git's objects, so nothing is checked out and no hook or filter runs.
 * @param {string} folder Any in the repository.
 * @param {string} ref
 * @returns {Tree}
 */
export function treeAtCommit(folder, ref) {
  const top = String(git(folder, ['rev-parse', '--show-toplevel'])).replace(/\n$/, '');
  const unknown = `git knows no commit "${ref}"; a shallow clone must fetch it first`;
  const commit = git(top, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`], unknown);
  const listing = git(top, ['ls-tree', '-r', '-t', '-l', '-z', String(commit).trim()]);
  /** @type {Map<string, { type: 'file' | 'folder' | 'link', id: string, bytes: number }>} */
  const entries = new Map();
  for (const row of String(listing).split('\0').filter(Boolean)) {
    const tabAt = row.indexOf('\t');
    const [mode, kind, id, size] = row.slice(0, tabAt).split(/ +/);
    // A submodule's files are in another repository. As a folder, it would pass for an empty one.
    const type = kind === 'tree' ? 'folder' : mode === '120000' ? 'link' : 'file';
    if (kind !== 'commit') entries.set(join(top, row.slice(tabAt + 1)), { type, id, bytes: Number(size) });
  }
  /** @param {string} path */
  const read = (path) => {
    const { id = '', bytes = 0 } = entries.get(path) ?? {};
    if (bytes > MAX_FILE_BYTES) throw new UsageError(`${path}@${ref} is larger than the limit of 1 MB`);
    return decodeText(git(top, ['cat-file', 'blob', id]), `${path}@${ref}`);
  };
  return {
    suffix: `@${ref}`,
    typeOf: (path) => entries.get(path)?.type ?? (join(top, '/').startsWith(join(path, '/')) ? 'folder' : undefined),
    list: (path) => [...entries.keys()].filter((entry) => dirname(entry) === path).map((entry) => basename(entry)),
    target: read,
    read,
  };
}
