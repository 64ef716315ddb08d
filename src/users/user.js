import { CLOSE_TIMEOUT } from '../transport/connection.js';

/** @import { Failure } from '../base/errors.js' */
/** @import { Connection, ConnectionListener } from '../transport/connection.js' */
/** @import { Activity, Crowd, Identity, Setup, UserKind } from './kind.js' */

// A user's life, in order. It may skip phases, and never goes back.
const CONNECTING = 0;
const SETTING_UP = 1;
const READY = 2;
const SENDING = 3;
const HOLDING = 4;
/** Waits for a pong, which shows that the server is alive and has read all before it. */
const CONFIRMING = 5;
const CLOSING = 6;
const ENDED = 7;

/** Some servers answer no ping. Their answer to the Close then has to do. */
const PONG_WAIT_MS = 1000;
const ORDERLY_CLOSE_CODES = [1000, 1001, 1005];
const UNRESPONSIVE = { code: 'unresponsive', detail: 'at the end it answered neither a ping nor our Close' };

/**
 * One simulated client on one connection: it connects, sets up, sends, holds and closes. What it says is up to its kind.
 * @implements {ConnectionListener}
 */
export class User {
  #phase = CONNECTING;
  #pingedAtMs = Number.NaN;
  /** @type {number | null} Until the pong comes to the ping behind its last message, where no reply confirms that. */
  #unconfirmedSinceMs = null;
  /** The server has yet to show that it was there until the end. */
  #owesProof = false;
  #isLeaving = false;
  #crowd;
  #counter;
  #kind;
  #identity;
  /** @type {Connection} */
  #connection;
  /** @type {Setup | null} */
  #setup = null;
  /** @type {Activity | null} */
  #activity = null;

  /**
   * @param {Identity} identity
   * @param {UserKind} kind
   * @param {Crowd} crowd
   * @param {import('../results/counter.js').Counter} counter
   */
  constructor(identity, kind, crowd, counter) {
    this.#identity = identity;
    this.#kind = kind;
    this.#crowd = crowd;
    this.#counter = counter;
    this.#connection = crowd.connect(this, identity);
  }

  get number() {
    return this.#identity.number;
  }

  get isSending() {
    return this.#phase === SENDING;
  }

  get isClosing() {
    return this.#phase >= CONFIRMING;
  }

  get #holdsOpen() {
    return this.#crowd.holdsOpen && !this.#isLeaving;
  }

  get hasMoreToSend() {
    return this.#phase === SENDING && this.#activity !== null && this.#activity.hasMoreToSend;
  }

  /** @type {ConnectionListener['onOpen']} */
  onOpen(handshakeMs, atMs) {
    this.#phase = SETTING_UP;
    this.#setup = this.#kind.setUp(this, this.#connection, this.#identity, atMs);
    this.#crowd.onOpened(this.#identity, this.#connection, handshakeMs, atMs);
  }

  /** @type {ConnectionListener['takeBytes']} */
  takeBytes(chunk, length, atMs) {
    const phase = this.#phase;
    if (phase >= READY && phase <= HOLDING) this.#counter.noteThroughput(length, atMs);
    return this.#activity?.takeBytes(chunk, length, atMs, phase === SENDING) ?? false;
  }

  /** @type {ConnectionListener['onMessage']} */
  onMessage(payload, atMs) {
    if (this.#setup !== null) this.#setup.onMessage(payload, atMs);
    else if (this.#activity !== null) this.#activity.onMessage(payload, atMs, this.#phase === SENDING);
    else this.#counter.countUnsolicited('push');
    // Where no message of ours is unconfirmed, any sign of life will do.
    if (this.isClosing && !this.#activity?.needsConfirmation) this.#owesProof = false;
  }

  onPong() {
    this.#setup?.onPong();
    if (this.#unconfirmedSinceMs !== null) this.#crowd.onConfirmed(this.#unconfirmedSinceMs);
    this.#unconfirmedSinceMs = null;
    if (this.isClosing) this.#owesProof = false;
  }

  /** @type {ConnectionListener['onDrain']} */
  onDrain(atMs) {
    if (this.#phase === SENDING) this.#activity?.flush();
    this.onIdle(atMs);
  }

  /**
   * Takes every step that is now possible.
   * @param {number} atMs
   */
  onIdle(atMs) {
    if (this.#phase < SENDING) this.#prepare(atMs);
    if (this.#phase === SENDING) {
      if (this.#activity?.drive(atMs)) return;
      this.#endSending(atMs);
    } else if (this.#phase === CONFIRMING && !this.#owesProof) this.#sendClose(atMs);
  }

  /** @param {number} atMs */
  #endSending(atMs) {
    const isUnconfirmed = this.#activity?.needsConfirmation;
    if (isUnconfirmed) this.#unconfirmedSinceMs = atMs;
    if (!this.#holdsOpen) return this.close(atMs);
    if (isUnconfirmed) this.#connection.ping();
    this.#enter(HOLDING, atMs);
  }

  /** Goes on once all sockets have been read. */
  continueSoon() {
    this.#crowd.defer(this);
  }

  /** @type {Crowd['addPause']} */
  addPause(pause, untilMs) {
    this.#crowd.addPause(pause, untilMs);
  }

  /** @param {number} atMs */
  #prepare(atMs) {
    if (this.#phase === SETTING_UP && (this.#setup === null || this.#setup.advance(atMs))) {
      this.#activity = this.#kind.act(this, this.#connection, this.#identity, this.#setup);
      this.#setup = null;
      this.#enter(READY, atMs);
    }
    if (this.#phase === READY && this.#crowd.isSending) {
      this.#enter(SENDING, atMs);
      this.#crowd.onSending(this, this.#identity, atMs);
    }
  }

  /**
   * Open loop: a message is due.
   * @param {number} atMs
   * @param {number} plannedAtMs
   */
  sendPlanned(atMs, plannedAtMs) {
    this.#activity?.send(atMs, plannedAtMs);
  }

  /**
   * Sends nothing more, and moves on once the replies are in.
   * @param {number} atMs
   */
  stopSending(atMs) {
    this.#activity?.stopSending();
    this.onIdle(atMs);
  }

  /**
   * Closes once the replies are in, though the others stay.
   * @param {number} atMs
   */
  leave(atMs) {
    this.#isLeaving = true;
    this.#activity?.leave?.();
    if (this.#phase === SENDING) this.stopSending(atMs);
    else this.close(atMs);
  }

  /** @param {number} atMs */
  close(atMs) {
    if (this.isClosing) return;
    this.#owesProof = !this.#activity?.isSilent && (this.#phase === HOLDING || !!this.#activity?.needsConfirmation);
    if (!this.#owesProof) return this.#sendClose(atMs);
    this.#pingedAtMs = atMs;
    this.#connection.ping();
    this.#enter(CONFIRMING, atMs);
  }

  /** @param {number} atMs */
  #sendClose(atMs) {
    this.#connection.close(atMs, !this.#activity?.isSilent);
    this.#enter(CLOSING, atMs);
  }

  /**
   * Ends as soon as the replies are in, whatever was planned.
   * @param {number} atMs
   */
  windDown(atMs) {
    this.#activity?.leave?.();
    if (this.#phase === CONNECTING) this.#connection.destroy();
    else if (this.#phase === SENDING) this.stopSending(atMs);
    else if (this.#phase < CLOSING) this.#sendClose(atMs);
  }

  /**
   * Ends at once, by our own choice.
   * @param {Failure} failure Why its unanswered messages are lost.
   */
  abandon(failure) {
    const lostCount = this.#phase === SENDING ? (this.#activity?.unansweredCount ?? 0) : 0;
    if (lostCount > 0) this.lose(lostCount, failure);
    this.#owesProof = false;
    this.#connection.destroy();
  }

  /**
   * Abandons a server that no longer answers.
   * @param {Failure} failure
   */
  giveUp(failure) {
    if (this.#crowd.holdsOpen || this.hasMoreToSend) this.#counter.connections.countAbandoned();
    this.abandon(failure);
  }

  /**
   * Ends at once, by the server's fault.
   * @param {Failure} failure
   */
  drop(failure) {
    this.#countDrop(failure);
    this.#connection.destroy();
  }

  /**
   * @param {number} count
   * @param {Failure} failure
   */
  lose(count, failure) {
    this.#counter.countLost(count);
    this.#countError(failure, count);
  }

  /** @type {ConnectionListener['onCloseFrame']} */
  onCloseFrame(code, reason) {
    // Where nothing awaits a reply, a refusal shows only in this code, which may cross our own Close.
    const isRefusal = !ORDERLY_CLOSE_CODES.includes(code) && (this.#activity?.needsConfirmation ?? true);
    const isAtEndOfHold = this.#owesProof && !ORDERLY_CLOSE_CODES.includes(code);
    if (isRefusal || isAtEndOfHold || !this.#isThrough)
      this.#countDrop({ code: `closed-${code}`, detail: 'the server sent Close', quote: reason });
    this.#owesProof = false;
    this.#enter(CLOSING, this.#crowd.nowMs());
  }

  /** @type {ConnectionListener['onEnd']} */
  onEnd(failure) {
    const hadOpened = this.#phase !== CONNECTING;
    if (failure && !hadOpened) {
      this.#counter.connections.countFailed();
      this.#countError(failure, 1);
    } else if (failure === CLOSE_TIMEOUT && this.#owesProof) this.#countDrop(UNRESPONSIVE);
    else if (failure === CLOSE_TIMEOUT) this.#countError(failure, 1);
    else if (failure && (this.#owesProof || !this.#isThrough)) this.#countDrop(failure);
    this.#enter(ENDED, this.#crowd.nowMs());
    this.#crowd.onEnded(this, this.#identity, hadOpened, failure);
  }

  /** @param {number} atMs */
  checkTimeouts(atMs) {
    const phase = this.#phase;
    if (phase === SENDING) this.#activity?.expire(atMs);
    if (phase === SETTING_UP || phase === SENDING) this.onIdle(atMs);
    else if (phase === CONFIRMING && atMs - this.#pingedAtMs >= PONG_WAIT_MS) this.#sendClose(atMs);
    else this.#connection.checkTimeout(atMs);
  }

  /** Whether we have begun to close, or were about to. */
  get #isThrough() {
    if (this.isClosing) return true;
    return !this.#holdsOpen && (this.#activity?.isDone ?? (this.#kind.onlyListens && this.#setup === null));
  }

  /** @param {Failure} failure */
  #countDrop(failure) {
    const counter = this.#counter;
    const { unansweredCount } = counter;
    counter.connections.countDropped();
    this.#activity?.noteDrop?.();
    if (this.#phase === SENDING) counter.countLost(this.#activity?.undeliveredCount ?? 0);
    this.#countError(failure, 1);
    // Steps count their own messages as lost.
    (this.#setup ?? this.#activity)?.end?.();
    if (this.#phase < CONFIRMING)
      this.#crowd.onDropped(this.#identity, failure, unansweredCount - counter.unansweredCount);
  }

  /**
   * @param {Failure} failure
   * @param {number} count
   */
  #countError({ code, detail, quote }, count) {
    this.#counter.countError(code, count, () => (quote ? `${detail}: ${this.quote(quote)}` : detail));
  }

  /**
   * The server's words, fit to be shown.
   * @param {string} text
   */
  quote(text) {
    return this.#crowd.quote(text, this.#identity, (this.#setup ?? this.#activity)?.lastPayload ?? null);
  }

  /**
   * @param {number} phase
   * @param {number} atMs
   */
  #enter(phase, atMs) {
    const from = this.#phase;
    this.#phase = phase;
    if (from > CONNECTING && from < CLOSING && phase >= CLOSING) this.#counter.connections.noteClosed(atMs);
    if (from < CLOSING && phase >= CLOSING) (this.#setup ?? this.#activity)?.end?.();
    if (from < READY && phase >= READY) this.#crowd.onSettled();
    if (from < HOLDING && phase >= HOLDING) this.#crowd.onFinished();
  }
}
