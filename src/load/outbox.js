import { nowMs } from '../base/clock.js';
import { clientFrame } from '../wire/frames.js';

/** @import { Exchange } from './exchange.js' */
/** @import { FrameRing } from './frame-ring.js' */
/** @import { Generate } from './generator.js' */

/**
 * Writes prebuilt frames. While the server does not read, a message counts as sent, as it would in the kernel's
 * buffer, but is only a number here.
 */
export class RingOutbox {
  accepted = 0;
  written = 0;
  askedAtMs = 0;

  /** @param {Exchange} exchange @param {FrameRing} ring */
  constructor(exchange, ring) {
    this.exchange = exchange;
    this.ring = ring;
  }

  /** @param {number} count @param {number} atMs @param {number} plannedAtMs */
  send(count, atMs, plannedAtMs) {
    this.exchange.noteSent(this.accepted, count, atMs, plannedAtMs, null);
    this.accepted += count;
    this.flush();
  }

  flush() {
    const { ring } = this;
    const { link, owner } = this.exchange;
    const corks = this.accepted - this.written > ring.size - (this.written % ring.size);
    if (corks) link.socket.cork();
    while (this.written < this.accepted && link.congestedAtMs === 0) {
      const number = this.written;
      const count = Math.min(this.accepted - number, ring.size - (number % ring.size));
      this.written += count;
      link.write(ring.frames(owner, number, count));
      if (link.socket.writableLength > 0) ring.giveAway(count);
    }
    if (corks) link.socket.uncork();
  }
}

/** Asks the user's generator for each payload, one at a time. The generator's time is not the server's. */
export class GeneratedOutbox {
  ring = null;
  accepted = 0;
  written = 0;
  /** When the generator was asked, while it has not answered; else 0. */
  askedAtMs = 0;
  /** @type {{ plannedAtMs: number, heldAtMs: number }[]} */
  #waiting = [];
  #flushing = false;

  /** @param {Exchange} exchange @param {Generate} generate @param {number} windowBits */
  constructor(exchange, generate, windowBits) {
    this.exchange = exchange;
    this.generate = generate;
    this.windowBits = windowBits;
  }

  /** @param {number} count @param {number} atMs @param {number} plannedAtMs */
  send(count, atMs, plannedAtMs) {
    const heldAtMs = this.exchange.link.congestedAtMs === 0 ? 0 : atMs;
    for (let i = 0; i < count; i++) this.#waiting.push({ plannedAtMs, heldAtMs });
    this.accepted += count;
    this.flush();
  }

  flush() {
    const { link, run } = this.exchange;
    if (this.askedAtMs === 0 && this.#waiting.length > 0 && nowMs() > run.giveUpSendingAtMs) {
      this.accepted -= this.#waiting.splice(0).length;
      this.exchange.stopSending();
    }
    this.#flushing = true;
    while (this.askedAtMs === 0 && link.congestedAtMs === 0 && this.#waiting.length > 0) {
      this.askedAtMs = nowMs();
      this.generate(this.#onPayload);
    }
    this.#flushing = false;
  }

  /** @type {Parameters<Generate>[0]} */
  #onPayload = (error, payload) => {
    const { connection, link } = this.exchange;
    const message = this.#waiting.shift();
    if (!payload) connection.run.onGeneratorFault(error?.message ?? '');
    if (!payload || !message || !connection.isSending) return;
    const frame = clientFrame(connection.run.script.opcode, payload, this.windowBits);
    this.exchange.noteSent(this.written++, 1, message.heldAtMs || nowMs(), message.plannedAtMs, payload);
    link.write(frame);
    this.askedAtMs = 0;
    if (this.#flushing) return;
    this.flush();
    connection.advance(nowMs());
  };
}
