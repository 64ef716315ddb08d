import * as v from 'valibot';
import { messageOf, UsageError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { redact } from '../base/redact.js';

/** @typedef {(string | number)[]} KeyPath */

/**
 * Of a union's complaints, the one about the branch that the user was writing.
 * @param {v.BaseIssue<unknown>} issue
 * @returns {{ issue: v.BaseIssue<unknown>, keys: KeyPath }}
 */
function innermost(issue) {
  const keys = /** @type {KeyPath} */ (issue.path?.map(({ key }) => key) ?? []);
  const deeper = issue.issues?.find((branch) => branch.path || branch.kind === 'validation');
  if (!deeper) return { issue, keys };
  const inner = innermost(deeper);
  return { issue: inner.issue, keys: [...keys, ...inner.keys] };
}

/**
 * The keys that a schema allows at a place.
 * @param {any} schema
 * @param {KeyPath} keys
 * @returns {string[]}
 */
function keysAllowed(schema, keys) {
  if (!schema) return [];
  if (schema.wrapped || schema.options)
    return (schema.options ?? [schema.wrapped]).flatMap((/** @type {unknown} */ inner) => keysAllowed(inner, keys));
  if (keys.length === 0) return Object.keys(schema.entries ?? {});
  return keysAllowed(schema.entries?.[keys[0]] ?? schema.item ?? schema.value, keys.slice(1));
}

/** @param {v.GenericSchema} schema @param {v.BaseIssue<unknown>} issue @param {KeyPath} keys */
function describeIssue(schema, issue, keys) {
  const key = keys.findLast((name) => typeof name === 'string') ?? 'the file';
  if (issue.expected === 'never')
    return `unknown key "${key}"${didYouMean(key, keysAllowed(schema, keys.slice(0, -1)))}`;
  if (issue.input === undefined) return `"${key}" is missing`;
  if (issue.input === null) return `${key} has no value`;
  if (issue.kind === 'validation') return `${key}: ${issue.message}`;
  const inWords = (/** @type {string | null} */ types) =>
    types
      ?.replace(/[()]/g, '')
      .replaceAll(' | ', ' or ')
      .replace('Array', 'a list')
      .replace('Object', 'keys with values');
  return `${key}: expected ${inWords(issue.expected)}, but found ${redact(inWords(issue.received) ?? '')}${issue.received === 'Object' ? '; text with a colon or braces goes in quotes' : ''}`;
}

/**
 * Data of a known shape, from a file or a caller, which can say where any mistake in it stands.
 * @template {v.GenericSchema} Schema
 */
export class Input {
  #placeOf;

  /**
   * @param {unknown} data
   * @param {Schema} schema
   * @param {string} folder What its relative paths start from.
   * @param {(keys: KeyPath) => string} placeOf
   */
  constructor(data, schema, folder, placeOf) {
    this.folder = folder;
    this.#placeOf = placeOf;
    const parsed = v.safeParse(schema, data);
    if (!parsed.success) {
      const issues = parsed.issues.map(innermost);
      // A misspelt key is also a missing one, and the spelling is the better clue.
      const { issue, keys } = issues.find((candidate) => candidate.issue.expected === 'never') ?? issues[0];
      throw this.mistake(keys, describeIssue(schema, issue, keys));
    }
    /** @type {v.InferOutput<Schema>} */
    this.data = parsed.output;
  }

  /** @param {KeyPath} keys */
  placeOf(keys) {
    return this.#placeOf(keys);
  }

  /**
   * @param {KeyPath} keys
   * @param {string} message
   */
  mistake(keys, message) {
    return new UsageError(`${this.#placeOf(keys)}: ${message}`);
  }

  /**
   * Runs `read`, and reports whatever it throws at the place of `keys`.
   * @template T
   * @param {KeyPath} keys
   * @param {() => T} read
   */
  at(keys, read) {
    try {
      return read();
    } catch (error) {
      const key = keys.findLast((name) => typeof name === 'string');
      throw this.mistake(keys, `${key ? `${key}: ` : ''}${messageOf(error)}`);
    }
  }
}
