/** @import { Actor, Setup } from '../kind.js' */

/**
 * @typedef {object} LoginScript
 * @property {Buffer[]} payloads
 * @property {boolean} binary
 * @property {number} timeoutMs
 * @property {RegExp | null} lastMustMatch What the last acknowledgement has to be.
 * @property {(message: Buffer) => boolean} isError
 */

/** How long to wait for what a server need not send. */
const COURTESY_MS = 1000;

/**
 * Sends the first messages, each after the last one's acknowledgement. A ping goes ahead of them: what comes before
 * its pong is a greeting, which could otherwise pass for an acknowledgement or a reply.
 * @implements {Setup}
 */
export class Login {
  #sentCount = 0;
  #isWaiting = true;
  #waitingSinceMs;
  /** @type {Buffer | null} */
  #lastHeard = null;
  #user;
  #connection;
  #counter;
  #script;

  /**
   * @param {Actor} user
   * @param {import('../../transport/connection.js').Connection} connection
   * @param {import('../../results/counter.js').Counter} counter
   * @param {LoginScript} script
   * @param {number} atMs
   */
  constructor(user, connection, counter, script, atMs) {
    this.#user = user;
    this.#connection = connection;
    this.#counter = counter;
    this.#script = script;
    this.#waitingSinceMs = atMs;
    connection.ping();
  }

  /** What the acknowledgement that is due has to match, if anything. */
  get #demanded() {
    const { payloads, lastMustMatch } = this.#script;
    return this.#sentCount === payloads.length ? lastMustMatch : null;
  }

  onPong() {
    if (this.#sentCount === 0) this.#isWaiting = false;
  }

  /** @param {Buffer} message */
  onMessage(message) {
    const { payloads, isError } = this.#script;
    this.#counter.countUnsolicited('push');
    if (this.#sentCount === 0 || !this.#isWaiting) return;
    this.#lastHeard = message;
    if (!message.equals(payloads[this.#sentCount - 1]) && isError(message))
      this.#user.drop({ code: 'error-reply', detail: 'a first message got an error', quote: String(message) });
    else this.#isWaiting = this.#demanded?.test(String(message)) === false;
  }

  /** @param {number} atMs */
  advance(atMs) {
    const { payloads, binary, timeoutMs } = this.#script;
    if (this.#isWaiting) {
      if (atMs - this.#waitingSinceMs < (this.#demanded ? timeoutMs : Math.min(COURTESY_MS, timeoutMs))) return false;
      if (this.#demanded) {
        const detail = 'no answer to the last first message matched --expect';
        this.#user.drop({ code: 'unexpected-reply', detail, quote: this.#lastHeard?.toString() });
        return false;
      }
      this.#counter.countUnacknowledged();
    }
    if (this.#sentCount === payloads.length) return true;
    this.#connection.send(payloads[this.#sentCount++], binary);
    this.#isWaiting = true;
    this.#waitingSinceMs = atMs;
    return false;
  }
}
