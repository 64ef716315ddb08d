/** Bounds the time that a regular expression can take. */
const MOST_MATCHED_CHARS = 65_536;

/**
 * JSON.parse takes deeper nesting than JSON.stringify does.
 * @param {unknown} value
 */
export function asText(value) {
  try {
    return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  } catch {
    return '(JSON that is nested too deeply)';
  }
}

/**
 * Whether a value has all that a pattern has. Lists go by position, and text also matches the number that it spells.
 * @param {any} pattern
 * @param {any} value
 * @returns {boolean}
 */
export function matches(pattern, value) {
  if (typeof pattern !== 'object' || pattern === null)
    return pattern === value || (typeof value === 'number' && pattern === String(value));
  if (pattern instanceof RegExp) return asText(value).slice(0, MOST_MATCHED_CHARS).search(pattern) !== -1;
  if (typeof value !== 'object' || value === null) return false;
  for (const key in pattern) if (!matches(pattern[key], value[key])) return false;
  return true;
}

/**
 * Whether a pattern is about an error, so that a reply which reports one may pass.
 * @param {any} pattern
 */
export function asksForError(pattern) {
  const subject = Array.isArray(pattern) ? pattern[0] : pattern;
  return subject?.error !== undefined || subject?.errors !== undefined || subject?.command === 'ERROR';
}

/**
 * @param {any} value
 * @param {string[]} path
 */
export const valueAt = (value, path) =>
  path.reduce((inner, key) => (inner !== null && Object.hasOwn(Object(inner), key) ? inner[key] : undefined), value);
