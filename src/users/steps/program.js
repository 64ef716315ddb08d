// Prepares the steps of a test file, so that a pass has only their placeholders to fill.
import { blame } from '../../base/errors.js';
import { WrittenJson, writeJson } from '../../base/exact-json.js';
import { STEP_KINDS } from '../../plan/step-kinds.js';
import * as template from '../../plan/template.js';
import { asText } from './patterns.js';

/** @import { Step } from '../../plan/script.js' */
/** @import { ProtocolModule } from '../../protocols/protocol.js' */
/** @typedef {(name: string) => unknown} Lookup */
/** @typedef {ReturnType<typeof compileStep>} CompiledStep */

/** @param {unknown} value */
const asJson = (value) =>
  typeof value === 'string' ? `"${template.insideJsonString(value)}"` : writeJson(value ?? null);

/**
 * @param {Lookup} lookup
 * @returns {template.Values}
 */
const inText = (lookup) => (name) => asText(lookup(name));

/**
 * @param {any} value JSON with placeholders in its texts. One that is a whole text keeps its value's type.
 * @returns {(lookup: Lookup) => any}
 */
export function compileValue(value) {
  const [first] = template.placeholdersWithin(value);
  if (first === undefined) return () => value;
  if (value === `{{${first}}}`) return (lookup) => lookup(first);
  if (typeof value === 'string') return template.compileText(value, asText);
  const parts = Object.entries(value).map(([key, inner]) => ({
    key,
    keyOf: compileValue(key),
    of: compileValue(inner),
  }));
  if (parts.some(({ key }) => template.isTemplate(key)))
    return (lookup) => Object.fromEntries(parts.map(({ keyOf, of }) => [keyOf(lookup), of(lookup)]));
  const changing = parts.filter(({ key }) => template.placeholdersWithin(value[key]).length > 0);
  if (Array.isArray(value)) {
    const places = changing.map(({ key, of }) => ({ index: Number(key), of }));
    return (lookup) => {
      const filled = value.slice();
      for (const { index, of } of places) filled[index] = of(lookup);
      return filled;
    };
  }
  return (lookup) => {
    const filled = { ...value };
    for (const { key, of } of changing) filled[key] = of(lookup);
    return filled;
  };
}

/** @type {(value: unknown) => string[]} */
const keysWithin = (value) =>
  value instanceof Object ? Object.entries(value).flatMap(([key, inner]) => [key, ...keysWithin(inner)]) : [];

/**
 * As `compileValue`, but all that does not change is written as JSON once.
 * @param {object} value
 * @returns {(lookup: Lookup) => unknown}
 */
export function compileJson(value) {
  const json = writeJson(value);
  const hasEscapedPlaceholder = template.placeholdersIn(json).length !== template.placeholdersWithin(value).length;
  // A key that is filled may turn out the same as another.
  if (hasEscapedPlaceholder || keysWithin(value).some(template.isTemplate)) return compileValue(value);
  const parts = json
    .split(template.WHOLE_JSON_VALUE)
    .map((piece, i) =>
      i % 2 === 1
        ? (/** @type {Lookup} */ lookup) => asJson(lookup(piece))
        : template.compileText(piece, (inner) => template.insideJsonString(asText(inner))),
    );
  return (lookup) => {
    let text = '';
    for (const part of parts) text += part(lookup);
    return new WrittenJson(text);
  };
}

/**
 * @param {unknown} payload
 * @param {boolean} keepsText
 * @returns {(lookup: Lookup) => any}
 */
export function compilePayload(payload, keepsText) {
  if (typeof payload !== 'string') return compileValue(payload);
  const parsed = template.parseIfJson(payload);
  if (!keepsText && typeof parsed === 'object') return compileValue(parsed);
  if (!template.holdsJson(payload) || /^\{\{[^{}]*\}\}$/.test(payload)) return compileValue(payload);
  return (lookup) => (keepsText ? String : template.parseIfJson)(template.fillJson(payload, inText(lookup)));
}

/**
 * @param {unknown} pattern
 * @returns {(lookup: Lookup) => unknown}
 */
function compilePattern(pattern) {
  if (typeof pattern !== 'string') return compileValue(pattern);
  if (template.isTemplate(pattern)) return (lookup) => new RegExp(template.fillPattern(pattern, inText(lookup)));
  const shared = new RegExp(pattern);
  return () => shared;
}

/**
 * @param {Step} step
 * @param {ProtocolModule} protocol
 * @param {Record<string, string>} env
 */
export function compileStep({ key, name, place, argument, expect, capture = {}, joins, publishes }, protocol, env) {
  const kind = STEP_KINDS[key];
  let argumentOf = kind.argument === 'pattern' ? compilePattern(argument) : () => argument;
  if (kind.argument === 'payload') {
    argumentOf = compilePayload(argument, Boolean(protocol.takesText));
    // A payload that is one placeholder has no shape until it is filled.
    if (!/^\{\{[^{}]*\}\}$/.test(asText(argument))) blame(place, () => protocol.check?.(argumentOf(() => '0')));
    if (protocol.takesWrittenJson && Array.isArray(argument)) argumentOf = compileJson(argument);
  }
  const captures = Object.entries(capture).map(([own, path]) => ({ name: own, path: String(path).split('.') }));
  const needs = captures.length > 0 ? captures.map(({ path }) => path) : undefined;
  const expectOf = compilePattern(expect);
  const readsReply = expect !== undefined || needs !== undefined;
  return {
    run: kind.run,
    argumentOf,
    optionsOf: (/** @type {Lookup} */ lookup) => ({ name, expect: expectOf(lookup), needs, readsReply }),
    captures,
    joinedOf: joins === undefined ? null : template.compileText(joins, asText),
    topicOf: template.compileText(publishes ?? '', asText),
    env,
  };
}
