/** Control characters, line and direction marks, what XML cannot hold, and the mark of undecodable bytes. */
const INVISIBLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffd-\uffff]/gu;

/** @param {string} character */
const spelledOut = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Text that cannot steer a terminal or break a line, with such characters written as JSON would. @param {string} text */
export const visible = (text) => text.replace(INVISIBLE, spelledOut);

/** The same, but it keeps its lines. @param {string} text */
export const visibleLines = (text) => text.replaceAll('\t', '  ').split(/\r?\n/).map(visible).join('\n');
