import * as v from 'valibot';
import { blame, UsageError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { FORMAT } from './format.js';
import { metricNamed } from './metrics.js';
import { migrate } from './migrate.js';
import { resultSchema } from './schema.js';

/** @import { Result } from './schema.js' */

const MAX_RESULT_BYTES = 500e6;
/** A result on one line of a log, behind any prefix and time stamp. */
const RESULT_IN_LOG = /\{"format":\d.*\}/g;

/**
 * @param {any} data
 * @returns {Result}
 */
export function checkResult(data) {
  if (data?.format > FORMAT) throw new Error(`it has format ${data.format}, from a newer wsbattle; upgrade to read it`);
  const parsed = v.safeParse(resultSchema, migrate(data), { abortEarly: true });
  if (!parsed.success) {
    const [issue] = parsed.issues;
    throw new Error(`this is not a wsbattle result (${v.getDotPath(issue) ?? 'top level'}: ${issue.message})`);
  }
  const result = parsed.output;
  const { points, published, claims, alsoShown } = result.plan;
  const others = [...published, ...claims.flatMap(({ checks }) => checks)].map(({ metric }) => metric);
  for (const name of [...points.flatMap(({ metrics }) => metrics), ...alsoShown, ...others]) metricNamed(name);
  return result;
}

/**
 * Reads a result file, or every result in a log of runs with --json.
 * @param {string} path `-` is standard input.
 */
export function readResults(path) {
  const text = readText(path, MAX_RESULT_BYTES);
  return blame(path, () => {
    const lines = text.match(RESULT_IN_LOG);
    if (!lines && path.endsWith('.ndjson'))
      throw new Error('it holds the seconds of a run; -o FILE.json saves a result');
    if (!lines && !text.trimStart().startsWith('{')) throw new Error('there is no wsbattle result in it');
    return (lines ?? [text]).map((json) => checkResult(JSON.parse(json)));
  });
}

/** @param {string} path */
export function readResult(path) {
  const results = readResults(path);
  if (results.length > 1)
    throw new UsageError(`${path} holds ${results.length} results; join shards with wsbattle merge`);
  return results[0];
}
