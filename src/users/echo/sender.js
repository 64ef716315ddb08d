import { NOT_READING } from '../../transport/connection.js';

/** @import { Connection } from '../../transport/connection.js' */
/** @import { Counter } from '../../results/counter.js' */
/** @import { Activity, Actor } from '../kind.js' */
/** @import { GeneratedOutbox, OutboxListener, RingOutbox } from './outbox.js' */

/**
 * @typedef {object} Sending What all senders to one target share.
 * @property {Counter} counter
 * @property {number} limit Messages for each connection.
 * @property {number} pipeline How many a closed loop keeps in flight; 0 in an open loop, which is told when to send.
 * @property {number} timeoutMs
 */

/** @typedef {(listener: OutboxListener) => RingOutbox | GeneratedOutbox} MakeOutbox */

/**
 * Sends one connection's timed messages, and waits for no reply.
 * @implements {Activity}
 * @implements {OutboxListener}
 */
export class Sender {
  isSilent = false;
  #limit;
  #pipeline;
  #timeoutMs;

  /**
   * @param {Actor} user
   * @param {Connection} connection
   * @param {Sending} sending
   * @param {MakeOutbox} makeOutbox
   */
  constructor(user, connection, { counter, limit, pipeline, timeoutMs }, makeOutbox) {
    /** @protected */
    this.user = user;
    /** @protected */
    this.connection = connection;
    /** @protected */
    this.counter = counter;
    /** @protected */
    this.outbox = makeOutbox(this);
    this.#limit = limit;
    this.#pipeline = pipeline;
    this.#timeoutMs = timeoutMs;
  }

  get needsConfirmation() {
    return true;
  }

  get unansweredCount() {
    return 0;
  }

  get undeliveredCount() {
    return this.outbox.heldBackCount;
  }

  get isSending() {
    return this.user.isSending;
  }

  get lastPayload() {
    return this.outbox.lastPayload;
  }

  get hasMoreToSend() {
    return this.outbox.acceptedCount < this.#limit;
  }

  /** Asked for, and not settled. */
  get #outstandingCount() {
    return this.undeliveredCount + this.outbox.pendingCount;
  }

  get isDone() {
    return !this.hasMoreToSend && this.#outstandingCount === 0;
  }

  stopSending() {
    this.#limit = this.outbox.acceptedCount;
  }

  /** @param {number} atMs */
  drive(atMs) {
    const { outbox } = this;
    if (this.#pipeline > 0 && this.counter.isPastWindow(atMs)) this.stopSending();
    const room = Math.min(this.#limit - outbox.acceptedCount, this.#pipeline - this.#outstandingCount);
    if (room > 0) outbox.send(room, atMs, atMs);
    if (this.isDone) return false;
    // With nothing outstanding, no reply will come to drive a closed loop on.
    if (room > 0 && this.#outstandingCount === 0) this.user.continueSoon();
    return true;
  }

  /** @type {Activity['send']} */
  send(atMs, plannedAtMs) {
    this.outbox.send(1, atMs, plannedAtMs);
  }

  flush() {
    this.outbox.flush();
  }

  /** @type {OutboxListener['onSent']} */
  onSent(_first, count, sentAtMs, plannedAtMs, _payload) {
    this.counter.countSentOneWay(count, sentAtMs, plannedAtMs);
  }

  /** @param {number} atMs */
  onCaughtUp(atMs) {
    this.user.onIdle(atMs);
  }

  /** @type {Activity['takeBytes']} */
  takeBytes(_chunk, _length, _atMs, _isSending) {
    return false;
  }

  /** @type {Activity['onMessage']} */
  onMessage(_payload, _atMs, _isSending) {
    this.counter.countUnsolicited('push');
  }

  /** @param {number} atMs */
  expire(atMs) {
    this.outbox.expire(atMs - this.#timeoutMs);
    this.expireBefore(atMs - this.#timeoutMs);
  }

  /**
   * @protected
   * @param {number} beforeMs
   */
  expireBefore(beforeMs) {
    const { congestedAtMs } = this.connection;
    if (congestedAtMs !== 0 && congestedAtMs < beforeMs) this.user.drop(NOT_READING);
  }
}
