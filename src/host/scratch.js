import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { MeasureError } from '../base/errors.js';
import { fileErrorCause } from '../base/files.js';
import { guard } from './guard.js';

/** A private temporary folder that cannot outlive this process. */
export function makeScratchFolder() {
  let path;
  try {
    path = mkdtempSync(join(resolve(tmpdir()), 'wsbattle-'));
  } catch (error) {
    throw new MeasureError(`cannot make a temporary folder in ${tmpdir()}: ${fileErrorCause(error)}`);
  }
  // The second try catches what a program wrote while it was being killed.
  const callOff = guard('rm -rf -- "$1"; sleep 1; rm -rf -- "$1"', path);
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
      callOff();
    },
  };
}
