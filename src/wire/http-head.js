import { hash } from 'node:crypto';

export const MAX_HEAD_BYTES = 65_536;
const BLANK_LINE = Buffer.from('\r\n\r\n');

/** The length of the HTTP head that `bytes` start with, or 0 while it is unfinished. @param {Buffer} bytes */
export function headLength(bytes) {
  const blankAt = bytes.indexOf(BLANK_LINE);
  return blankAt === -1 ? 0 : blankAt + BLANK_LINE.length;
}

/**
 * A function that finds the value of one header in a head. A repeated header's values are joined with commas.
 * @param {string} name
 */
export function headerFinder(name) {
  const pattern = new RegExp(`\\r\\n${name}:([^\\r]*)`, 'gi');
  return (/** @type {string} */ head) => {
    let value;
    for (let match = pattern.exec(head); match; match = pattern.exec(head))
      value = value === undefined ? match[1].trim() : `${value}, ${match[1].trim()}`;
    return value;
  };
}

/** The Sec-WebSocket-Accept that answers a key (RFC 6455, 4.2.2). @param {string} key */
export const acceptFor = (key) => hash('sha1', `${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`, 'base64');
