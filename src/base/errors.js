/** Bad flags or files, found before any load starts. */
export class UsageError extends Error {
  name = 'UsageError';
}

/** This machine or the rig stands in the way of a measurement. */
export class MeasureError extends Error {
  name = 'MeasureError';
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {unknown} error */
export const codeOf = (error) => /** @type {NodeJS.ErrnoException | undefined} */ (error)?.code;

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
