import { takeCounts, thousandths } from '../base/numbers.js';
import { OpenGauge } from './open-timeline.js';
import { RateMeter } from './rate-meter.js';
import { noCounts } from './recording.js';

/** Counts and times one worker's connections to one target. */
export class ConnectionCounter {
  quickestHandshakeMs = Number.POSITIVE_INFINITY;
  #counts = noCounts().connections;
  #negotiated = {};
  #onlineMs = 0;
  #gauge = new OpenGauge();
  #rate;
  #clock;
  #timings;
  #handshake;
  #events;
  #growth;

  /**
   * @param {import('./trial-clock.js').TrialClock} clock
   * @param {number} stepMs From one paced connection to the next.
   * @param {object} shared
   * @param {import('./timings.js').Timings} shared.timings
   * @param {import('./events.js').EventCounter} shared.events
   * @param {import('./growth.js').Growth | null} shared.growth Null where paced messages show it instead.
   */
  constructor(clock, stepMs, { timings, events, growth }) {
    this.#clock = clock;
    this.#rate = new RateMeter(stepMs);
    this.#timings = timings;
    this.#handshake = timings.named('handshake');
    this.#events = events;
    this.#growth = growth;
  }

  get openCount() {
    return this.#gauge.count;
  }

  /** @param {import('./rate-meter.js').Turn} turn */
  beginTurn(turn) {
    this.#rate.beginTurn(turn);
  }

  /**
   * @param {number | null} handshakeMs Null for a connection of the warm-up.
   * @param {number} dueAtMs
   * @param {number} atMs
   */
  countOpened(handshakeMs, dueAtMs, atMs) {
    this.#onlineMs = this.#clock.read(atMs);
    if (handshakeMs !== null) this.quickestHandshakeMs = Math.min(this.quickestHandshakeMs, handshakeMs);
    this.#open(handshakeMs, this.#onlineMs);
    this.#rate.note(1, dueAtMs, atMs);
    if (handshakeMs !== null) this.#growth?.note(handshakeMs);
  }

  /**
   * A reconnect is in no rate, and does not put off the time at which all were online.
   * @param {number} handshakeMs
   * @param {number} atMs
   */
  countReopened(handshakeMs, atMs) {
    this.#open(handshakeMs, this.#clock.read(atMs));
  }

  /**
   * @param {number | null} handshakeMs
   * @param {number} readingMs
   */
  #open(handshakeMs, readingMs) {
    this.#counts.attempted++;
    this.#counts.opened++;
    this.#gauge.change(1, readingMs);
    if (handshakeMs === null) this.#counts.warmup++;
    else this.#handshake.recordMs(handshakeMs, 1);
  }

  /** @param {number} outageMs */
  countReconnected(outageMs) {
    this.#counts.reconnected++;
    this.#timings.named('outage').recordMs(outageMs, 1);
  }

  countStranded() {
    this.#counts.stranded++;
  }

  /** @param {import('./recording.js').PackedRecording['negotiated']} negotiated */
  noteNegotiated(negotiated) {
    this.#negotiated = negotiated;
  }

  /** @param {number} atMs */
  noteClosed(atMs) {
    this.#gauge.change(-1, this.#clock.read(atMs));
  }

  countFailed() {
    this.#counts.attempted++;
    this.#counts.failed++;
  }

  countDropped() {
    this.#counts.dropped++;
    this.#events.count('dropped', 1);
  }

  countAbandoned() {
    this.#counts.abandoned++;
  }

  /** @param {number} count */
  countUntried(count) {
    this.#counts.untried += count;
  }

  peek() {
    const { opened, failed } = this.#counts;
    return { open: this.openCount, opened, failed };
  }

  /**
   * Its part of a recording, counted since the last call.
   * @param {number} readingMs
   */
  take(readingMs) {
    const { samples, peak } = this.#gauge.take(readingMs);
    return {
      connections: { ...takeCounts(this.#counts), peak },
      open: samples,
      onlineMs: thousandths(this.#onlineMs),
      negotiated: this.#negotiated,
    };
  }

  finishSpan() {
    return this.#rate.finish();
  }
}
