import { clientFrame, OPCODE } from '../../wire/frames.js';

/** @import { Connection } from '../../transport/connection.js' */
/** @import { FrameRing } from './frame-ring.js' */
/** @import { Generate } from './generator.js' */

/**
 * @typedef {object} OutboxListener
 * @property {(first: number, count: number, sentAtMs: number, plannedAtMs: number, payload: Buffer | null) => void} onSent
 * @property {(atMs: number) => void} onCaughtUp A payload came later than it was asked for, and has been sent.
 * @property {boolean} isSending
 */

/**
 * Writes prebuilt frames. While the server does not read, a message counts as sent, as it would in the kernel's
 * buffer, but is only a number here.
 */
export class RingOutbox {
  acceptedCount = 0;
  /** Asked for, and not yet counted as sent. */
  pendingCount = 0;
  lastPayload = null;
  #writtenCount = 0;
  #ring;
  #owner;
  #connection;
  #listener;

  /**
   * @param {FrameRing} ring
   * @param {number} owner
   * @param {Connection} connection
   * @param {OutboxListener} listener
   */
  constructor(ring, owner, connection, listener) {
    this.#ring = ring;
    this.#owner = owner;
    this.#connection = connection;
    this.#listener = listener;
  }

  /** Counted as sent, and not yet with the socket. */
  get heldBackCount() {
    return this.acceptedCount - this.#writtenCount;
  }

  /** How many messages pass before one looks like an earlier one. */
  get distinctCount() {
    return this.#ring.distinctCount;
  }

  /**
   * @param {Buffer} message
   * @returns {((sent: unknown, number: number) => boolean) | null} Tells the message that this is the echo of.
   */
  echoTest(message) {
    return this.#ring.resembles(message)
      ? (_, number) => this.#ring.payloadOf(this.#owner, number).equals(message)
      : null;
  }

  /**
   * Whether a message is one of ours, of a kind that other connections send too.
   * @param {Buffer} message
   */
  isCommonPayload(message) {
    return this.#ring.holdsUnstamped(message);
  }

  /**
   * @param {number} count
   * @param {number} atMs
   * @param {number} plannedAtMs
   */
  send(count, atMs, plannedAtMs) {
    this.#listener.onSent(this.acceptedCount, count, atMs, plannedAtMs, null);
    this.acceptedCount += count;
    this.flush();
  }

  flush() {
    const ring = this.#ring;
    const connection = this.#connection;
    const wraps = this.heldBackCount > ring.size - (this.#writtenCount % ring.size);
    if (wraps) connection.cork();
    while (this.#writtenCount < this.acceptedCount && connection.congestedAtMs === 0) {
      const number = this.#writtenCount;
      const count = Math.min(this.acceptedCount - number, ring.size - (number % ring.size));
      this.#writtenCount += count;
      connection.write(ring.frames(this.#owner, number, count));
      if (connection.hasUnwrittenBytes) ring.giveAway(count);
    }
    if (wraps) connection.uncork();
  }

  expire() {}
}

/**
 * @typedef {object} GeneratorSource
 * @property {Generate} generate
 * @property {boolean} binary
 * @property {() => number} nowMs
 * @property {(atMs: number) => boolean} isOvertime What is still unsent by now is given up.
 * @property {(message: string) => void} onFault
 */

/** Asks the user's generator for each payload, one at a time. The generator's time is not the server's. */
export class GeneratedOutbox {
  acceptedCount = 0;
  heldBackCount = 0;
  distinctCount = Number.POSITIVE_INFINITY;
  /** @type {Buffer | null} */
  lastPayload = null;
  /** When the generator was asked, while it has not answered; else 0. */
  #askedAtMs = 0;
  /** @type {{ plannedAtMs: number, heldAtMs: number }[]} */
  #pending = [];
  #isFlushing = false;
  #source;
  #connection;
  #listener;

  /**
   * @param {GeneratorSource} source
   * @param {Connection} connection
   * @param {OutboxListener} listener
   */
  constructor(source, connection, listener) {
    this.#source = source;
    this.#connection = connection;
    this.#listener = listener;
  }

  get pendingCount() {
    return this.#pending.length;
  }

  /** @param {Buffer} message */
  echoTest(message) {
    return (/** @type {{ payload: Buffer | null }} */ { payload }) => payload?.equals(message) === true;
  }

  /** @param {Buffer} message */
  isCommonPayload(message) {
    return this.distinctCount === 1 && this.lastPayload?.equals(message) === true;
  }

  /** @type {RingOutbox['send']} */
  send(count, atMs, plannedAtMs) {
    const heldAtMs = this.#connection.congestedAtMs === 0 ? 0 : atMs;
    for (let i = 0; i < count; i++) this.#pending.push({ plannedAtMs, heldAtMs });
    this.acceptedCount += count;
    this.flush();
  }

  flush() {
    this.#isFlushing = true;
    while (this.#askedAtMs === 0 && this.#pending.length > 0) {
      const atMs = this.#source.nowMs();
      if (this.#source.isOvertime(atMs)) this.#pending = [];
      if (this.#pending.length === 0 || this.#connection.congestedAtMs !== 0) break;
      this.#askedAtMs = atMs;
      this.#source.generate(this.#onPayload);
    }
    this.#isFlushing = false;
  }

  /** @param {number} beforeMs */
  expire(beforeMs) {
    if (this.#askedAtMs !== 0 && this.#askedAtMs < beforeMs)
      this.#source.onFault('it gave no payload within --timeout');
  }

  /** @type {Parameters<Generate>[0]} */
  #onPayload = (error, payload) => {
    const source = this.#source;
    const number = this.acceptedCount - this.#pending.length;
    const message = this.#pending.shift();
    if (!payload) source.onFault(error?.message ?? '');
    if (!payload || !message || !this.#listener.isSending) return;
    if (this.lastPayload?.equals(payload)) this.distinctCount = 1;
    this.lastPayload = payload;
    const frame = clientFrame(source.binary ? OPCODE.binary : OPCODE.text, payload, this.#connection.windowBits);
    this.#listener.onSent(number, 1, message.heldAtMs || source.nowMs(), message.plannedAtMs, payload);
    this.#connection.write(frame);
    this.#askedAtMs = 0;
    if (this.#isFlushing) return;
    this.flush();
    this.#listener.onCaughtUp(source.nowMs());
  };
}
