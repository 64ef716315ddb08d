import { nowMs } from '../base/clock.js';
import { clientFrame, closePayload, joined, OPCODE, serverFramePieces } from '../wire/frames.js';
import { Exchange } from './exchange.js';
import { Link } from './link.js';

/** @import { Failure } from './upgrade.js' */

// A connection's life, in order. It may skip phases, and never goes back.
const HANDSHAKE = 0;
/** Waits for a pong: what comes before it is a greeting, which could otherwise pass for a reply. */
const GREETING = 1;
/** Waits for the first messages to be acknowledged, for the same reason. */
const LOGGING_IN = 2;
const READY = 3;
const SENDING = 4;
const HOLDING = 5;
const CLOSING = 6;
/** Lets the server end TCP first, which keeps TIME_WAIT off our ports. */
const LINGERING = 7;
const ENDED = 8;

/** How long to wait for what a server need not do: acknowledge a message, or hang up. */
const COURTESY_MS = 1000;
const ORDERLY_CLOSE_CODES = [1000, 1001, 1005];
const PING = clientFrame(OPCODE.ping, Buffer.alloc(0));
const CLOSE = clientFrame(OPCODE.close, closePayload(1000));
const CLOSE_ECHO = joined(serverFramePieces(OPCODE.close, closePayload(1000)));

/** The one state machine of every workload. */
export class Connection {
  phase = HANDSHAKE;
  arrivedAtMs = 0.5;
  /** @type {Exchange | null} */
  exchange = null;
  /** Pongs in GREETING, acknowledgements in LOGGING_IN. */
  #awaitedCount = 0;
  phaseBeganAtMs = 0.5;

  /**
   * @param {import('./target-run.js').TargetRun} run
   * @param {number} number Its place in the whole plan.
   * @param {import('../plan/template.js').Values} values
   */
  constructor(run, number, values) {
    this.run = run;
    this.number = number;
    this.values = values;
    this.link = new Link(this);
  }

  get isSending() {
    return this.phase === SENDING;
  }

  /** @param {Buffer} chunk @param {number} length @param {number} atMs */
  onBytes(chunk, length, atMs) {
    const { exchange, phase, run } = this;
    const { inbox } = this.link;
    if (phase === SENDING && exchange?.takeEchoes(chunk, length, atMs)) {
      if (run.pacer === null) run.advanceSoon(this);
      else this.advance(atMs);
    } else if (phase === CLOSING && inbox.atFrameBoundary && CLOSE_ECHO.compare(chunk, 0, length) === 0) {
      this.#enter(LINGERING, atMs);
    } else if (phase < LINGERING) inbox.parse(chunk, 0, length, atMs);
  }

  /** @param {number} atMs */
  onUpgraded(atMs) {
    this.#enter(GREETING, atMs);
    if (!this.run.takesAnyMessage || this.run.plan.messages === 0) return;
    this.#awaitedCount = 1;
    this.link.write(PING);
  }

  /** @param {number} phase @param {number} atMs */
  #enter(phase, atMs) {
    const { phase: from, run } = this;
    this.phase = phase;
    this.phaseBeganAtMs = atMs;
    if (from < READY && phase >= READY) run.onSettled();
    if (from < HOLDING && phase >= HOLDING) run.onFinished();
  }

  /** Takes every step that is now possible. @param {number} atMs */
  advance(atMs) {
    const { run } = this;
    if (this.phase < SENDING) this.#prepare(atMs);
    const { exchange } = this;
    if (this.phase !== SENDING) return;
    if (exchange !== null && run.pacer === null) exchange.refill(atMs);
    if (exchange === null || exchange.isDone) {
      if (run.holdsOpen) this.#enter(HOLDING, atMs);
      else this.close(atMs);
    } else if (!run.expectsReplies && run.pacer === null && exchange.outstanding === 0) {
      // No reply will come to drive the loop on.
      run.advanceSoon(this);
    }
  }

  /** @param {number} atMs */
  #prepare(atMs) {
    const { run } = this;
    const { firstMessages, messages } = run.plan;
    if (this.phase === GREETING && this.#awaitedCount <= 0) {
      if (firstMessages.length > 0) this.link.write(run.script.firstFrames(this.values, this.link.windowBits));
      this.#awaitedCount = run.expectsReplies && messages !== 0 ? firstMessages.length : 0;
      this.#enter(LOGGING_IN, atMs);
    }
    if (this.phase === LOGGING_IN && this.#awaitedCount <= 0) {
      if (messages !== 0) this.exchange = new Exchange(this);
      this.#enter(READY, atMs);
    }
    if (this.phase === READY && run.isSending) {
      this.#enter(SENDING, atMs);
      if (this.exchange !== null) run.pacer?.join(this.exchange, atMs);
    }
  }

  /** @param {Buffer} payload */
  onMessage(payload) {
    const { messages } = this.run.tally;
    if (this.phase === SENDING && this.exchange?.answer(payload, this.arrivedAtMs)) return;
    messages.unsolicited++;
    if (this.phase === LOGGING_IN) this.#awaitedCount--;
    else if (this.phase >= SENDING && this.exchange?.isStray(payload)) messages.stray++;
  }

  /** @param {Buffer} payload */
  onPing(payload) {
    this.link.notePing(payload);
  }

  onPong() {
    if (this.phase === GREETING) this.#awaitedCount--;
  }

  onParsed() {
    if (this.phase < CLOSING) this.link.answerPings();
    this.advance(nowMs());
  }

  onDrain() {
    if (this.phase === SENDING) this.exchange?.outbox.flush();
    this.advance(nowMs());
  }

  /** @param {number} code @param {Buffer} reason */
  onCloseFrame(code, reason) {
    if (this.phase >= LINGERING) return;
    // Where nothing awaits a reply, a refused login shows only in this code, which may cross our own Close.
    const isRefusal = this.run.plan.messages === 0 && !ORDERLY_CLOSE_CODES.includes(code);
    if (isRefusal || !this.#isThrough) {
      this.#countDrop({ code: `closed-${code}`, detail: 'the server sent Close', quote: reason.toString() });
    }
    if (this.phase < CLOSING) this.link.write(clientFrame(OPCODE.close, closePayload(code)));
    this.#enter(LINGERING, nowMs());
  }

  /** @param {NodeJS.ErrnoException} error */
  onInvalidFrame(error) {
    const tooBig =
      error.code === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH' || error.code === 'WS_ERR_UNSUPPORTED_DATA_PAYLOAD_LENGTH';
    const detail = tooBig ? `the server sent a message of over ${this.run.script.maxPayload} bytes` : error.message;
    this.fail({ code: tooBig ? 'message-too-big' : 'invalid-frame', detail });
  }

  /** @param {Failure} failure */
  onSocketGone(failure) {
    this.link.socket.destroy();
    if (this.phase >= CLOSING) this.#end();
    else this.link.inbox.whenParsed(() => this.fail(failure));
  }

  /** @param {Failure} failure */
  fail(failure) {
    if (this.phase === HANDSHAKE) this.run.onFailed(this, failure);
    else if (!this.#isThrough) this.#countDrop(failure);
    this.#end();
  }

  /** Whether we have closed, or were about to. */
  get #isThrough() {
    const { holdsOpen, plan } = this.run;
    return this.phase >= CLOSING || (!holdsOpen && (plan.messages === 0 || this.exchange?.isDone));
  }

  /** @param {Failure} failure */
  #countDrop(failure) {
    const { tally } = this.run;
    tally.connections.dropped++;
    tally.messages.lost += this.exchange?.undelivered ?? 0;
    this.run.noteError(this, failure, 1);
  }

  /** @param {number} atMs */
  close(atMs) {
    if (this.phase >= CLOSING) return;
    this.link.write(CLOSE);
    this.#enter(this.exchange?.isSilent ? LINGERING : CLOSING, atMs);
  }

  /** Sends nothing more, and closes once the replies are in. */
  windDown() {
    this.exchange?.stopSending();
    if (this.phase === HANDSHAKE) this.#end();
    else if (this.phase === SENDING) this.advance(nowMs());
    else this.close(nowMs());
  }

  /** Ends at once, by our own choice. @param {Failure} failure Why its unanswered messages are lost. */
  abandon(failure) {
    const lostCount = this.phase === SENDING ? (this.exchange?.inFlight.count ?? 0) : 0;
    this.run.tally.messages.lost += lostCount;
    if (lostCount > 0) this.run.noteError(this, failure, lostCount);
    this.#end();
  }

  /** @param {number} atMs */
  checkTimeouts(atMs) {
    const { phase, run } = this;
    const waitedMs = atMs - this.phaseBeganAtMs;
    if (phase === SENDING) {
      const failure = this.exchange?.expire(atMs);
      if (failure && run.expectsReplies) {
        if (run.holdsOpen || this.exchange?.hasMoreToSend) run.tally.connections.abandoned++;
        this.abandon(failure);
      } else if (failure) this.fail(failure);
      else if (run.expectsReplies) this.advance(atMs);
    } else if (phase === HANDSHAKE || phase === CLOSING) {
      if (waitedMs < run.plan.timeoutMs) return;
      if (phase === CLOSING)
        run.noteError(this, { code: 'close-timeout', detail: 'our Close was not answered within --timeout' }, 1);
      this.fail({ code: 'handshake-timeout', detail: 'the upgrade was not answered within --timeout' });
    } else if (waitedMs >= Math.min(COURTESY_MS, run.plan.timeoutMs)) {
      this.#awaitedCount = 0;
      if (phase === LINGERING) this.#end();
      else if (phase < READY) this.advance(atMs);
    }
  }

  #end() {
    if (this.phase === ENDED) return;
    const hadOpened = this.phase !== HANDSHAKE;
    this.link.destroy();
    this.#enter(ENDED, 0.5);
    this.run.onEnded(this, hadOpened);
  }
}
