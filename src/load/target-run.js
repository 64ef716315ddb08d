import { milestone, nowMs } from '../base/clock.js';
import { thousandths } from '../base/numbers.js';
import { negotiatedTls } from '../base/tls.js';
import { holdsOpen, isPaced, startsTogether } from '../plan/schedule.js';
import { numberInWhole } from '../plan/split.js';
import { Tally } from '../results/tally.js';
import { ReaderPool } from '../wire/frame-reader.js';
import { Connection } from './connection.js';
import { Dialer } from './dialer.js';
import { Opener } from './opener.js';
import { Pacer } from './pacer.js';
import { withoutSecrets } from './secrets.js';

/** @import { Failure } from './upgrade.js' */

const MOST_QUOTED_CHARS = 200;
/** How long after the window a late generator may go on sending what was planned inside it. */
const OVERTIME_MS = 1000;

/** One worker's part of the load on one URL. */
export class TargetRun {
  tally = new Tally();
  /** All that can be open at once are ready, or have failed. */
  settled = milestone();
  /** All are through with their timed messages. */
  finished = milestone();
  ended = milestone();
  measureFromMs = 0.5;
  sendUntilMs = Number.POSITIVE_INFINITY;
  giveUpSendingAtMs = Number.POSITIVE_INFINITY;
  lastMessageAtMs = 0.5;
  openCount = 0;
  /** @type {Set<Connection>} */
  #connections = new Set();
  /** @type {Set<string>} */
  #explainedCodes = new Set();
  /** @type {Connection[]} */
  #due = [];
  #hasOpenedAny = false;
  #settledCount = 0;
  #finishedCount = 0;
  #originMs = 0.5;
  #onlineAtMs = 0.5;
  #endedAtMs = 0;

  /**
   * @param {import('./worker-job.js').WorkerJob} job
   * @param {number} urlIndex
   * @param {import('./script.js').Script} script
   * @param {(message: string) => void} onGeneratorFault
   */
  constructor({ plan, part, routes, socketsPerUrl }, urlIndex, script, onGeneratorFault) {
    this.plan = plan;
    this.part = part;
    this.urlIndex = urlIndex;
    this.script = script;
    this.onGeneratorFault = onGeneratorFault;
    this.holdsOpen = holdsOpen(plan);
    this.startsTogether = startsTogether(plan);
    this.isSending = !this.startsTogether;
    this.expectsReplies = plan.reply !== 'none';
    this.expectsEchoes = plan.reply === 'echo';
    this.takesAnyMessage = plan.reply === 'any' && plan.expect === null;
    this.dialer = new Dialer(plan, plan.urls[urlIndex], routes[urlIndex]);
    this.readers = new ReaderPool({ isServer: false, maxPayload: script.maxPayload });
    this.pacer = isPaced(plan) ? new Pacer(this) : null;
    this.opener = new Opener(plan, part, socketsPerUrl, (own) => this.#start(own));
    this.ownAmount = this.opener.amount;
    this.#rehearse();
  }

  /** V8 takes fields for constants and small integers until they change, and would recompile the hot path in mid-run. */
  #rehearse() {
    this.tally.rtt.recordMs(0.1, 1);
    this.tally.rtt.recordMs(10_000, 1000);
    this.takeRecording(0, 0);
  }

  /** @param {number} own */
  #start(own) {
    const { data, amount } = this.plan;
    const number = numberInWhole(own, this.part);
    const row = data?.rows[this.urlIndex * this.ownAmount + own];
    /** @param {string} name */
    const values = (name) => row?.[data?.columns.indexOf(name) ?? -1] ?? String(this.urlIndex * amount + number);
    this.#connections.add(new Connection(this, number, values));
  }

  /** @param {number} originMs */
  open(originMs) {
    this.#originMs = this.#onlineAtMs = this.measureFromMs = originMs;
    this.opener.begin(originMs);
  }

  /** Lets the connections that waited for each other send. @param {number} startMs */
  startSending(startMs) {
    const { warmupMs, durationMs } = this.plan;
    this.measureFromMs = startMs + warmupMs;
    this.sendUntilMs = this.measureFromMs + (durationMs ?? Number.POSITIVE_INFINITY);
    this.giveUpSendingAtMs = this.sendUntilMs + OVERTIME_MS;
    this.isSending = true;
    this.pacer?.beginAt(startMs);
    for (const connection of this.#connections) connection.advance(nowMs());
  }

  /** @param {Connection} connection @param {number} handshakeMs @param {number} atMs @param {string} [extensions] */
  onOpened(connection, handshakeMs, atMs, extensions) {
    const { connections, handshake } = this.tally;
    connections.attempted++;
    connections.opened++;
    connections.peak = Math.max(connections.peak, ++this.openCount);
    handshake.recordMs(handshakeMs, 1);
    this.#onlineAtMs = atMs;
    if (!this.#hasOpenedAny) {
      this.tally.negotiated = { ...negotiatedTls(connection.link.socket), extensions };
      this.#hasOpenedAny = true;
    }
    this.opener.noteOutcome(false);
    this.opener.handshakingCount--;
    this.opener.fill();
  }

  /** @param {Connection} connection @param {Failure} failure */
  onFailed(connection, failure) {
    this.tally.connections.attempted++;
    this.tally.connections.failed++;
    this.noteError(connection, failure, 1);
    this.opener.noteOutcome(failure.code === 'handshake-timeout');
  }

  /** @param {Connection} connection @param {Failure} failure @param {number} count */
  noteError(connection, { code, detail, quote }, count) {
    this.tally.countError(code, count);
    if (this.#explainedCodes.has(code)) return;
    this.#explainedCodes.add(code);
    const said =
      quote && withoutSecrets(quote, this.plan, this.dialer.url, connection.values).slice(0, MOST_QUOTED_CHARS);
    this.tally.errorDetails[code] = said ? `${detail}: ${said}` : detail;
  }

  /**
   * Advances a connection once all sockets have been read. Writes that come together wake the server less often,
   * which the writer pays for.
   * @param {Connection} connection
   */
  advanceSoon(connection) {
    if (this.#due.push(connection) > 1) return;
    setImmediate(() => {
      for (const due of this.#due.splice(0)) due.advance(nowMs());
    });
  }

  onSettled() {
    if (++this.#settledCount >= Math.min(this.opener.mostOpen, this.opener.amount)) this.settled.reach();
  }

  onFinished() {
    if (++this.#finishedCount >= this.opener.amount) this.finished.reach();
  }

  /** @param {Connection} connection @param {boolean} hadOpened */
  onEnded(connection, hadOpened) {
    this.#connections.delete(connection);
    this.opener.liveCount--;
    if (hadOpened) this.openCount--;
    else this.opener.handshakingCount--;
    this.opener.fill();
    this.#checkEnded();
  }

  #checkEnded() {
    if (this.#connections.size > 0 || this.opener.startedCount < this.opener.amount) return;
    this.#endedAtMs ||= nowMs();
    this.pacer?.cancel();
    for (const { reach } of [this.settled, this.finished, this.ended]) reach();
  }

  /** @param {(connection: Connection) => void} act */
  forEachConnection(act) {
    for (const connection of this.#connections) act(connection);
  }

  windDown() {
    this.holdsOpen = false;
    this.giveUpSendingAtMs = nowMs();
    this.sendUntilMs = Math.min(this.sendUntilMs, nowMs());
    this.opener.cancel();
    this.pacer?.cancel();
    this.forEachConnection((connection) => connection.windDown());
    this.#checkEnded();
  }

  /**
   * Hands over what has been counted since the last call.
   * @param {number} second
   * @param {number} cpuMs
   * @returns {import('../results/tally.js').PackedRecording}
   */
  takeRecording(second, cpuMs) {
    const counted = this.tally.pack(second, cpuMs);
    this.tally = new Tally();
    this.tally.connections.peak = this.openCount;
    const since = (/** @type {number} */ fromMs, /** @type {number} */ toMs) => thousandths(Math.max(0, toMs - fromMs));
    const endMs = this.#endedAtMs || nowMs();
    const isTimed = this.plan.durationMs !== null && this.isSending;
    const windowEndMs = isTimed ? Math.min(this.sendUntilMs, endMs) : this.lastMessageAtMs;
    return {
      ...counted,
      elapsedMs: since(this.#originMs, endMs),
      onlineMs: since(this.#originMs, this.#onlineAtMs),
      window: {
        startMs: since(this.#originMs, this.measureFromMs),
        elapsedMs: since(this.measureFromMs, windowEndMs),
        drainMs: since(windowEndMs, this.lastMessageAtMs),
      },
    };
  }
}
