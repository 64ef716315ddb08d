import { dirname } from 'node:path';
import * as v from 'valibot';
import { isMap, isNode, isScalar, LineCounter, parseAllDocuments, visit } from 'yaml';
import { messageOf, UsageError } from '../base/errors.js';
import { readText } from '../base/files.js';
import { didYouMean } from '../base/nearest.js';

/** @typedef {(string | number)[]} KeyPath */

const MAX_YAML_BYTES = 1e6;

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
  return `${key}: expected ${inWords(issue.expected)}, but found ${inWords(issue.received)}${issue.received === 'Object' ? '; text with a colon or braces goes in quotes' : ''}`;
}

/**
 * A YAML file of a known shape, which can name the line of any mistake in it.
 * @template {v.GenericSchema} Schema
 */
export class YamlFile {
  #lines = new LineCounter();
  #document;

  /** @param {string} path @param {Schema} schema */
  constructor(path, schema) {
    this.path = path;
    this.folder = dirname(path);
    const text = readText(path, MAX_YAML_BYTES)
      .replace(/\r\n?/g, '\n')
      .replace(/^[ \u00a0]*(?:- )?[\w-]*:?[ \u00a0]*/gm, (lead) => lead.replaceAll('\u00a0', ' '));
    const documents = parseAllDocuments(text, { lineCounter: this.#lines, merge: true, prettyErrors: false });
    const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
    if (!document) throw new UsageError(`${path} is empty`);
    if (second) throw this.#mistakeAt(second.range[0], 'a second YAML document begins here; a file holds one');
    this.#document = document;
    // YAML would turn a name such as 1.30, or a long id, into another number.
    visit(document, {
      Scalar(_, node) {
        if (typeof node.value === 'number' && String(node.value) !== node.source) node.value = node.source;
      },
    });
    const [error] = document.errors;
    if (error) throw this.#mistakeAt(error.pos[0], error.message);
    const parsed = v.safeParse(
      schema,
      this.at([], () => document.toJS()),
    );
    if (!parsed.success) {
      const issues = parsed.issues.map(innermost);
      // A misspelt key is also a missing one, and the spelling is the better clue.
      const { issue, keys } = issues.find((candidate) => candidate.issue.expected === 'never') ?? issues[0];
      throw this.mistake(keys, describeIssue(schema, issue, keys));
    }
    /** @type {v.InferOutput<Schema>} */
    this.data = parsed.output;
  }

  /** @param {number} offset @param {string} message */
  #mistakeAt(offset, message) {
    return new UsageError(`${this.path}:${this.#lines.linePos(offset).line}: ${message}`);
  }

  /**
   * @param {KeyPath} keys
   * @param {string} message
   * @returns {UsageError}
   */
  mistake(keys, message) {
    if (keys.length === 0) return this.#mistakeAt(0, message);
    const parent = this.#document.getIn(keys.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => String(key) === String(keys.at(-1)))?.key
      : this.#document.getIn(keys, true);
    return isNode(node) && node.range
      ? this.#mistakeAt(node.range[0], message)
      : this.mistake(keys.slice(0, -1), message);
  }

  /**
   * Runs `read`, and reports whatever it throws at the line of `keys`.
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
