import { formatTime } from '../../base/quantity.js';
import { Session } from '../../users/steps/session.js';
import { spyOn, wrapMethod } from './spy.js';

/** @import { Counter } from '../../results/counter.js' */
/** @import { Counted } from './meaning.js' */
/** @import { Tap } from './tap.js' */

/** The ways into a user that can end in something being counted. */
const USER_ENTRIES = /** @type {const} */ ([
  'onMessage',
  'onIdle',
  'onCloseFrame',
  'onEnd',
  'checkTimeouts',
  'abandon',
  'drop',
]);

/** The taps on one target's users, which share a counter. */
export class Taps {
  /** @type {Map<number, Tap>} */
  #byNumber = new Map();
  /** @type {Tap | undefined} The one whose user is running. */
  #current;
  /** Something is about to be written that is no timed message. */
  #isNextUntimed = false;

  /**
   * @param {Tap} tap
   * @param {import('../../users/user.js').User} user
   * @param {() => import('../../transport/connection.js').Connection} connect
   */
  follow(tap, user, connect) {
    this.#byNumber.set(user.number, tap);
    tap.watchUser(user);
    for (const name of USER_ENTRIES) wrapMethod(user, name, (proceed, ..._args) => this.#within(tap, proceed));
    const connection = connect();
    tap.watchConnection(connection, () => this.#takeIsUntimed());
    return connection;
  }

  /**
   * @template T
   * @param {Tap} tap
   * @param {() => T} proceed
   */
  #within(tap, proceed) {
    const outer = this.#current;
    this.#current = tap;
    try {
      return proceed();
    } finally {
      this.#current = outer;
    }
  }

  /**
   * A message is what it was counted as.
   * @param {Counter} counter
   */
  watchCounter(counter) {
    const { steps, deliveries } = counter;
    /** @param {Counted} facts */
    const learn = (facts) => Object.assign(this.#current?.counted ?? {}, facts);
    spyOn(counter, 'countReplies', (_count, sentAtMs, _plannedAtMs, atMs) => learn({ tookMs: atMs - sentAtMs }));
    spyOn(counter, 'countUntimed', () => {
      this.#isNextUntimed = true;
    });
    spyOn(counter, 'countGuess', () => learn({ isByOrder: true }));
    spyOn(counter, 'countUnsolicited', (unsolicited) => learn({ unsolicited }));
    spyOn(steps, 'count', (step, tookMs) => {
      if (this.#current?.counted) learn({ step, tookMs });
      else if (tookMs !== null) this.#current?.note(`${step} took a push that had come before it`);
    });
    spyOn(steps, 'countFailed', (step) => learn({ step }));
    spyOn(counter, 'countError', (error, _count, explain) => {
      if (this.#current?.counted) learn({ error });
      else this.#current?.note(`FAILED: ${error}: ${explain()}`);
    });
    spyOn(deliveries, 'countReceived', (tookMs) =>
      learn({ delivery: `a delivery${tookMs === null ? '' : ` after ${formatTime(tookMs)}`}` }),
    );
    spyOn(deliveries, 'countDuplicated', () => learn({ delivery: 'a delivery that it had had already' }));
    spyOn(deliveries, 'countUnexpected', () => learn({ delivery: 'a delivery that was not meant for it' }));
  }

  /** Whether the write that is under way is no timed message. */
  #takeIsUntimed() {
    const isUntimed = this.#isNextUntimed;
    this.#isNextUntimed = false;
    return isUntimed;
  }

  /** @param {import('../../users/kind.js').UserKind} kind */
  watchKind(kind) {
    wrapMethod(kind, 'setUp', (proceed, _user, _connection, { number }) => {
      const setup = proceed();
      const tap = this.#byNumber.get(number);
      if (tap && setup instanceof Session) {
        tap.watchSteps(setup);
        wrapMethod(setup.channel.inbox, 'wait', (wait) => this.#within(tap, wait));
      }
      return setup;
    });
    spyOn(kind, 'act', (_user, _connection, { number }) => this.#byNumber.get(number)?.noteReady());
    return kind;
  }
}
