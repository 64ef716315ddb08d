import { MAX_MESSAGE_BYTES } from '../plan/load-flags.js';
import { FrameReader } from '../wire/frame-reader.js';
import { extension, PerMessageDeflate } from '../wire/ws.js';

const NAME = PerMessageDeflate.extensionName;

/**
 * One connection's permessage-deflate (RFC 7692). Each reply is compressed on its own: that keeps replies in order,
 * spares every connection a compressor's 256 kB, and does not shrink a repeated message to a few bytes.
 */
export class Compression {
  #deflate;
  #reader;
  /** @type {(() => void)[] | null} What waits for the chunk that is being inflated, if one is. */
  #waiting = null;

  /**
   * Takes the first offer that can be met. Throws at a malformed header.
   * @param {string} header Sec-WebSocket-Extensions
   */
  static agreeOn(header) {
    for (const offer of extension.parse(header)[NAME] ?? []) {
      try {
        return new Compression(offer);
      } catch {
        // An offer with a bad parameter is declined, and the next may do.
      }
    }
    return null;
  }

  /** @param {unknown} offer */
  constructor(offer) {
    const options = { isServer: true, maxPayload: MAX_MESSAGE_BYTES };
    this.#deflate = new PerMessageDeflate({ ...options, serverNoContextTakeover: true });
    const parameters = this.#deflate.accept([offer]);
    this.#reader = new FrameReader({ ...options, deflate: this.#deflate });
    this.header = extension.format({ [NAME]: parameters });
    this.replyWindowBits = Number(parameters.server_max_window_bits ?? 15);
  }

  /**
   * Takes one chunk at a time, and inflates it on another thread.
   * @param {Buffer} chunk
   * @param {import('../wire/frame-reader.js').FrameListener} listener
   * @param {() => void} onParsed
   */
  parse(chunk, listener, onParsed) {
    const waiting = [onParsed];
    this.#waiting = waiting;
    this.#reader.listener = listener;
    this.#reader.write(chunk, () => {
      this.#waiting = null;
      for (const callback of waiting) callback();
    });
  }

  /** @param {() => void} callback */
  afterParsing(callback) {
    if (this.#waiting) this.#waiting.push(callback);
    else callback();
  }

  release() {
    // Closing zlib in mid-message would use up one of the few slots that `ws` has for the whole process.
    this.afterParsing(() => this.#deflate.cleanup());
  }
}
