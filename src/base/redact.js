import { unescape as decodePercents } from 'node:querystring';

const WORD = /[\p{L}\p{N}]+/gu;
/** A word this long is recognised inside another, or cut short. */
const TELLING_LENGTH = 6;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
const RANDOM_LOOKING = [
  /^(?=.*\d)(?=.*[a-z])[a-z\d]{12,}$/i,
  /^\d{16,}$/,
  // Names in camel case change case far less often.
  /^(?=(.*?[a-z][A-Z]){3})(?=.*[A-Z]{2})[a-zA-Z]{16,}$/,
];
const BASE64_URL = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w.+=%-]{20,}$/;
/** Longer than any token, and it bounds the time that the patterns take. */
const LONGEST_TESTED = 256;

/** @param {string} word */
const looksRandom = (word) => word.length > LONGEST_TESTED || RANDOM_LOOKING.some((pattern) => pattern.test(word));

/**
 * Whether a part of a URL, or a value, may be a key.
 * @param {string} text
 */
export const looksLikeToken = (text) =>
  (text.match(WORD) ?? []).some(looksRandom) || UUID.test(text) || BASE64_URL.test(text.slice(0, LONGEST_TESTED));

/**
 * A secret as it is, and as a URL or JSON would have it.
 * @param {string} secret
 */
function spellingsOf(secret) {
  const plain = secret.includes('%') ? `${secret} ${decodePercents(secret)}` : secret;
  if (!/[^ -~]/.test(plain)) return plain;
  const json = JSON.stringify(plain);
  const hexOf = (/** @type {string} */ character) => character.charCodeAt(0).toString(16).padStart(4, '0');
  const inAscii = [hexOf, (/** @type {string} */ character) => hexOf(character).toUpperCase()].map((spell) =>
    json.replace(/[^ -~]/g, (character) => `\\u${spell(character)}`),
  );
  return [plain, json, ...inAscii].join(' ');
}

/**
 * The one filter for text from outside: it blanks the known secrets, and whatever else looks like a token. It goes
 * word by word, since a server may quote just the token out of a header or a message, or cut it short.
 * @param {string} text
 * @param {Iterable<string>} [secrets]
 */
export function redact(text, secrets = []) {
  const unproven = new Set(text.match(WORD));
  const telling = [...unproven].filter(({ length }) => length >= TELLING_LENGTH);
  for (const secret of secrets) {
    for (const word of spellingsOf(secret).match(WORD) ?? []) {
      unproven.delete(word);
      if (word.length < TELLING_LENGTH) continue;
      for (const own of telling) if (own.includes(word) || word.includes(own)) unproven.delete(own);
    }
  }
  return text
    .replace(/[\w.+=%-]{20,}/g, (run) => (UUID.test(run) || /^eyJ/.test(run) ? '*' : run))
    .replace(WORD, (word) => (unproven.has(word) && !looksRandom(word) ? word : '*'));
}
