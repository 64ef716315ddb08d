import { writeJson } from '../../base/exact-json.js';
import { isFoundIn } from './search.js';

/**
 * JSON.parse takes deeper nesting than JSON.stringify does.
 * @param {unknown} value
 */
export function asText(value) {
  try {
    return typeof value === 'string' ? value : (writeJson(value) ?? '');
  } catch {
    return '(JSON that is nested too deeply)';
  }
}

/**
 * Whether a value has all that a pattern has. Lists go by position, an empty one matches only its like, and text also
 * matches the number that it spells.
 * @param {any} pattern
 * @param {any} value
 * @returns {boolean}
 */
export function matches(pattern, value) {
  if (typeof pattern !== 'object' || pattern === null)
    return pattern === value || ((typeof value === 'number' || typeof value === 'bigint') && pattern === String(value));
  if (pattern instanceof RegExp) return isFoundIn(pattern, asText(value));
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(pattern) && (!Array.isArray(value) || (pattern.length === 0 && value.length > 0))) return false;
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
