// A line of JSON for each second, to a file or a named pipe.
import { accessSync, constants, createWriteStream, openSync, statSync } from 'node:fs';
import { Socket } from 'node:net';
import { dirname } from 'node:path';
import { nowMs, sleepUntil } from '../../base/clock.js';
import { MeasureError, UsageError } from '../../base/errors.js';
import { fileErrorCause } from '../../base/files.js';
import { counted } from '../../base/quantity.js';

const MOST_WAITING_BYTES = 8 * 2 ** 20;
/** How long a pipe's reader has for the last lines. */
const READER_PATIENCE_MS = 1000;

/**
 * @param {string} path
 * @returns {boolean} Whether it is a named pipe.
 */
function checkPath(path) {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing && !existing.isFile() && !existing.isFIFO()) throw new Error('it is no regular file or named pipe');
    accessSync(existing ? path : dirname(path), constants.W_OK | (existing?.isFIFO() ? constants.R_OK : 0));
    return existing?.isFIFO() ?? false;
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${fileErrorCause(error)}`);
  }
}

/**
 * Opened for reading too, so that neither this nor a write has to wait for a reader.
 * @param {string} path
 */
const openPipe = (path) => new Socket({ fd: openSync(path, constants.O_RDWR | constants.O_NONBLOCK), readable: false });

/** @type {import('../outputs.js').OutputKind['open']} */
export async function open(path, note) {
  const isPipe = checkPath(path);
  /** @type {import('node:stream').Writable | undefined} */
  let stream;
  /** @type {unknown} */
  let failure;
  let unwrittenCount = 0;
  let lastWrite = Promise.resolve();
  return {
    // Only now, so that a mistyped flag does not empty the last run's file.
    start() {
      stream = isPipe ? openPipe(path) : createWriteStream(path);
      stream.on('error', (error) => {
        failure ??= error;
      });
    },
    add(second) {
      const open = stream;
      unwrittenCount++;
      if (!open || failure || open.writableLength > MOST_WAITING_BYTES) return;
      lastWrite = new Promise((resolve) => {
        open.write(`${JSON.stringify(second)}\n`, (error) => {
          if (error) failure ??= error;
          else unwrittenCount--;
          resolve();
        });
      });
    },
    async stop() {
      await (isPipe ? sleepUntil(nowMs() + READER_PATIENCE_MS, lastWrite) : lastWrite);
      if (failure) throw new MeasureError(`cannot write ${path}: ${fileErrorCause(failure)}`);
      if (unwrittenCount > 0) note(`${path} was read too slowly, and may lack ${counted(unwrittenCount, 'line')}.`);
      stream?.destroy();
    },
  };
}
