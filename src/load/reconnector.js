/** @import { Failure } from '../base/errors.js' */
/** @import { Identity } from '../users/kind.js' */
/** @import { Task } from './ticker.js' */

/**
 * @typedef {object} Absence
 * @property {number} sinceMs
 * @property {import('../results/events.js').EventTally | undefined} cause
 * @property {unknown} [timer] Set while it waits to try.
 * @property {boolean} [hasTried]
 * @property {boolean} [isNewcomer] It was turned away as it first arrived, so it has no outage.
 */

/** These are no way for a server to go away, but faults in what it said. */
const FAULTS = ['protocol-error', 'invalid-frame', 'message-too-big', 'error-reply', 'unexpected-reply'];

/**
 * Brings dropped users back. One that is away when its time is up gets one more try, and is then stranded.
 * @implements {Task}
 */
export class Reconnector {
  burst = 8;
  /** How many connections it has started. */
  startedCount = 0;
  /** @type {Map<Identity, Absence>} */
  #absences = new Map();
  /** @type {Set<Identity>} */
  #due = new Set();
  /** @type {WeakSet<Identity>} */
  #outOfTries = new WeakSet();
  /** @type {((identity: Identity) => number) | null} Set while users are brought back. */
  #endMsOf = null;
  #plan;
  #counter;
  #clock;
  #listener;

  /**
   * @param {Pick<import('../plan/load-plan.js').LoadPlan, 'reconnectMs' | 'events'>} plan
   * @param {import('../results/counter.js').Counter} counter
   * @param {import('./ticker.js').Clock} clock
   * @param {{ start(identity: Identity): void, wake(): void }} listener
   */
  constructor(plan, counter, clock, listener) {
    this.#plan = plan;
    this.#counter = counter;
    this.#clock = clock;
    this.#listener = listener;
  }

  get awayCount() {
    return this.#absences.size;
  }

  /** @param {Identity} identity */
  isAway(identity) {
    return this.#absences.size > 0 && this.#absences.has(identity);
  }

  /** @param {(identity: Identity) => number} endMsOf When a user's time is up. */
  begin(endMsOf) {
    if (this.#plan.reconnectMs !== null) this.#endMsOf = endMsOf;
  }

  /** Where there are events, a drop before the first was not asked for. */
  get #expectsDrops() {
    const { events } = this.#counter;
    return this.#plan.events.length === 0 || events.latest !== undefined;
  }

  /**
   * @param {Identity} identity
   * @param {Failure} failure
   * @param {number} lostCount
   */
  onDropped(identity, { code }, lostCount) {
    if (this.#endMsOf === null) return;
    const { events } = this.#counter;
    if (this.#expectsDrops && !FAULTS.includes(code)) this.#counter.countExpected({ dropped: 1, lost: lostCount });
    // One that has come back on its last try has been seen to, and the load is over for it.
    if (this.isAway(identity) || this.#outOfTries.has(identity)) return;
    events.count('away', 1);
    this.#absences.set(identity, { sinceMs: this.#clock.nowMs(), cause: events.latest });
  }

  /** @param {Identity} identity It is through its setup. */
  onBack(identity) {
    const { events } = this.#counter;
    const { sinceMs, cause, isNewcomer } = /** @type {Absence} */ (this.#absences.get(identity));
    this.#endAbsence(identity, true);
    if (isNewcomer) return;
    this.#counter.connections.countReconnected(this.#clock.nowMs() - sinceMs);
    events.countBack(cause);
  }

  /**
   * @param {Identity} identity
   * @param {boolean} hasFailedToOpen
   * @returns {boolean} Whether it will try again.
   */
  onEnded(identity, hasFailedToOpen) {
    const { events } = this.#counter;
    if (hasFailedToOpen && this.#endMsOf !== null && events.latest && !this.isAway(identity))
      this.#absences.set(identity, { sinceMs: this.#clock.nowMs(), cause: undefined, isNewcomer: true });
    const absence = this.#absences.get(identity);
    if (!absence) return false;
    if (hasFailedToOpen) this.#counter.countExpected({ failed: 1 });
    if (this.#endMsOf === null || this.#outOfTries.has(identity)) {
      this.#strand(identity);
      return false;
    }
    const [leastMs, mostMs] = this.#plan.reconnectMs ?? [0, 0];
    // A connection can linger after its drop, and that time is part of the first wait.
    const waitedMs = absence.hasTried ? 0 : this.#clock.nowMs() - absence.sinceMs;
    const waitMs = Math.max(0, Math.ceil(leastMs + Math.random() * (mostMs - leastMs) - waitedMs));
    absence.timer = this.#clock.setTimeout(() => {
      this.#due.add(identity);
      this.#listener.wake();
    }, waitMs);
    return true;
  }

  /**
   * @param {Identity} identity
   * @param {boolean} isBack
   */
  #endAbsence(identity, isBack) {
    const { bySlice } = this.#counter.deliveries;
    const { sinceMs } = /** @type {Absence} */ (this.#absences.get(identity));
    this.#absences.delete(identity);
    bySlice?.noteAbsence(this.#clock.nowMs() - sinceMs, isBack);
  }

  /** @param {Identity} identity */
  #strand(identity) {
    this.#endAbsence(identity, false);
    this.#counter.connections.countStranded();
  }

  dueAtMs() {
    return this.#due.size > 0 ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  }

  /** @param {number} atMs */
  act(atMs) {
    const { events } = this.#counter;
    const [identity] = this.#due;
    const absence = /** @type {Absence} */ (this.#absences.get(identity));
    this.#due.delete(identity);
    absence.timer = undefined;
    absence.hasTried = true;
    if (atMs >= Number(this.#endMsOf?.(identity))) this.#outOfTries.add(identity);
    events.countTry(absence.cause);
    this.startedCount++;
    this.#listener.start(identity);
  }

  /** Brings nobody back any more. */
  end() {
    this.#endMsOf = null;
    this.#due.clear();
    for (const [identity, { timer }] of this.#absences) {
      if (timer === undefined) continue;
      this.#clock.clearTimeout(timer);
      this.#strand(identity);
    }
  }
}
