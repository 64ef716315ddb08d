import { holdsOpen, isPaced, opensOnSchedule, pacedGroups, startsTogether, stepsOf } from '../plan/schedule.js';
import { quoteSafely } from '../plan/secrets.js';
import { Counter } from '../results/counter.js';
import { TrialClock } from '../results/trial-clock.js';
import { Connection } from '../transport/connection.js';
import { Dialer } from '../transport/dialer.js';
import { Heartbeat } from '../users/heartbeat.js';
import { User } from '../users/user.js';
import { ReaderPool } from '../wire/frame-reader.js';
import { Departures } from './departures.js';
import { Opener } from './opener.js';
import { Pacer } from './pacer.js';
import { Pauses } from './pauses.js';
import { Progress } from './progress.js';
import { Reconnector } from './reconnector.js';
import { Reporter } from './reporter.js';
import { rosterOf } from './roster.js';
import { Scout } from './scout.js';
import { placeStretch } from './stretch.js';

/** @import { Crowd, Identity, Member, UserKind } from '../users/kind.js' */

/**
 * @typedef {object} Workplace What a worker's targets share.
 * @property {import('./ticker.js').Clock} clock
 * @property {import('./ticker.js').Ticker} ticker
 * @property {import('./deferred.js').Deferred} deferred
 * @property {(counter: Counter, isOvertime: (atMs: number) => boolean, index: number) => UserKind} makeKind
 */

/** How long after the window a late generator may go on sending what was planned inside it. */
const OVERTIME_MS = 1000;
/** All users ping at once, so a pong may wait this long for each of the others. */
const PONG_COST_MS = 0.1;
const FOREVER = Number.POSITIVE_INFINITY;

/**
 * One worker's part of the load on one target.
 * @implements {Crowd}
 */
export class TargetLoad {
  isSending = false;
  #hasOpenedAny = false;
  #isStopping = false;
  #overtimeAtMs = FOREVER;
  /** When the schedule began, had it never paused. */
  #zeroAtMs = FOREVER;
  /** @type {import('../results/rate-meter.js').Turn | null} Begins for messages once a user is there to send them. */
  #awaitedTurn = null;
  /** @type {Set<Member>} */
  #users = new Set();
  #trialClock = new TrialClock();
  #job;
  #departures;
  #deferred;
  #counter;
  #reporter;
  #kind;
  #transport;
  #scout;
  #opener;
  #reconnector;
  #pacers;
  #pauses;
  #progress;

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
    this.#departures = new Departures(clock, (atMs) => this.#reporter.catchUp(atMs));
    this.#scout = new Scout(clock);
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
    const identityOf = rosterOf(job, index);
    const start = (/** @type {Identity} */ identity) => this.#users.add(new User(identity, this.#kind, this, counter));
    this.#opener = new Opener(job, { wake, start: (arrival, dueAtMs) => start(identityOf(arrival, dueAtMs)) });
    this.#reconnector = new Reconnector(plan, counter, clock, { wake, start });
    this.#progress = new Progress(this.#opener, this.#reconnector);
    this.settled = this.#progress.settled;
    this.ended = this.#progress.ended;
    this.#pacers = pacedGroups(plan, job.part).map(
      (group) => new Pacer(group, { wake, isOvertime, onUnstarved: (atMs) => counter.excuseUntil(atMs) }),
    );
    for (const task of [this.#opener, ...this.#pacers, this.#reporter]) ticker.add(task);
    this.#pauses = new Pauses(wake);
    if (plan.script) ticker.add(this.#pauses);
    if (plan.reconnectMs) ticker.add(this.#reconnector);
  }

  /** @returns {ReadonlySet<Member>} */
  get users() {
    return this.#users;
  }

  get hasHeardStray() {
    return this.#counter.hasHeardStray;
  }

  get growthMs() {
    return this.#counter.growth.ms;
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

  /** Opens the first connection ahead of the others, to hear whether the server speaks unasked. */
  openListener() {
    this.#scout.begin();
    if (!this.#opener.hasStartedAll) this.#opener.act();
  }

  /** Whether that connection is still setting up, listens, or is gone. */
  get listenerState() {
    const hasSettled = this.#progress.settledCount > 0;
    if (this.#counter.connections.openCount === 0 && hasSettled) return 'gone';
    return hasSettled || this.#isStopping ? 'listening' : 'opening';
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
    this.#counter.connections.beginTurn({ startMs: atMs, startReadingMs: 0, measureFromMs: atMs, windowEndMs: null });
    this.#opener.play(atMs, FOREVER);
  }

  /**
   * Stops the trial's clock until its next turn.
   * @param {number} atMs
   */
  pause(atMs) {
    this.#trialClock.run(atMs, this.#trialClock.read(atMs), 0);
  }

  /** @param {import('./stretch.js').Stretch} stretch */
  play(stretch) {
    if (this.#isStopping) return;
    const { plan } = this.#job;
    const { atMs, openingMs, fromMs, toMs } = stretch;
    const { zeroAtMs, untilMs, isWhole, turn } = placeStretch(plan, stretch);
    this.#trialClock.run(atMs, turn.startReadingMs, (toMs ?? FOREVER) - fromMs);
    if (toMs === null) this.#overtimeAtMs = zeroAtMs + untilMs + OVERTIME_MS;
    this.#zeroAtMs = zeroAtMs;
    if (isWhole && plan.durationMs !== null) this.#beginDrill(zeroAtMs + plan.warmupMs, zeroAtMs + untilMs);
    if (plan.stages.length > 0) this.#reporter.noteWindowStart(openingMs);
    if (startsTogether(plan)) {
      this.#reporter.noteWindowStart(openingMs + plan.warmupMs);
      this.#counter.beginSending(turn);
    } else {
      if (isWhole && plan.stages.length === 0) this.#awaitedTurn = turn;
      else this.#counter.beginSending(turn);
      // Users arrive in only some of the stages.
      this.#counter.connections.beginTurn(plan.stages.length > 0 ? { ...turn, windowEndMs: null } : turn);
      this.#opener.play(zeroAtMs, isWhole ? FOREVER : untilMs);
    }
    for (const pacer of this.#pacers) pacer.play(zeroAtMs, untilMs, toMs === null);
    if (isWhole && !startsTogether(plan) && plan.amount > 1) this.#scout.awaitOthers(() => this.#letSend());
    else this.#letSend();
  }

  /**
   * @param {number} fromMs What the events are timed from.
   * @param {number} untilMs
   */
  #beginDrill(fromMs, untilMs) {
    const { events } = this.#counter;
    const timesMs = this.#job.plan.events.map(({ atMs }) => this.#trialClock.read(fromMs + atMs));
    if (timesMs.length > 0) events.expect(timesMs, () => this.#trialClock.read(this.nowMs()));
    this.#reconnector.begin(({ leavesAfterMs }) => Math.min(untilMs, this.#zeroAtMs + (leavesAfterMs ?? FOREVER)));
  }

  #letSend() {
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

  /** @type {Crowd['addPause']} */
  addPause(pause, untilMs) {
    this.#pauses.add(pause, untilMs);
  }

  /** @type {Crowd['quote']} */
  quote(text, { values }, payload) {
    const { plan } = this.#job;
    return quoteSafely(text, plan, values, payload);
  }

  /** @type {Crowd['onOpened']} */
  onOpened(identity, connection, handshakeMs, atMs) {
    if (this.#reconnector.isAway(identity)) return this.#counter.connections.countReopened(handshakeMs, atMs);
    const { plan } = this.#job;
    const { number, dueAtMs } = identity;
    const isWarmup = plan.durationMs === null && 1000 * number < plan.warmupMs * (plan.connectionsPerSecond ?? 0);
    this.#counter.connections.countOpened(isWarmup ? null : handshakeMs, opensOnSchedule(plan) ? dueAtMs : atMs, atMs);
    if (!this.#hasOpenedAny) this.#counter.connections.noteNegotiated(connection.negotiated());
    this.#hasOpenedAny = true;
    this.#opener.onOpened();
  }

  onSettled() {
    this.#progress.countSettled();
    this.#scout.onSettled();
  }

  /** @type {Crowd['onSending']} */
  onSending(user, identity, atMs) {
    const turn = this.#awaitedTurn;
    this.#awaitedTurn = null;
    if (turn)
      this.#counter.beginSending({ ...turn, startMs: atMs, startReadingMs: turn.startReadingMs + atMs - turn.startMs });
    const isBack = this.#reconnector.isAway(identity);
    if (isBack) this.#reconnector.onBack(identity);
    if (identity.leavesAfterMs !== null) this.#departures.add(user, this.#zeroAtMs + identity.leavesAfterMs - atMs);
    // In a hold, it has sent its messages before.
    if (isBack && this.#job.plan.durationMs === null) user.stopSending(atMs);
    else if (user.hasMoreToSend) this.#pacerOf(user)?.join(user, atMs, isBack);
  }

  /** @type {Crowd['onDropped']} */
  onDropped(identity, failure, lostCount) {
    this.#reconnector.onDropped(identity, failure, lostCount);
  }

  /** @type {Crowd['onConfirmed']} */
  onConfirmed(pingedAtMs) {
    const atMs = this.nowMs();
    this.#counter.noteConfirmed(atMs - pingedAtMs - PONG_COST_MS * this.#job.plan.amount, atMs);
  }

  onFinished() {
    this.#progress.countFinished();
  }

  whenFinished() {
    return this.#progress.whenFinished();
  }

  /** @type {Crowd['onEnded']} */
  onEnded(user, identity, hadOpened, failure) {
    this.#users.delete(user);
    this.#departures.cancel(user);
    if (!hadOpened && !this.#reconnector.isAway(identity))
      this.#counter.connections.countUntried(
        this.#opener.onNotOpened(failure?.code === 'handshake-timeout', this.nowMs()),
      );
    if (this.#reconnector.onEnded(identity, !hadOpened && failure !== null)) return;
    this.#opener.onEnded();
    this.#checkEnded();
  }

  #checkEnded() {
    if (this.#progress.checkEnded(this.#users.size)) this.#reporter.noteEnd(this.nowMs());
  }

  /** @param {(user: Member, atMs: number) => void} act */
  forEachUser(act) {
    for (const user of this.#users) act(user, this.nowMs());
  }

  /**
   * No new user comes from now on, in any worker.
   * @param {number} untilMs
   */
  hold(untilMs) {
    const { durationMs, holdMs } = this.#job.plan;
    this.#reporter.noteHeld();
    if (durationMs === null && holdMs && !this.#isStopping) this.#beginDrill(untilMs - holdMs, untilMs);
  }

  async close() {
    await this.whenFinished();
    this.#reconnector.end();
    this.forEachUser((user, atMs) => user.close(atMs));
    this.#checkEnded();
  }

  windDown() {
    this.holdsOpen = false;
    this.#isStopping = true;
    this.#overtimeAtMs = this.nowMs();
    this.#reporter.noteWindowCut(this.#overtimeAtMs);
    this.#opener.cancel();
    this.#reconnector.end();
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
