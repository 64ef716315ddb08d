import { addCounts, sumOf, thousandths } from '../base/numbers.js';
import { DeliveryCounter } from './deliveries.js';
import { EventCounter } from './events.js';
import { OpenGauge } from './open-timeline.js';
import { RateMeter } from './rate-meter.js';
import { emptyRecording, noCounts } from './recording.js';
import { StepCounter } from './steps.js';
import { Timings } from './timings.js';

/** @import { Turn } from './rate-meter.js' */
/** @import { PackedRecording } from './recording.js' */

/**
 * Returns a copy of some counts, and sets them to zero.
 * @template {Record<string, number>} T
 * @param {T} counts
 */
function takeCounts(counts) {
  const taken = { ...counts };
  for (const name in counts) /** @type {Record<string, number>} */ (counts)[name] = 0;
  return taken;
}

/** Counts and times what one worker's users do to one target. */
export class Counter {
  /** Messages that wait for a reply. */
  unansweredCount = 0;
  /** The server has sent something that answers nothing. */
  hasHeardStray = false;
  #connections = noCounts().connections;
  #messages = noCounts().messages;
  #expected = noCounts().expected;
  #bytes = noCounts().bytes;
  /** @type {Record<string, number>} */
  #errors = {};
  /** @type {Record<string, string>} */
  #errorDetails = {};
  /** @type {string | null} */
  #strayExample = null;
  #negotiated = {};
  #timings = new Timings();
  #handshake = this.#timings.named('handshake');
  #rtt = this.#timings.named('rtt');
  #plannedToReply = this.#timings.named('plannedToReply');
  #plannedToSent = this.#timings.named('plannedToSent');
  steps = new StepCounter(this.#timings);
  deliveries = new DeliveryCounter(this.#timings.named('delivery'));
  events = new EventCounter();
  #gauge = new OpenGauge();
  #connectionRate;
  #messageRate;
  #byteRate;
  #clock;
  #isPaced;
  #measureFromMs = Number.POSITIVE_INFINITY;
  #windowEndMs = Number.POSITIVE_INFINITY;
  #excusedUntilMs = Number.NEGATIVE_INFINITY;
  #lastMessageAtMs = Number.NEGATIVE_INFINITY;
  #onlineMs = 0;
  /** How long this turn's first and last paced answers took. */
  #firstTookMs = Number.NaN;
  #lastTookMs = Number.NaN;

  /**
   * @param {import('./trial-clock.js').TrialClock} clock
   * @param {{ isPaced: boolean, messageStepMs: number, connectionStepMs: number }} pace
   */
  constructor(clock, { isPaced, messageStepMs, connectionStepMs }) {
    this.#clock = clock;
    this.#isPaced = isPaced;
    this.#connectionRate = new RateMeter(connectionStepMs);
    this.#messageRate = new RateMeter(messageStepMs);
    this.#byteRate = new RateMeter(messageStepMs);
  }

  get tally() {
    const { deliveries } = this;
    return deliveries.tally;
  }

  get openCount() {
    return this.#gauge.count;
  }

  /** How much longer the last answer of this turn took than the first. */
  get growthMs() {
    return this.#lastTookMs - this.#firstTookMs || 0;
  }

  /** @param {number} tookMs */
  #noteTook(tookMs) {
    if (Number.isNaN(this.#firstTookMs)) this.#firstTookMs = tookMs;
    this.#lastTookMs = tookMs;
  }

  /** On the trial's clock. */
  get lastMessageMs() {
    return this.#clock.read(this.#lastMessageAtMs);
  }

  /** @param {Turn} turn */
  beginOpening(turn) {
    this.#connectionRate.beginTurn(turn);
  }

  /** @param {Turn} turn */
  beginSending(turn) {
    this.#measureFromMs = Math.min(this.#measureFromMs, turn.measureFromMs);
    this.#windowEndMs = turn.windowEndMs ?? Number.POSITIVE_INFINITY;
    this.#firstTookMs = Number.NaN;
    this.#messageRate.beginTurn(turn);
    this.#byteRate.beginTurn(turn);
  }

  /** @param {number} atMs */
  isPastWindow(atMs) {
    return atMs >= this.#windowEndMs;
  }

  /**
   * Until then there was no connection to send on, which is not our own lateness.
   * @param {number} atMs
   */
  excuseUntil(atMs) {
    this.#excusedUntilMs = atMs;
  }

  /**
   * @param {number | null} handshakeMs Null for a connection of the warm-up.
   * @param {number} dueAtMs
   * @param {number} atMs
   */
  countOpened(handshakeMs, dueAtMs, atMs) {
    this.#connections.attempted++;
    this.#connections.opened++;
    this.#onlineMs = this.#clock.read(atMs);
    this.#gauge.change(1, this.#onlineMs);
    this.#connectionRate.note(1, dueAtMs, atMs);
    if (handshakeMs === null) this.#connections.warmup++;
    else this.#handshake.recordMs(handshakeMs, 1);
    if (handshakeMs !== null && !this.#isPaced) this.#noteTook(handshakeMs);
  }

  /**
   * A reconnect is in no rate, and does not put off the time at which all were online.
   * @param {number} handshakeMs
   * @param {number} atMs
   */
  countReopened(handshakeMs, atMs) {
    this.#connections.attempted++;
    this.#connections.opened++;
    this.#gauge.change(1, this.#clock.read(atMs));
    this.#handshake.recordMs(handshakeMs, 1);
  }

  /** @param {number} outageMs */
  countReconnected(outageMs) {
    this.#connections.reconnected++;
    this.#timings.named('outage').recordMs(outageMs, 1);
  }

  countStranded() {
    this.#connections.stranded++;
  }

  /** @param {Partial<PackedRecording['expected']>} counts Of failures that have been counted as such. */
  countExpected(counts) {
    addCounts(this.#expected, counts);
  }

  /** @param {PackedRecording['negotiated']} negotiated */
  noteNegotiated(negotiated) {
    this.#negotiated = negotiated;
  }

  /** @param {number} atMs */
  noteClosed(atMs) {
    this.#gauge.change(-1, this.#clock.read(atMs));
  }

  countFailed() {
    this.#connections.attempted++;
    this.#connections.failed++;
  }

  countDropped() {
    this.#connections.dropped++;
    this.events.count('dropped', 1);
  }

  countAbandoned() {
    this.#connections.abandoned++;
  }

  /** @param {number} count */
  countUntried(count) {
    this.#connections.untried += count;
  }

  /**
   * @param {number} count
   * @param {number} sentAtMs
   * @param {number} plannedAtMs
   */
  countSent(count, sentAtMs, plannedAtMs) {
    this.#messages.sent += count;
    this.unansweredCount += count;
    this.noteLateness(count, sentAtMs, plannedAtMs);
  }

  /** For a step's message, whose pass has had its lateness noted. */
  countRequest() {
    this.#messages.sent++;
    this.unansweredCount++;
  }

  /**
   * The same for one that awaits no reply.
   * @param {number} plannedAtMs
   * @param {number} atMs
   */
  countOneWay(plannedAtMs, atMs) {
    this.countRequest();
    this.#messages.oneWay++;
    this.#settle(1, plannedAtMs, atMs);
  }

  countUntimed() {
    this.#messages.untimed++;
  }

  /**
   * @param {number} count Below zero where a step takes one after all.
   * @param {() => string} [example]
   */
  countUnclaimed(count, example) {
    this.#messages.unclaimed += count;
    this.#strayExample ??= example?.() ?? null;
  }

  /** @param {number} atMs */
  isMeasured(atMs) {
    return atMs >= this.#measureFromMs;
  }

  /** @type {Counter['countSent']} */
  noteLateness(count, sentAtMs, plannedAtMs) {
    if (this.#isPaced && plannedAtMs >= this.#measureFromMs)
      this.#plannedToSent.recordMs(sentAtMs - Math.max(plannedAtMs, this.#excusedUntilMs), count);
  }

  /**
   * For messages that await no reply, and so are carried as they leave.
   * @type {Counter['countSent']}
   */
  countSentOneWay(count, sentAtMs, plannedAtMs) {
    this.countSent(count, sentAtMs, plannedAtMs);
    this.#messages.oneWay += count;
    this.#settle(count, plannedAtMs, sentAtMs);
  }

  /**
   * @param {number} count
   * @param {number} sentAtMs
   * @param {number} plannedAtMs
   * @param {number} atMs
   * @returns {boolean} Whether they are past the warm-up.
   */
  countReplies(count, sentAtMs, plannedAtMs, atMs) {
    this.#messages.answered += count;
    if (!this.#settle(count, plannedAtMs, atMs)) return false;
    this.#rtt.recordMs(atMs - sentAtMs, count);
    if (!this.#isPaced) return true;
    this.#plannedToReply.recordMs(atMs - plannedAtMs, count);
    this.#noteTook(atMs - sentAtMs);
    return true;
  }

  /**
   * @param {number} count
   * @param {number} plannedAtMs
   * @param {number} atMs
   * @returns {boolean} Whether they are past the warm-up.
   */
  #settle(count, plannedAtMs, atMs) {
    // A closed loop sends nothing while it waits, so a stall that reaches into the window shows only in this reply.
    const dueAtMs = this.#isPaced ? plannedAtMs : atMs;
    this.unansweredCount -= count;
    this.#messageRate.note(count, dueAtMs, atMs);
    if (dueAtMs < this.#measureFromMs) this.#messages.warmup += count;
    else this.#lastMessageAtMs = atMs;
    return dueAtMs >= this.#measureFromMs;
  }

  /** @param {number} count */
  countLost(count) {
    this.#messages.lost += count;
    this.events.count('lost', count);
    this.unansweredCount -= count;
  }

  /** @param {number} count */
  countUnplaced(count) {
    this.#messages.unplaced += count;
  }

  countGuess() {
    this.#messages.guessed++;
  }

  countSharedId() {
    this.#messages.sharedId++;
  }

  countUnacknowledged() {
    this.#messages.unacknowledged++;
  }

  /**
   * @param {'push' | 'stray' | 'lookalike'} kind
   * @param {() => string} [example] Only for a message that came where a reply might have.
   */
  countUnsolicited(kind, example) {
    const isFirstStray = kind !== 'push' && !this.hasHeardStray;
    this.#messages.unsolicited++;
    if (kind !== 'push') this.#messages.stray++;
    if (kind === 'lookalike') this.#messages.lookalikes++;
    if (example && (isFirstStray || this.#strayExample === null)) this.#strayExample = example();
    this.hasHeardStray ||= isFirstStray;
  }

  /**
   * @param {string} code
   * @param {number} count
   * @param {() => string} explain Called for the first of its kind.
   */
  countError(code, count, explain) {
    addCounts(this.#errors, { [code]: count });
    this.#errorDetails[code] ??= explain();
  }

  /** @param {number} count */
  countBytesSent(count) {
    this.#bytes.sent += count;
  }

  /** @param {number} count */
  countBytesReceived(count) {
    this.#bytes.received += count;
  }

  /**
   * Bytes that are load, as against those of handshakes, logins and closes.
   * @param {number} count
   * @param {number} atMs
   */
  noteThroughput(count, atMs) {
    this.#byteRate.note(count, atMs, atMs);
  }

  /** Counts that are in no recording yet. */
  peek() {
    const { opened, failed } = this.#connections;
    const { sent, answered } = this.#messages;
    return { open: this.openCount, opened, failed, sent, answered };
  }

  /**
   * Hands over what has been counted since the last call, as one second of a series.
   * @param {number} second
   * @param {number} readingMs
   * @param {number} generatorCpuMs
   * @returns {PackedRecording}
   */
  take(second, readingMs, generatorCpuMs) {
    const { samples, peak } = this.#gauge.take(readingMs);
    const connections = { ...takeCounts(this.#connections), peak };
    const messages = takeCounts(this.#messages);
    const timings = this.#timings.take();
    const errors = this.#errors;
    this.#errors = {};
    const entry = {
      second,
      open: peak,
      leastOpen: 0,
      opened: connections.opened,
      dropped: connections.dropped,
      reconnected: connections.reconnected,
      sent: messages.sent,
      answered: messages.answered,
      errors: sumOf(Object.values(errors), Number),
      generatorCpuMs,
      rtt: timings.rtt,
    };
    return {
      ...emptyRecording(),
      elapsedMs: thousandths(readingMs),
      onlineMs: thousandths(this.#onlineMs),
      connections,
      messages,
      expected: takeCounts(this.#expected),
      bytes: takeCounts(this.#bytes),
      errors,
      errorDetails: { ...this.#errorDetails },
      strayExample: this.#strayExample,
      negotiated: this.#negotiated,
      timings,
      steps: this.steps.take(),
      series: [entry],
      open: samples,
    };
  }

  /** @returns {PackedRecording['spans']} */
  finishSpans() {
    return {
      connections: this.#connectionRate.finish(),
      messages: this.#messageRate.finish(),
      bytes: this.#byteRate.finish(),
    };
  }
}
