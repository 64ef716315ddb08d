import { InFlight } from './in-flight.js';
import { GeneratedOutbox, RingOutbox } from './outbox.js';

/** @import { Connection } from './connection.js' */
/** @import { Failure } from './upgrade.js' */

/** @type {Failure} */
const NO_REPLY = { code: 'reply-timeout', detail: 'no reply came within --timeout' };
/** @type {Failure} */
const NOT_READING = { code: 'send-timeout', detail: 'the server read nothing for a whole --timeout' };
/** @type {Buffer[]} */
const NO_RING = [];

/** The timed messages of one connection: sending them, pairing them with replies, and giving them up. */
export class Exchange {
  inFlight = new InFlight();
  /** A message has timed out, and nothing has been answered since. */
  isSilent = false;
  /** When the next message is due under --interval. */
  dueAtMs = 0.5;

  /** @param {Connection} connection @param {number} windowBits */
  constructor(connection, windowBits) {
    const { script, plan } = connection.run;
    this.connection = connection;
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
    if (plannedAtMs < run.measureFromMs) tally.messages.warmup += count;
    else if (pacer !== null) tally.plannedToSent.recordMs(sentAtMs - Math.max(plannedAtMs, pacer.unblockedAtMs), count);
    if (run.expectsReplies)
      this.inFlight.add(firstNumber, count, sentAtMs, plannedAtMs, run.expectsEchoes ? payload : null);
    else run.lastMessageAtMs = sentAtMs;
  }

  /** @param {import('./in-flight.js').Batch} batch @param {number} count @param {number} atMs */
  recordReplies(batch, count, atMs) {
    const { run } = this;
    const { tally } = run;
    this.isSilent = false;
    tally.messages.answered += count;
    if (batch.plannedAtMs < run.measureFromMs) return;
    run.lastMessageAtMs = atMs;
    tally.rtt.recordMs(atMs - batch.sentAtMs, count);
    if (run.pacer !== null) tally.plannedToReply.recordMs(atMs - batch.plannedAtMs, count);
  }

  /**
   * @param {Buffer} payload
   * @param {number} atMs
   * @returns {boolean} Whether the message was a reply.
   */
  answer(payload, atMs) {
    const { run, inFlight } = this;
    if (run.expectsEchoes) return inFlight.answerEcho(payload, this.outbox.ring?.payloads ?? NO_RING, atMs, this);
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
      run.noteError(this.connection, NO_REPLY, lostCount);
    }
    if (silentCount === 0) return link.congestedAtMs !== 0 && link.congestedAtMs < beforeMs ? NOT_READING : null;
    // Going on is safe only where a late reply could not pass for the reply to a later message.
    const tellsLateFromNew =
      run.expectsEchoes && 2 * waitingCount <= (outbox.ring?.distinct ?? Number.POSITIVE_INFINITY);
    const givesUp = this.isSilent || !tellsLateFromNew;
    this.isSilent = true;
    return givesUp ? NO_REPLY : null;
  }
}
