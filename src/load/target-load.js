import { milestone } from '../base/clock.js';
import { holdsOpen, isPaced, pacedGroups, scheduleMs, startsTogether, stepsOf } from '../plan/schedule.js';
import { quoteSafely } from '../plan/secrets.js';
import { numberInWhole, shareOf } from '../plan/split.js';
import { Counter } from '../results/counter.js';
import { TrialClock } from '../results/trial-clock.js';
import { Connection } from '../transport/connection.js';
import { Dialer } from '../transport/dialer.js';
import { Heartbeat } from '../users/heartbeat.js';
import { User } from '../users/user.js';
import { ReaderPool } from '../wire/frame-reader.js';
import { Opener } from './opener.js';
import { Pacer } from './pacer.js';
import { Reporter } from './reporter.js';

/** @import { Crowd, Member, UserKind } from '../users/kind.js' */

/**
 * @typedef {object} Workplace What a worker's targets share.
 * @property {import('./ticker.js').Clock} clock
 * @property {import('./ticker.js').Ticker} ticker
 * @property {import('./deferred.js').Deferred} deferred
 * @property {(counter: Counter, isOvertime: (atMs: number) => boolean, index: number) => UserKind} makeKind
 */

/**
 * @typedef {object} Stretch A part of the schedule, or all of it.
 * @property {number} atMs When it starts.
 * @property {number} openingMs How long the trial had run when its schedule began.
 * @property {number} fromMs
 * @property {number | null} toMs Null to play to the end.
 */

/** How long after the window a late generator may go on sending what was planned inside it. */
const OVERTIME_MS = 1000;
const FOREVER = Number.POSITIVE_INFINITY;

/**
 * One worker's part of the load on one target.
 * @implements {Crowd}
 */
export class TargetLoad {
  isSending = false;
  #settled = milestone();
  #finished = milestone();
  #ended = milestone();
  /** All that can be open at once are ready, or have failed. */
  settled = this.#settled.reached;
  /** All are through with their timed messages. */
  finished = this.#finished.reached;
  ended = this.#ended.reached;
  #settledCount = 0;
  #finishedCount = 0;
  #hasOpenedAny = false;
  #isStopping = false;
  #overtimeAtMs = FOREVER;
  #listenerBeganAtMs = Number.NaN;
  #listenerSetupMs = Number.NaN;
  /** @type {unknown} Runs while the listener waits for another user to be ready. */
  #headStart;
  /** @type {import('../results/rate-meter.js').Turn | null} Begins for messages once a user is there to send them. */
  #awaitedTurn = null;
  /** @type {Set<Member>} */
  #users = new Set();
  #trialClock = new TrialClock();
  #job;
  #clock;
  #index;
  #deferred;
  #counter;
  #reporter;
  #kind;
  #transport;
  #opener;
  #pacers;

  /**
   * @param {import('./worker-job.js').WorkerJob} job
   * @param {number} index
   * @param {Workplace} workplace
   */
  constructor(job, index, { clock, ticker, deferred, makeKind }) {
    const { plan, routes } = job;
    const counter = new Counter(this.#trialClock, { isPaced: isPaced(plan), ...stepsOf(plan) });
    const wake = () => ticker.wake();
    const isOvertime = (/** @type {number} */ atMs) => atMs > this.#overtimeAtMs;
    this.holdsOpen = holdsOpen(plan);
    this.nowMs = clock.nowMs;
    this.#job = job;
    this.#clock = clock;
    this.#index = index;
    this.#deferred = deferred;
    this.#counter = counter;
    this.#reporter = new Reporter(counter, this.#trialClock, plan);
    this.#kind = makeKind(counter, isOvertime, index);
    const { url, handshake } = this.#kind.address(plan.urls[index], plan.handshake);
    const { maxPayload } = this.#kind;
    this.#transport = {
      dialer: new Dialer(handshake, url, routes[index]),
      readers: new ReaderPool({ isServer: false, maxPayload }),
      maxPayload,
      timeoutMs: plan.timeoutMs,
      nowMs: clock.nowMs,
      traffic: counter,
    };
    this.#opener = new Opener(job, { wake, start: (own, dueAtMs) => this.#startUser(own, dueAtMs) });
    this.#pacers = pacedGroups(plan, job.part).map(
      (group) => new Pacer(group, { wake, isOvertime, onUnstarved: (atMs) => counter.excuseUntil(atMs) }),
    );
    for (const task of [this.#opener, ...this.#pacers, this.#reporter]) ticker.add(task);
  }

  get hasHeardStray() {
    return this.#counter.hasHeardStray;
  }

  get growthMs() {
    return this.#counter.growthMs;
  }

  get tally() {
    return this.#counter.tally;
  }

  get hitFileLimit() {
    return this.#opener.hitFileLimit;
  }

  /** Messages and passing connections that the target has yet to deal with. Infinity while more are due. */
  get pendingCount() {
    if (this.#pacers.length > 0)
      return this.#pacers.every(({ hasCaughtUp }) => hasCaughtUp) ? this.#counter.unansweredCount : FOREVER;
    return this.#opener.hasCaughtUp ? this.#opener.liveCount : FOREVER;
  }

  /**
   * @param {number} own
   * @param {number} dueAtMs
   */
  #startUser(own, dueAtMs) {
    const { plan, part } = this.#job;
    const { data, amount, env } = plan;
    const group = plan.sharesUsers ? 0 : this.#index;
    const number = numberInWhole(own, part);
    const row = data?.rows[group * shareOf(amount, part) + own];
    /** @param {string} name */
    const values = (name) => row?.[data?.columns.indexOf(name) ?? -1] ?? env[name] ?? String(group * amount + number);
    const identity = { number, serial: this.#index * amount + number, values, dueAtMs, listens: dueAtMs === FOREVER };
    this.#users.add(new User(identity, this.#kind, this, this.#counter));
  }

  /** Opens the first connection ahead of the others, to hear whether the server speaks unasked. */
  openListener() {
    this.#listenerBeganAtMs = this.nowMs();
    if (!this.#opener.hasStartedAll) this.#opener.act();
  }

  /** Whether that connection is still setting up, listens, or is gone. */
  get listenerState() {
    if (this.#counter.openCount === 0 && this.#settledCount > 0) return 'gone';
    return this.#settledCount > 0 || this.#isStopping ? 'listening' : 'opening';
  }

  noteUnasked() {
    this.#kind.noteUnasked();
  }

  /**
   * Opens the connections that will start sending together.
   * @param {number} atMs
   */
  open(atMs) {
    this.#trialClock.run(atMs, 0);
    this.#counter.beginOpening({ startMs: atMs, startReadingMs: 0, measureFromMs: atMs, windowEndMs: null });
    this.#opener.play(atMs, FOREVER);
  }

  /**
   * Stops the trial's clock until its next turn.
   * @param {number} atMs
   */
  pause(atMs) {
    this.#trialClock.run(atMs, this.#trialClock.read(atMs), 0);
  }

  /** @param {Stretch} stretch */
  play({ atMs, openingMs, fromMs, toMs }) {
    if (this.#isStopping) return;
    const { plan } = this.#job;
    const zeroAtMs = atMs - fromMs;
    const untilMs = toMs ?? (plan.durationMs === null ? FOREVER : plan.warmupMs + plan.durationMs);
    const isWhole = fromMs === 0 && toMs === null;
    const turn = {
      startMs: atMs,
      startReadingMs: openingMs + fromMs,
      measureFromMs: untilMs > plan.warmupMs ? zeroAtMs + plan.warmupMs : FOREVER,
      windowEndMs: plan.durationMs === null ? null : zeroAtMs + untilMs,
      plannedEndMs: isWhole ? null : zeroAtMs + (toMs ?? scheduleMs(plan) ?? 0),
    };
    this.#trialClock.run(atMs, turn.startReadingMs, (toMs ?? FOREVER) - fromMs);
    if (toMs === null) this.#overtimeAtMs = zeroAtMs + untilMs + OVERTIME_MS;
    if (startsTogether(plan)) {
      this.#reporter.noteWindowStart(openingMs + plan.warmupMs);
      this.#counter.beginSending(turn);
    } else {
      if (isWhole) this.#awaitedTurn = turn;
      else this.#counter.beginSending(turn);
      this.#counter.beginOpening(turn);
      this.#opener.play(zeroAtMs, untilMs);
    }
    for (const pacer of this.#pacers) pacer.play(zeroAtMs, untilMs, toMs === null);
    // The listener set up ahead of the others. Were it to send at once, their setup would be in the rates.
    const isAhead = isWhole && !startsTogether(plan) && plan.amount > 1 && this.#listenerSetupMs > 0;
    if (isAhead) this.#headStart = this.#clock.setTimeout(() => this.#letSend(), this.#listenerSetupMs);
    else this.#letSend();
  }

  #letSend() {
    this.#clock.clearTimeout(this.#headStart);
    this.#headStart = undefined;
    if (this.isSending) return;
    this.isSending = true;
    for (const user of this.#users) {
      if (this.#pacerOf(user)) user.onIdle(this.nowMs());
      else this.defer(user);
    }
  }

  /** @param {Member} user */
  #pacerOf({ number }) {
    return this.#pacers.find((pacer) => pacer.paces(number));
  }

  /** @type {Crowd['connect']} */
  connect(listener, { number, values }) {
    const { plan } = this.#job;
    const dial = (/** @type {typeof listener} */ own) => new Connection(this.#transport, own, number, values);
    return plan.heartbeat ? new Heartbeat(listener, plan.heartbeat, this.#counter, dial).connection : dial(listener);
  }

  /** @type {Crowd['defer']} */
  defer(user) {
    this.#deferred.add(user);
  }

  /** @type {Crowd['quote']} */
  quote(text, { values }, payload) {
    const { plan } = this.#job;
    return quoteSafely(text, plan, values, payload);
  }

  /** @type {Crowd['onOpened']} */
  onOpened({ number, dueAtMs }, connection, handshakeMs, atMs) {
    const { plan } = this.#job;
    const isPlanned = plan.connectionsPerSecond !== null;
    const isWarmup = plan.durationMs === null && 1000 * number < plan.warmupMs * (plan.connectionsPerSecond ?? 0);
    this.#counter.countOpened(isWarmup ? null : handshakeMs, isPlanned ? dueAtMs : atMs, atMs);
    if (!this.#hasOpenedAny) this.#counter.noteNegotiated(connection.negotiated());
    this.#hasOpenedAny = true;
    this.#opener.onOpened();
  }

  onSettled() {
    if (this.#settledCount++ === 0) this.#listenerSetupMs = this.nowMs() - this.#listenerBeganAtMs;
    if (this.#headStart) this.#letSend();
    this.#checkProgress();
  }

  /** @type {Crowd['onSending']} */
  onSending(user, atMs) {
    const turn = this.#awaitedTurn;
    this.#awaitedTurn = null;
    if (turn)
      this.#counter.beginSending({ ...turn, startMs: atMs, startReadingMs: turn.startReadingMs + atMs - turn.startMs });
    if (user.hasMoreToSend) this.#pacerOf(user)?.join(user, atMs);
  }

  onFinished() {
    this.#finishedCount++;
    this.#checkProgress();
  }

  #checkProgress() {
    const { amount, mostOpen } = this.#opener;
    if (this.#settledCount >= Math.min(mostOpen, amount)) this.#settled.reach();
    if (this.#finishedCount >= amount) this.#finished.reach();
  }

  /** @type {Crowd['onEnded']} */
  onEnded(user, hadOpened, failure) {
    this.#users.delete(user);
    if (!hadOpened) {
      this.#counter.countUntried(this.#opener.onNotOpened(failure?.code === 'handshake-timeout', this.nowMs()));
      this.#checkProgress();
    }
    this.#opener.onEnded();
    this.#checkEnded();
  }

  #checkEnded() {
    if (this.#users.size > 0 || !this.#opener.hasStartedAll) return;
    this.#reporter.noteEnd(this.nowMs());
    for (const { reach } of [this.#settled, this.#finished, this.#ended]) reach();
  }

  /** @param {(user: Member, atMs: number) => void} act */
  forEachUser(act) {
    for (const user of this.#users) act(user, this.nowMs());
  }

  /** No connection is opened from now on, by any worker. */
  noteHeld() {
    this.#reporter.noteHeld();
  }

  windDown() {
    this.holdsOpen = false;
    this.#isStopping = true;
    this.#overtimeAtMs = this.nowMs();
    this.#reporter.noteWindowCut(this.#overtimeAtMs);
    this.#opener.cancel();
    this.forEachUser((user, atMs) => user.windDown(atMs));
    this.#checkEnded();
  }

  /** @param {import('../results/schema.js').WorkerUse | undefined} use */
  finish(use) {
    this.#reporter.finish(use);
  }

  poll() {
    return { recordings: this.#reporter.takeRecordings(), unreported: this.#counter.peek() };
  }
}
