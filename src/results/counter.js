import { addCounts, sumOf, takeCounts, thousandths } from '../base/numbers.js';
import { ConnectionCounter } from './connections.js';
import { DeliveryCounter } from './deliveries.js';
import { EventCounter } from './events.js';
import { Growth } from './growth.js';
import { RateMeter } from './rate-meter.js';
import { emptyRecording, noCounts } from './recording.js';
import { StepCounter } from './steps.js';
import { Timings } from './timings.js';

/** @import { Turn } from './rate-meter.js' */
/** @import { PackedRecording } from './recording.js' */

/** A handshake that takes longer has more in it than the way there and back. */
const LONGEST_DISTANCE_MS = 100;

/** Counts and times what one worker's users do to one target. */
export class Counter {
  /** Messages that wait for a reply. */
  unansweredCount = 0;
  /** The server has sent something that answers nothing. */
  hasHeardStray = false;
  #messages = noCounts().messages;
  #expected = noCounts().expected;
  #bytes = noCounts().bytes;
  /** @type {Record<string, number>} */
  #errors = {};
  /** @type {Record<string, string>} */
  #errorDetails = {};
  /** @type {string | null} */
  #strayExample = null;
  #timings = new Timings();
  #rtt = this.#timings.named('rtt');
  #plannedToReply = this.#timings.named('plannedToReply');
  #plannedToSent = this.#timings.named('plannedToSent');
  steps = new StepCounter(this.#timings);
  deliveries = new DeliveryCounter(this.#timings.named('delivery'));
  events = new EventCounter();
  growth = new Growth();
  #messageRate;
  #byteRate;
  #clock;
  #isPaced;
  #hasSentOneWay = false;
  #measureFromMs = Number.POSITIVE_INFINITY;
  #windowEndMs = Number.POSITIVE_INFINITY;
  #excusedUntilMs = Number.NEGATIVE_INFINITY;
  #lastMessageAtMs = Number.NEGATIVE_INFINITY;

  /**
   * @param {import('./trial-clock.js').TrialClock} clock
   * @param {{ isPaced: boolean, messageStepMs: number, connectionStepMs: number }} pace
   */
  constructor(clock, { isPaced, messageStepMs, connectionStepMs }) {
    this.#clock = clock;
    this.#isPaced = isPaced;
    this.connections = new ConnectionCounter(clock, connectionStepMs, {
      timings: this.#timings,
      events: this.events,
      growth: isPaced ? null : this.growth,
    });
    this.#messageRate = new RateMeter(messageStepMs);
    this.#byteRate = new RateMeter(messageStepMs);
  }

  get tally() {
    const { deliveries } = this;
    return deliveries.tally;
  }

  /** On the trial's clock. */
  get lastMessageMs() {
    return this.#clock.read(this.#lastMessageAtMs);
  }

  /** @param {Turn} turn */
  beginSending(turn) {
    this.#measureFromMs = Math.min(this.#measureFromMs, turn.measureFromMs);
    this.#windowEndMs = turn.windowEndMs ?? Number.POSITIVE_INFINITY;
    this.growth.beginTurn();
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

  /** @param {Partial<PackedRecording['expected']>} counts Of failures that have been counted as such. */
  countExpected(counts) {
    addCounts(this.#expected, counts);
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
    this.#hasSentOneWay = true;
    this.#messages.oneWay++;
    this.#settle(1, plannedAtMs, atMs);
  }

  /**
   * A pong takes no longer than the quickest handshake, unless it has waited behind our messages.
   * @param {number} tookMs
   * @param {number} readAtMs
   */
  noteConfirmed(tookMs, readAtMs) {
    const backlogMs = tookMs - Math.min(this.connections.quickestHandshakeMs, LONGEST_DISTANCE_MS);
    if (this.#hasSentOneWay && backlogMs > 0)
      for (const meter of [this.#messageRate, this.#byteRate]) meter.noteBacklog(backlogMs, readAtMs);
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

  /**
   * @param {string} name Of the step.
   * @param {() => string} example
   */
  countDoubtfulWait(name, example) {
    this.steps.declare(name).counts.doubtful++;
    this.#strayExample ??= example();
  }

  /** @param {number} atMs */
  isMeasured(atMs) {
    return atMs >= this.#measureFromMs;
  }

  /**
   * Paced load goes by when it was due, as its replies do.
   * @param {number} beganAtMs
   * @param {number} atMs
   */
  isWaitMeasured(beganAtMs, atMs) {
    return this.isMeasured(this.#isPaced ? beganAtMs : atMs);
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
    this.#hasSentOneWay = true;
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
    this.growth.note(atMs - sentAtMs);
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
    const { sent, answered } = this.#messages;
    return { ...this.connections.peek(), sent, answered };
  }

  /**
   * Hands over what has been counted since the last call, as one second of a series.
   * @param {number} second
   * @param {number} readingMs
   * @param {number} generatorCpuMs
   * @returns {PackedRecording}
   */
  take(second, readingMs, generatorCpuMs) {
    const ofConnections = this.connections.take(readingMs);
    const { connections } = ofConnections;
    const messages = takeCounts(this.#messages);
    const timings = this.#timings.take();
    const errors = this.#errors;
    this.#errors = {};
    const entry = {
      second,
      open: connections.peak,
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
      ...ofConnections,
      messages,
      expected: takeCounts(this.#expected),
      bytes: takeCounts(this.#bytes),
      errors,
      errorDetails: { ...this.#errorDetails },
      strayExample: this.#strayExample,
      timings,
      steps: this.steps.take(),
      series: [entry],
    };
  }

  /** @returns {PackedRecording['spans']} */
  finishSpans() {
    return {
      connections: this.connections.finishSpan(),
      messages: this.#messageRate.finish(),
      bytes: this.#byteRate.finish(),
    };
  }
}
