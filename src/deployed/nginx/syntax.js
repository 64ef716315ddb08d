import { refusal } from '../statement.js';

/** @import { Statement } from '../statement.js' */

const MAX_DEPTH = 32;
/** @type {Record<string, string>} */
const UNESCAPED = { t: '\t', r: '\r', n: '\n' };
/** @type {Record<string, string>} */
const ESCAPED = { '\t': 't', '\r': 'r', '\n': 'n' };

/**
 * Where the word that starts here ends. As in nginx, `}` and `#` end no word, and nor does the brace of `${name}`.
 * @param {string} text
 * @param {number} start
 */
function endOfWord(text, start) {
  const quote = '"\''.includes(text[start]) ? text[start] : null;
  for (let i = quote ? start + 1 : start; i < text.length; i++) {
    if (text[i] === '\\') i++;
    else if (text[i] === quote) return i + 1;
    else if (!quote && text.startsWith('${', i)) i++;
    else if (!quote && ' \t\r\n;{'.includes(text[i])) return i;
  }
  return -1;
}

/**
 * @param {{ name: string, text: string }} file
 * @returns {Statement[]}
 */
export function parseNginx({ name, text }) {
  /** @type {Required<Statement>[]} */
  const open = [{ words: [], at: name, block: [] }];
  /** @type {Statement | null} */
  let current = null;
  for (let i = 0, line = 1; i < text.length;) {
    const character = text[i];
    const here = { at: `${name}:${line}` };
    let end = i + 1;
    if (character === '#') end = text.includes('\n', i) ? text.indexOf('\n', i) : text.length;
    else if (character === '}') {
      if (current) throw refusal(current, 'a ";" is missing');
      if (open.length === 1) throw refusal(here, 'this "}" closes nothing');
      open.pop();
    } else if (character === ';' || character === '{') {
      if (!current) throw refusal(here, `a directive is missing before "${character}"`);
      open[open.length - 1].block.push(current);
      if (character === '{') {
        // What is inside is not in nginx's syntax.
        if (current.words[0].endsWith('_by_lua_block')) throw refusal(current, 'a script could reach any address');
        if (open.push(Object.assign(current, { block: [] })) > MAX_DEPTH)
          throw refusal(here, `blocks are nested beyond the limit of ${MAX_DEPTH}`);
      }
      current = null;
    } else if (!' \t\r\n'.includes(character)) {
      end = endOfWord(text, i);
      const isQuoted = '"\''.includes(character);
      if (end === -1) throw refusal(here, isQuoted ? 'this quote is never closed' : 'a ";" is missing');
      if (isQuoted && !' \t\r\n;{)'.includes(text[end] ?? ' ')) throw refusal(here, 'a space must follow a quote');
      const word = isQuoted ? text.slice(i + 1, end - 1) : text.slice(i, end);
      current ??= { words: [], ...here };
      current.words.push(word.replace(/\\(["'\\trn])/g, (_, letter) => UNESCAPED[letter] ?? letter));
    }
    for (; i < end; i++) if (text[i] === '\n') line++;
  }
  if (current) throw refusal(current, 'a ";" is missing');
  if (open.length > 1) throw refusal(open[open.length - 1], 'this block is never closed');
  return open[0].block;
}

/**
 * A copy is written from the words that were checked, so nginx cannot read more into it than we did.
 * @param {string[]} words
 */
export const writeNginx = (words) =>
  words
    .map((word) =>
      /^[\w$./:=@*~+^-]+$/.test(word) ? word : `"${word.replace(/["\\\t\r\n]/g, (one) => `\\${ESCAPED[one] ?? one}`)}"`,
    )
    .join(' ');
