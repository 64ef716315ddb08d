// Turns steps into functions like those that a user's module exports.
import { randomUUID } from 'node:crypto';
import { blame } from '../../base/errors.js';
import { STEP_KINDS } from '../../plan/step-kinds.js';
import * as template from '../../plan/template.js';
import { asText, valueAt } from './patterns.js';

/** @import { Step } from '../../plan/script.js' */
/** @import { ProtocolModule } from '../../protocols/protocol.js' */
/** @import { Pass } from './pass.js' */
/** @typedef {(name: string) => unknown} Lookup */
/** @typedef {(user: Pass) => Promise<unknown>} Program */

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
  const parts = Object.entries(value).map(([key, inner]) => ({ keyOf: compileValue(key), of: compileValue(inner) }));
  if (Array.isArray(value))
    return (lookup) => {
      // Unlike the result of map, this is a list that JSON.stringify has a quick way for.
      const filled = [];
      for (const { of } of parts) filled.push(of(lookup));
      return filled;
    };
  return (lookup) => {
    /** @type {Record<string, unknown>} */
    const filled = {};
    for (const { keyOf, of } of parts) filled[keyOf(lookup)] = of(lookup);
    return filled;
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
 */
function compileStep({ key, name, place, argument, expect, capture = {}, joins, publishes }, protocol) {
  const kind = STEP_KINDS[key];
  let argumentOf = kind.argument === 'pattern' ? compilePattern(argument) : () => argument;
  if (kind.argument === 'payload') {
    argumentOf = compilePayload(argument, Boolean(protocol.takesText));
    // A payload that is one placeholder has no shape until it is filled.
    if (!/^\{\{[^{}]*\}\}$/.test(asText(argument))) blame(place, () => protocol.check?.(argumentOf(() => '0')));
  }
  const captures = Object.entries(capture).map(([own, path]) => ({ own, path: String(path).split('.') }));
  return {
    name,
    run: kind.run,
    argumentOf,
    expectOf: compilePattern(expect),
    captures,
    needs: captures.length > 0 ? captures.map(({ path }) => path) : undefined,
    joinedOf: joins === undefined ? null : template.compileText(joins, asText),
    topicOf: template.compileText(publishes ?? '', asText),
  };
}

/**
 * @param {Step[]} steps
 * @param {ProtocolModule} protocol
 * @param {Record<string, string>} env
 * @returns {Program}
 */
export function compileSteps(steps, protocol, env) {
  const compiled = steps.map((step) => compileStep(step, protocol));
  return async (user) => {
    for (let i = 0; i < compiled.length; i++) {
      const { name, run, argumentOf, expectOf, captures, needs, joinedOf, topicOf } = compiled[i];
      /** @type {string | undefined} The same throughout a step, so that `expect` can look for it. */
      let uuid;
      /** @type {Lookup} */
      const lookup = (own) => {
        if (own === 'seq') return String(user.number);
        if (own === 'stamp') return user.stamp(topicOf(lookup));
        if (own !== 'uuid') return user.data[own] ?? env[own];
        uuid ??= randomUUID();
        return uuid;
      };
      const options = { name, expect: expectOf(lookup), needs };
      const reply = await run(user, argumentOf(lookup), options);
      if (needs) for (const { own, path } of captures) user.data[own] = valueAt(reply, path);
      if (joinedOf) user.join(joinedOf(lookup));
    }
  };
}
