/**
 * @typedef {object} Failure Why a connection or a message came to nothing.
 * @property {string} code One of the documented causes.
 * @property {string} detail
 * @property {string} [quote] The server's own words, which may hold secrets.
 */

/** Bad flags or files, found before any load starts. */
export class UsageError extends Error {
  name = 'UsageError';
}

/** This machine or the rig stands in the way of a measurement. */
export class MeasureError extends Error {
  name = 'MeasureError';
}

/** A proxy or backend would not start, by no fault of the machine's or ours. */
export class StartError extends MeasureError {
  name = 'StartError';
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const codeOf = (error) => /** @type {NodeJS.ErrnoException | undefined} */ (error)?.code;

/** @param {unknown} error Running out of files is told with its remedy. */
export const causeOf = (error) =>
  codeOf(error) === 'EMFILE' ? 'too many open files; raise the limit with ulimit -n' : messageOf(error);

/**
 * Runs `read` and reports whatever it throws as a mistake in `subject`.
 * @template T
 * @param {string} subject
 * @param {() => T} read
 */
export function blame(subject, read) {
  try {
    return read();
  } catch (error) {
    throw new UsageError(`${subject}: ${messageOf(error)}`);
  }
}
