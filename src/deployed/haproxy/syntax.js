import { oneOf, refusal } from '../statement.js';

/** @import { Statement } from '../statement.js' */

/** Marks where HAProxy would put in an environment variable, whose value in production we cannot know. */
const VARIABLE = '\0';
/** @type {Record<string, string>} */
const UNESCAPED = { t: '\t', r: '\r', n: '\n' };

export const isSection = oneOf(`global defaults frontend backend listen userlist peers resolvers mailers cache program
  http-errors ring log-forward fcgi-app crt-store traces acme`);

/**
 * @param {string} line
 * @param {{ at: string }} place
 */
function splitLine(line, place) {
  const words = [];
  /** @type {string | null} */
  let word = null;
  let quote = '';
  for (let i = 0; i < line.length; i++) {
    const character = line[i];
    if (!quote && character === '#') break;
    if (!quote && ' \t\r'.includes(character)) {
      if (word !== null) words.push(word);
      word = null;
      continue;
    }
    word ??= '';
    const escaped =
      character === '\\' && quote !== "'" ? /^(x..|[ #\\'"$trn])/.exec(line.slice(i + 1, i + 4))?.[0] : undefined;
    if (escaped?.startsWith('x')) {
      if (!/^x(?!00)[0-7][\da-f]$/i.test(escaped)) throw refusal(place, 'only \\x01 to \\x7f can be read');
      word += String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
      i += 3;
    } else if (escaped && (escaped !== '$' || quote)) {
      word += UNESCAPED[escaped] ?? escaped;
      i++;
    } else if (character === quote) quote = '';
    else if (!quote && '"\''.includes(character)) quote = character;
    else word += quote === '"' && character === '$' && /[a-z_{]/i.test(line[i + 1] ?? '') ? VARIABLE : character;
  }
  if (quote) throw refusal(place, 'this quote is never closed');
  return word === null ? words : [...words, word];
}

/**
 * @param {{ name: string, text: string }} file
 * @returns {Statement[]} The sections.
 */
export function parseHaproxy({ name, text }) {
  /** @type {Required<Statement>[]} */
  const sections = [];
  for (const [i, line] of text.split('\n').entries()) {
    const at = `${name}:${i + 1}`;
    if (line.trimEnd().includes('\r')) throw refusal({ at }, 'a line ends in CR alone; save the file with LF or CRLF');
    const words = splitLine(line, { at });
    if (words.length === 0) continue;
    if (isSection(words[0])) sections.push({ words, at, block: [] });
    else if (sections.length === 0) throw refusal({ at }, 'this line is in no section');
    else sections[sections.length - 1].block.push({ words, at });
  }
  return sections;
}

/**
 * A copy is written from the words that were checked, so HAProxy cannot read more into it than we did.
 * @param {string[]} words
 * @param {{ at: string }} place
 */
export function writeHaproxy(words, place) {
  if (words.some((word) => word.includes(VARIABLE)))
    throw refusal(place, 'this takes a value from an environment variable, which only production knows');
  /** @param {string} character */
  const asHex = (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return words.map((word) => word.replace(/[ #\\'"]|[^ -~\u0080-\uffff]/g, asHex) || "''").join(' ');
}
