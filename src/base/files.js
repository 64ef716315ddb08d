import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { codeOf, messageOf, UsageError } from './errors.js';
import { formatQuantity } from './quantity.js';
import { requirePackage } from './require.js';

/** @type {Record<string, string>} */
const CAUSES = {
  ENOENT: 'no such file or folder',
  EISDIR: 'it is a folder',
  ENOTDIR: 'part of the path is not a folder',
  EACCES: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

/** @param {unknown} error */
export const fileErrorCause = (error) => CAUSES[codeOf(error) ?? ''] ?? messageOf(error);

/**
 * Reads a user's file, which may be a pipe or `-` for standard input, and stops at the limit.
 * @param {string} path
 * @param {number} limitBytes
 */
export function readBytes(path, limitBytes) {
  /** @type {Buffer[]} */
  const chunks = [];
  let fd;
  try {
    fd = path === '-' ? 0 : openSync(path, 'r');
    const knownBytes = fstatSync(fd).size;
    for (let totalBytes = 0; Math.max(knownBytes, totalBytes) <= limitBytes;) {
      const chunk = Buffer.allocUnsafe(Math.max(knownBytes - totalBytes, 65_536));
      const readCount = readSync(fd, chunk);
      if (readCount === 0) return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, readCount));
      totalBytes += readCount;
    }
  } catch (error) {
    throw new UsageError(`cannot read ${path}: ${fileErrorCause(error)}`);
  } finally {
    if (fd) closeSync(fd);
  }
  throw new UsageError(`${path} is larger than the limit of ${formatQuantity(limitBytes, 'bytes')}`);
}

/**
 * Reads UTF-8, or UTF-16 with a byte order mark.
 * @param {string} path
 * @param {number} limitBytes
 */
export const readText = (path, limitBytes) => decodeText(readBytes(path, limitBytes), path);

/**
 * @param {Buffer} bytes
 * @param {string} path Where they are from.
 */
export function decodeText(bytes, path) {
  /** @type {typeof import('@exodus/bytes/encoding-lite.js')} */
  const { legacyHookDecode } = requirePackage('@exodus/bytes/encoding-lite.js');
  const text = legacyHookDecode(bytes);
  const damageAt = text.search(/[\0\ufffd]/);
  if (damageAt === -1) return text;
  throw new UsageError(
    `${path}:${text.slice(0, damageAt).split('\n').length}: this is not UTF-8 text; save it as UTF-8`,
  );
}
