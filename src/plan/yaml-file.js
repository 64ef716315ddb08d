import { dirname } from 'node:path';
import { isMap, isNode, isPair, isScalar, LineCounter, parseAllDocuments, visit } from 'yaml';
import { blame, UsageError } from '../base/errors.js';
import { isTooLongForNumber } from '../base/exact-json.js';
import { readText } from '../base/files.js';
import { redact } from '../base/redact.js';
import { Input } from './input.js';

const MAX_YAML_BYTES = 1e6;
const KEYS_OF_PAYLOADS = ['request', 'send', 'message', 'connect'];
const KEYS_OF_JSON = [...KEYS_OF_PAYLOADS, 'wait', 'expect'];

/**
 * Where the nearest node to some keys begins.
 * @param {import('yaml').Document} document
 * @param {import('./input.js').KeyPath} keys
 * @returns {number}
 */
function offsetOf(document, keys) {
  if (keys.length === 0) return 0;
  const parent = document.getIn(keys.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => String(key) === String(keys.at(-1)))?.key
    : document.getIn(keys, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, keys.slice(0, -1));
}

/**
 * Whether a value is inside one of these keys.
 * @param {readonly unknown[]} ancestors
 * @param {string[]} keys
 */
const isInside = (ancestors, keys) =>
  ancestors.slice(0, -1).some((node) => isPair(node) && keys.includes(String(node.key)));

/**
 * In a step's JSON, a price such as 10.50 is a number. One with a leading zero, or too long to be exact, is not.
 * @param {string} typed
 * @param {readonly unknown[]} ancestors
 */
function isMeantAsNumber(typed, ancestors) {
  if (!/^-?(0|[1-9]\d*)?(\.\d+)?(e[+-]?\d{1,2})?$/i.test(typed) || isTooLongForNumber(typed)) return false;
  const parent = ancestors.at(-1);
  return (isPair(parent) && String(parent.key) === 'share') || isInside(ancestors, KEYS_OF_JSON);
}

/**
 * Reads a YAML file of a known shape. Mistakes in it name their line.
 * @template {import('valibot').GenericSchema} Schema
 * @param {string} path
 * @param {Schema} schema
 */
export function readYaml(path, schema) {
  const lineCounter = new LineCounter();
  const placeAt = (/** @type {number} */ offset) => `${path}:${lineCounter.linePos(offset).line}`;
  const text = readText(path, MAX_YAML_BYTES)
    .replace(/\r\n?/g, '\n')
    .replace(/^[ \u00a0]*(?:- )?[\w-]*:?[ \u00a0]*/gm, (lead) => lead.replaceAll('\u00a0', ' '));
  if (text.trimStart().startsWith('```')) throw new UsageError(`${path}: delete the lines of \`\`\` around the YAML`);
  const documents = parseAllDocuments(text, { lineCounter, merge: true, prettyErrors: false });
  const [document, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (!document) throw new UsageError(`${path} is empty`);
  if (second) throw new UsageError(`${placeAt(second.range[0])}: a second YAML document begins here; a file holds one`);
  visit(document, {
    Map(key, { range }) {
      if (key === 'key')
        throw new UsageError(`${placeAt(range?.[0] ?? 0)}: a value that starts with {{ goes in quotes`);
    },
    // YAML would turn a name such as 1.30, or a long id, into another number.
    Scalar(key, node, ancestors) {
      if (
        typeof node.value === 'number' &&
        isTooLongForNumber(String(node.source)) &&
        key !== 'key' &&
        isInside(ancestors, KEYS_OF_PAYLOADS)
      )
        throw new UsageError(
          `${placeAt(node.range?.[0] ?? 0)}: a number is too long to stay exact here. Quote it to send text, or quote the whole payload as JSON to send a number`,
        );
      if (typeof node.value !== 'number' || String(node.value) === node.source) return;
      if (key === 'key' || !isMeantAsNumber(String(node.source), ancestors)) node.value = node.source;
    },
  });
  const [error] = document.errors;
  if (error) throw new UsageError(`${placeAt(error.pos[0])}: ${redact(error.message)}`);
  const data = blame(placeAt(0), () => document.toJS());
  return new Input(data, schema, dirname(path), (keys) => placeAt(offsetOf(document, keys)));
}
