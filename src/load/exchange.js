import { InFlight } from './in-flight.js';
import { GeneratedOutbox, RingOutbox } from './outbox.js';

/** @import { Connection } from './connection.js' */
/** @import { Failure } from './upgrade.js' */

/** @type {Failure} */
const NO_REPLY = { code: 'reply-timeout', detail: 'no reply came within --timeout' };
/** @type {Failure} */
const NOT_READING = { code: 'send-timeout', detail: 'the server read nothing for a whole --timeout' };

/** The timed messages of one connection: sending them, pairing them with replies, and giving them up. */
export class Exchange {
  inFlight = new InFlight();
  /** A message has timed out, and nothing has been answered since. */
  isSilent = false;
  /** When the next message is due under --interval. */
  dueAtMs = 0.5;
  /** Messages that a reply cannot tell apart have been in flight together. */
  #hadLookalikes = false;

  /** @param {Connection} connection */
  constructor(connection) {
    const { windowBits } = connection.link;
    const { script, plan } = connection.run;
    this.connection = connection;
    this.owner = script.nextOwner();
    this.link = connection.link;
    this.run = connection.run;
    this.limit = plan.messages ?? Number.POSITIVE_INFINITY;
    this.outbox = script.generate
      ? new GeneratedOutbox(this, script.generate, windowBits)
      : new RingOutbox(this, script.ring(connection.values, windowBits));
  }

  get hasMoreToSend() {
    return this.outbox.accepted < this.limit;
  }

  /** Messages that have been asked for and are not settled. */
  get outstanding() {
    const { outbox } = this;
    const unwritten = outbox.accepted - outbox.written;
    return outbox.ring !== null && this.run.expectsReplies ? this.inFlight.count : this.inFlight.count + unwritten;
  }

  /** Messages that count as sent, and are lost if the connection ends now. */
  get undelivered() {
    return this.outbox.ring === null ? this.inFlight.count : this.outstanding;
  }

  /** How many messages can be in flight, and still be told apart by their replies. */
  get #distinct() {
    return this.run.expectsEchoes ? (this.outbox.ring?.distinct ?? Number.POSITIVE_INFINITY) : 1;
  }

  get isDone() {
    return !this.hasMoreToSend && this.outstanding === 0;
  }

  stopSending() {
    this.limit = this.outbox.accepted;
  }

  /** The closed loop: tops the pipeline up. @param {number} atMs */
  refill(atMs) {
    const { run, outbox } = this;
    if (atMs >= run.sendUntilMs) this.stopSending();
    const room = Math.min(this.limit - outbox.accepted, run.plan.pipeline - this.outstanding);
    if (room > 0) outbox.send(room, atMs, atMs);
  }

  /**
   * @param {number} firstNumber @param {number} count @param {number} sentAtMs @param {number} plannedAtMs
   * @param {Buffer | null} payload
   */
  noteSent(firstNumber, count, sentAtMs, plannedAtMs, payload) {
    const { run } = this;
    const { tally, pacer } = run;
    tally.messages.sent += count;
    const isWarmup = plannedAtMs < run.measureFromMs;
    if (pacer !== null && !isWarmup)
      tally.plannedToSent.recordMs(sentAtMs - Math.max(plannedAtMs, pacer.unblockedAtMs), count);
    if (run.expectsReplies) {
      this.inFlight.add(firstNumber, count, sentAtMs, plannedAtMs, run.expectsEchoes ? payload : null);
      if (this.inFlight.inOrder > this.#distinct) this.#hadLookalikes = true;
    } else if (isWarmup) tally.messages.warmup += count;
    else run.lastMessageAtMs = sentAtMs;
  }

  /** @param {import('./in-flight.js').Batch} batch @param {number} count @param {number} atMs */
  recordReplies(batch, count, atMs) {
    const { run } = this;
    const { tally } = run;
    this.isSilent = false;
    tally.messages.answered += count;
    // A closed loop sends nothing while it waits, so a stall that reaches into the window shows only in this reply.
    if ((run.pacer === null ? atMs : batch.plannedAtMs) < run.measureFromMs) {
      tally.messages.warmup += count;
      return;
    }
    run.lastMessageAtMs = atMs;
    tally.rtt.recordMs(atMs - batch.sentAtMs, count);
    if (run.pacer !== null) tally.plannedToReply.recordMs(atMs - batch.plannedAtMs, count);
  }

  /**
   * The shortcut for a chunk that holds nothing but the echoes that are due.
   * @param {Buffer} chunk @param {number} length @param {number} atMs
   * @returns {boolean} Whether it was one.
   */
  takeEchoes(chunk, length, atMs) {
    const { inFlight, outbox } = this;
    if (inFlight.oldest === null || outbox.ring === null || this.run.script.expect !== null) return false;
    const count = this.link.inbox.matchEchoes(
      chunk,
      length,
      outbox.ring,
      this.owner,
      inFlight.oldest.firstNumber,
      inFlight.inOrder,
    );
    if (count > 0) inFlight.answerOldest(count, atMs, this);
    return count !== -1;
  }

  /** @param {number} number */
  payloadOf(number) {
    return this.outbox.ring?.payloadOf(this.owner, number);
  }

  /** Whether a message that answers nothing is of the server's own making, and no late or foreign echo. @param {Buffer} payload */
  isStray(payload) {
    return !(this.run.expectsEchoes && this.outbox.ring?.resembles(payload));
  }

  /**
   * @param {Buffer} payload
   * @param {number} atMs
   * @returns {boolean} Whether the message was a reply.
   */
  answer(payload, atMs) {
    const { run, inFlight } = this;
    if (run.expectsEchoes)
      return this.outbox.ring?.resembles(payload) !== false && inFlight.answerEcho(payload, atMs, this);
    if (inFlight.oldest === null || inFlight.oldest.sentAtMs > atMs) return false;
    if (run.script.expect?.test(payload.toString()) === false) return false;
    inFlight.answerOldest(1, atMs, this);
    return true;
  }

  /**
   * Counts the messages that have waited too long as lost.
   * @param {number} atMs
   * @returns {Failure | null} Why the connection is of no further use, if so.
   */
  expire(atMs) {
    const { run, inFlight, outbox, link } = this;
    const beforeMs = atMs - run.plan.timeoutMs;
    if (outbox.askedAtMs !== 0 && outbox.askedAtMs < beforeMs)
      run.onGeneratorFault('it gave no payload within --timeout');
    const waitingCount = inFlight.inOrder;
    const silentCount = inFlight.expireInOrder(beforeMs);
    const lostCount = silentCount + inFlight.expireOvertaken(beforeMs);
    if (lostCount > 0) {
      run.tally.messages.lost += lostCount;
      if (this.#hadLookalikes) run.tally.messages.unplaced += lostCount;
      run.noteError(this.connection, NO_REPLY, lostCount);
    }
    if (silentCount === 0) return link.congestedAtMs !== 0 && link.congestedAtMs < beforeMs ? NOT_READING : null;
    // Going on is safe only where a late reply could not pass for the reply to a later message.
    const givesUp = this.isSilent || 2 * waitingCount > this.#distinct;
    this.isSilent = true;
    return givesUp ? NO_REPLY : null;
  }
}
