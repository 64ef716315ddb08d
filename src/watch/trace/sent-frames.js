import { acceptDeflate } from '../../transport/upgrade.js';
import { FrameReader } from '../../wire/frame-reader.js';

/** @import { Entry } from './transcript.js' */

/**
 * Reads one write as a server would, so that a trace shows what really left. A write has whole frames, and none
 * of ours refers to an earlier one, even when it is compressed.
 * @param {Buffer} bytes
 * @param {string | undefined} extensions
 * @param {Pick<Entry, 'meaning' | 'isChatter'>} ofMessages
 * @returns {Promise<Entry[]>}
 */
export function readSent(bytes, extensions, ofMessages) {
  const deflate = extensions ? acceptDeflate(extensions, 0).deflate : undefined;
  const reader = new FrameReader({ isServer: true, maxPayload: 0, deflate });
  /** @type {Entry[]} */
  const entries = [];
  return new Promise((resolve) => {
    /** @param {Omit<Entry, 'direction'>} entry */
    const add = (entry) => entries.push({ direction: 'out', ...entry });
    /** @param {string} meaning */
    const endWith = (meaning) => {
      add({ meaning });
      resolve(entries);
    };
    reader.listener = {
      onMessage: (payload, isBinary) => add({ ...ofMessages, payload, isBinary }),
      onPing: () => add({ meaning: 'ping' }),
      onPong: () => add({ meaning: 'pong', isChatter: true }),
      onCloseFrame: (code) => endWith(`Close ${code}`),
      onInvalidFrame: ({ message }) => endWith(`a frame that a server must refuse: ${message}`),
    };
    // The parser unmasks in place. It tells of a bad frame after this callback.
    reader.write(Buffer.from(bytes), () => setImmediate(resolve, entries));
  }).finally(() => deflate?.cleanup());
}
