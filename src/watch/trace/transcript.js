import { isUtf8 } from 'node:buffer';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { nowMs } from '../../base/clock.js';
import { counted } from '../../base/quantity.js';
import { visible } from '../../base/visible.js';

/**
 * @typedef {object} Entry
 * @property {'out' | 'in' | 'neither'} direction
 * @property {string} meaning In wsbattle's own words.
 * @property {Buffer} [payload]
 * @property {boolean} [isBinary]
 * @property {string} [head] Of an HTTP request or response.
 * @property {string} [words] Other text from the server.
 * @property {boolean} [isChatter] Nothing waits for it, so there may be no end to its kind.
 */

/** @typedef {{ name: string, data: Record<string, unknown> }} Speaker */

const ARROWS = { out: '→', in: '←', neither: ' ' };
const MOST_SHOWN_CHARS = 400;
/** A secret that the cut runs through is still blanked whole. */
const MOST_READ_BYTES = 4000;
const MOST_HEX_BYTES = 48;
const MOST_HEAD_LINES = 40;
const MOST_CHATTER = 50;
const MOST_ENTRIES = 1000;
const TIME_COLUMNS = 8;

/** Prints what the taps tell, in the order that it happened, and fit for a terminal. */
export class Transcript {
  /** @type {number | undefined} */
  #beganAtMs;
  #printed = Promise.resolve();
  #entryCount = 0;
  /** @type {Map<string, number>} By user. */
  #chatterCounts = new Map();
  #nameColumns;
  #blanking;
  #reader;

  /**
   * @param {number} nameColumns 0 where there is only one user.
   * @param {import('./blanking.js').Blanking | null} blanking
   * @param {{ write: (text: string) => void, onFull: () => void }} reader
   */
  constructor(nameColumns, blanking, reader) {
    this.#nameColumns = nameColumns;
    this.#blanking = blanking;
    this.#reader = reader;
  }

  /**
   * @param {Speaker} speaker
   * @param {Entry[] | Promise<Entry[]>} entries
   */
  add(speaker, entries) {
    this.#beganAtMs ??= nowMs();
    const atMs = nowMs() - this.#beganAtMs;
    // By then a step has captured what it wants of a reply, so that is blanked in the reply too.
    const ready = Promise.all([entries, nextTurn(), this.#printed]);
    this.#printed = ready.then(([own]) => {
      for (const entry of own) this.#print(speaker, atMs, entry);
    });
  }

  async finish() {
    await this.#printed;
    for (const [name, count] of this.#chatterCounts)
      if (count > MOST_CHATTER)
        this.#reader.write(
          `Not shown: ${counted(count - MOST_CHATTER, 'more push or heartbeat', 'more pushes and heartbeats')} of ${visible(name)}.\n`,
        );
  }

  /**
   * @param {Speaker} speaker
   * @param {number} atMs
   * @param {Entry} entry
   */
  #print({ name, data }, atMs, entry) {
    if (entry.isChatter) {
      const count = (this.#chatterCounts.get(name) ?? 0) + 1;
      this.#chatterCounts.set(name, count);
      if (count > MOST_CHATTER) return;
    }
    if (++this.#entryCount > MOST_ENTRIES) return this.#reader.onFull();
    const who = this.#nameColumns > 0 ? `${name.padEnd(this.#nameColumns)} ` : '';
    const start = `${(atMs / 1000).toFixed(4).padStart(TIME_COLUMNS)} ${who}${ARROWS[entry.direction]} `;
    const lines = [
      start + entry.meaning,
      ...this.#body(entry, data).map((line) => ' '.repeat(start.length + 2) + line),
    ];
    this.#reader.write(`${lines.map(visible).join('\n')}\n`);
  }

  /**
   * @param {Entry} entry
   * @param {Speaker['data']} data
   */
  #body({ payload, isBinary, head, words }, data) {
    /** @type {(bytes: Buffer, blank?: (text: string) => string | undefined) => string} */
    const shown = (bytes, blank = (text) => this.#blanking?.text(text, data)) => {
      const text = bytes.toString('utf8', 0, MOST_READ_BYTES);
      const safe = blank(text) ?? text;
      const isCut = safe.length > MOST_SHOWN_CHARS || bytes.length > MOST_READ_BYTES;
      const start = safe.slice(0, MOST_SHOWN_CHARS);
      // Blanking may have left little of it.
      return isCut || text.length > MOST_SHOWN_CHARS
        ? `${start}${isCut ? '…' : ''} (${counted(bytes.length, 'byte')})`
        : start;
    };
    if (payload && isBinary) {
      const size = `binary, ${counted(payload.length, 'byte')}`;
      if (isUtf8(payload) && payload.length > 0) return [`${size}: ${shown(payload)}`];
      // Nothing can tell a credential in these.
      if (this.#blanking) return [size];
      return [`${size}: ${payload.toString('hex', 0, MOST_HEX_BYTES)}${payload.length > MOST_HEX_BYTES ? '…' : ''}`];
    }
    if (payload) return [payload.length > 0 ? shown(payload) : '(empty)'];
    const headLines = head?.trimEnd().split('\r\n', MOST_HEAD_LINES) ?? [];
    return [
      ...headLines.map((line) => shown(Buffer.from(line), (text) => this.#blanking?.headLine(text))),
      ...(words ? [shown(Buffer.from(words))] : []),
    ];
  }
}
