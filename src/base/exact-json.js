// JSON whose whole numbers keep their digits: one that a double cannot hold, such as a 64-bit id, is a BigInt.
import { requirePackage } from './require.js';

/** It may also match inside a text, which only costs time. */
const LONG_NUMBER = /[:,[]\s*-?(?:9\d{15}|\d{17})/;

/** @returns {typeof import('lossless-json')} Slower than a plain parse, and twice as fast as one with a reviver. */
const lossless = () => requirePackage('lossless-json');

/** @param {string} digits */
export const isTooLongForNumber = (digits) =>
  /^-?[1-9]\d{15,999}$/.test(digits) && !Number.isSafeInteger(Number(digits));

/**
 * @param {string} text
 * @returns {any}
 */
export function parseJson(text) {
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  return lossless().parse(text, null, {
    parseNumber: (digits) => (isTooLongForNumber(digits) ? BigInt(digits) : Number(digits)),
    onDuplicateKey: ({ newValue }) => newValue,
  });
}

/** A value that has been written already. */
export class WrittenJson {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function writeJson(value) {
  if (value instanceof WrittenJson) return value.text;
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!/BigInt/.test(String(error))) throw error;
    return JSON.stringify(value, (_key, inner) => (typeof inner === 'bigint' ? JSON.rawJSON(String(inner)) : inner));
  }
}
