import { InFlight } from '../../protocols/in-flight.js';
import { Sender } from './sender.js';

/** @import { Pairing, Questions } from '../../protocols/pairing.js' */
/** @import { Activity, Actor } from '../kind.js' */
/** @import { MakeOutbox, Sending } from './sender.js' */

/**
 * @typedef {object} Replies How one connection knows its replies.
 * @property {Pairing} pairing
 * @property {RegExp | null} expect
 * @property {boolean} listens It is the connection that finds out whether the server speaks unasked.
 * @property {string | undefined} fixedId The `id` of a message that is always the same.
 * @property {import('./echo-shortcut.js').EchoShortcut | null} shortcut
 */

/** A slower reply that only its order pairs may be a push that is too rare to have been heard before the run. */
const SUSPECT_GUESS_MS = 100;
const LISTENING_ON_MS = 1500;
const NO_REPLY = { code: 'reply-timeout', detail: 'no reply came within --timeout' };

/**
 * Sends one connection's timed messages, pairs them with replies, and gives them up.
 * @implements {Questions}
 */
export class Exchange extends Sender {
  inFlight = new InFlight();
  expect;
  #mostInFlight = 0;
  #hasTimedOut = false;
  /** The id of the last message, and whether the one before had it too. */
  #lastId;
  #repeatsId;
  #listens;
  #listensUntilMs = 0;
  #pairing;
  #shortcut;

  /**
   * @param {Actor} user
   * @param {import('../../transport/connection.js').Connection} connection
   * @param {Sending} sending
   * @param {MakeOutbox} makeOutbox
   * @param {Replies} replies
   */
  constructor(user, connection, sending, makeOutbox, { pairing, expect, listens, fixedId, shortcut }) {
    super(user, connection, sending, makeOutbox);
    this.expect = expect;
    this.#pairing = pairing;
    this.#listens = listens;
    this.#lastId = fixedId;
    this.#repeatsId = fixedId !== undefined;
    this.#shortcut = shortcut;
  }

  get needsConfirmation() {
    return false;
  }

  get unansweredCount() {
    return this.inFlight.count;
  }

  get undeliveredCount() {
    return this.inFlight.count;
  }

  /** @type {Sender['onSent']} */
  onSent(first, count, sentAtMs, plannedAtMs, payload) {
    const { inFlight } = this;
    if (payload !== null) {
      const id = this.#pairing.idOf(payload);
      this.#repeatsId ||= id !== undefined && id === this.#lastId;
      this.#lastId = id;
    }
    this.counter.countSent(count, sentAtMs, plannedAtMs);
    inFlight.add(first, count, sentAtMs, plannedAtMs, payload, this.#lastId);
    if (inFlight.inOrder > this.#mostInFlight) this.#mostInFlight = inFlight.inOrder;
  }

  /** @type {Activity['takeBytes']} */
  takeBytes(chunk, length, atMs, isSending) {
    if (this.#shortcut === null) return false;
    const { inFlight } = this;
    let { oldest } = inFlight;
    const dueCount = isSending ? inFlight.inOrder : 0;
    let echoCount = this.#shortcut.match(chunk, length, oldest === null ? 0 : oldest.firstNumber, dueCount, atMs);
    if (echoCount <= 0) return echoCount === 0;
    for (; echoCount > 0 && oldest !== null; oldest = inFlight.oldest) {
      const count = Math.min(echoCount, oldest.count);
      this.counter.countReplies(count, oldest.sentAtMs, oldest.plannedAtMs, atMs);
      inFlight.takeOldest(count);
      echoCount -= count;
    }
    this.isSilent = false;
    this.#pairing.noteEcho();
    this.user.continueSoon();
    return true;
  }

  /** @type {Activity['onMessage']} */
  onMessage(message, atMs, isSending) {
    const { counter, user } = this;
    // What was in flight when sending ended has been counted as lost.
    if (!isSending) this.inFlight.clear();
    const { kind, sent } = this.#pairing.read(message, atMs, this);
    if (sent === null) return counter.countUnsolicited(kind, () => user.quote(String(message)));
    this.isSilent = false;
    if (kind === 'error')
      return user.lose(1, { code: 'error-reply', detail: 'the reply was an error', quote: String(message) });
    counter.countReplies(1, sent.sentAtMs, sent.plannedAtMs, atMs);
    if (kind === 'namesake') counter.countSharedId();
    if (kind !== 'guess') return;
    counter.countGuess();
    const tookMs = atMs - sent.sentAtMs;
    if (this.#listens && tookMs > SUSPECT_GUESS_MS) this.#listensUntilMs = atMs + LISTENING_ON_MS + tookMs;
  }

  /** @param {number} atMs */
  drive(atMs) {
    return super.drive(atMs) || atMs < this.#listensUntilMs;
  }

  /** @param {Buffer} message */
  takeEchoed(message) {
    const isIt = this.outbox.echoTest(message);
    return isIt && this.inFlight.take(isIt);
  }

  /** @type {Questions['fitsEveryMessage']} */
  fitsEveryMessage(message, id) {
    // After a timeout it is most likely that message's own reply.
    return !this.#hasTimedOut && ((this.#repeatsId && id === this.#lastId) || this.outbox.isCommonPayload(message));
  }

  /**
   * Counts the messages that have waited too long as lost.
   * @protected
   * @param {number} beforeMs
   */
  expireBefore(beforeMs) {
    const { inFlight, user } = this;
    const waitingCount = inFlight.inOrder;
    const silentCount = inFlight.expireInOrder(beforeMs);
    const lostCount = silentCount + inFlight.expireOvertaken(beforeMs);
    const distinctCount = this.#pairing.isKeyed && !this.#repeatsId ? this.outbox.distinctCount : 1;
    if (lostCount > 0) {
      this.#hasTimedOut = true;
      user.lose(lostCount, NO_REPLY);
      if (this.#mostInFlight > distinctCount) this.counter.countUnplaced(lostCount);
    }
    if (silentCount === 0) return super.expireBefore(beforeMs);
    // Going on is safe only where a late reply could not pass for the reply to a later message.
    const givesUp = this.isSilent || 2 * waitingCount > distinctCount;
    this.isSilent = true;
    if (givesUp) user.giveUp(NO_REPLY);
  }
}
