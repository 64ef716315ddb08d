import { nowMs } from '../../base/clock.js';
import { OPENING_STEP } from '../../plan/script.js';
import { Question } from './question.js';

/** @import { Failure } from '../../base/errors.js' */
/** @import { UserApi } from '../../plan/step-kinds.js' */
/** @import { Counter } from '../../results/counter.js' */
/** @import { Channel } from './channel.js' */
/** @import { Options } from './question.js' */

/**
 * @typedef {object} Owner The user, as its passes see it.
 * @property {Record<string, any>} data
 * @property {Channel} channel
 * @property {Counter} counter
 * @property {Counter['steps']} steps
 * @property {import('./deliveries.js').Mailbox | null} mailbox
 * @property {boolean} hasHadPush A wait of its loop has been answered.
 * @property {(atMs: number) => boolean} isPastWindow
 * @property {() => Promise<void>} sentOneWay Resolves when the next message may follow.
 * @property {(name: string, failure: Failure, isSetup: boolean) => void} onStepFailed
 * @property {(error: unknown) => void} onFault
 * @property {(pass: Pass) => void} onPassEnded
 */

const NO_OPTIONS = {};
const OPTION_NAMES = new Set(['name', 'expect', 'needs']);
/** A new one each time, since a shared one would keep all that wait for it in memory. */
const never = () => new Promise(() => {});

/**
 * One run through a user's setup or loop.
 * @implements {UserApi}
 */
export class Pass {
  /** It takes no more steps. */
  #isOver = false;
  #isEnded = false;
  /** Steps that wait for a message or a moment. */
  #pendingCount = 0;
  #idleSinceMs;
  #firstSentAtMs = Number.NEGATIVE_INFINITY;
  /** While the last step was a `send`, when that was. */
  #justSentAtMs = Number.NaN;
  /** How late it began, which its first message carries. */
  #lateMs;
  #isSetup;
  #owner;
  /** @type {{ topic: string, key: string, text: string } | null} */
  #stamp = null;
  /** @type {(() => void) | null} Calls off a pause, or a wait for what nobody asked for. */
  #callOff = null;

  /**
   * @param {Owner} owner
   * @param {number} number From 1; 0 for the setup.
   * @param {number} atMs
   * @param {number} plannedAtMs
   */
  constructor(owner, number, atMs, plannedAtMs) {
    this.number = number;
    this.data = owner.data;
    this.#owner = owner;
    this.#isSetup = number === 0;
    this.#idleSinceMs = atMs;
    this.#lateMs = atMs - plannedAtMs;
  }

  /** @param {(user: Pass) => unknown} program */
  async run(program) {
    const owner = this.#owner;
    try {
      await program(this);
    } catch (error) {
      owner.onFault(error);
    }
    this.stop();
  }

  stop() {
    this.#isOver = true;
    this.#callOff?.();
    if (this.#pendingCount > 0 || this.#isEnded) return;
    this.#isEnded = true;
    this.#owner.onPassEnded(this);
  }

  /** The window has ended. What the server still owes it is waited for. */
  cutShort() {
    if (this.#callOff) this.stop();
  }

  /**
   * Whether its own code has kept it from any step since then.
   * @param {number} beforeMs
   */
  isHung(beforeMs) {
    return this.#pendingCount === 0 && this.#idleSinceMs < beforeMs;
  }

  /** @param {number} atMs */
  #settle(atMs) {
    this.#pendingCount--;
    this.#idleSinceMs = atMs;
    if (this.#isOver) this.stop();
    return !this.#isOver;
  }

  /** @param {number} atMs */
  #isPastWindow(atMs) {
    return !this.#isSetup && this.#owner.isPastWindow(atMs);
  }

  /**
   * @param {number} atMs
   * @returns {number} When the message was due; NaN where it is not to be sent.
   */
  #beginSending(atMs) {
    const { mailbox } = this.#owner;
    const plannedAtMs = atMs - this.#lateMs;
    // An open loop's first message was planned within the window, however late it leaves.
    if (this.#firstSentAtMs > Number.NEGATIVE_INFINITY && this.#isPastWindow(atMs)) this.stop();
    if (this.#isOver) return Number.NaN;
    if (this.#firstSentAtMs === Number.NEGATIVE_INFINITY) this.#firstSentAtMs = atMs;
    if (this.#stamp) mailbox?.publish(this.#stamp.key);
    this.#stamp = null;
    this.#lateMs = 0;
    return plannedAtMs;
  }

  /**
   * @param {string} name
   * @param {Options} options
   */
  #question(name, options) {
    const { steps } = this.#owner;
    steps.declare(name);
    // A misspelt `expect` would let every reply pass.
    for (const key in options) if (!OPTION_NAMES.has(key)) throw new Error('the options of a step are name and expect');
    this.#justSentAtMs = Number.NaN;
    return new Question(this, name, options);
  }

  /**
   * @param {Question} question
   * @returns {Promise<any>}
   */
  #answerTo(question) {
    this.#pendingCount++;
    return new Promise((resolve) => {
      question.resolve = resolve;
    });
  }

  /** The protocol's own opening. */
  open() {
    const { channel } = this.#owner;
    const question = this.#question(OPENING_STEP, NO_OPTIONS);
    const answer = this.#answerTo(question);
    channel.open(question);
    return answer;
  }

  /**
   * @param {unknown} payload
   * @param {Options} [options]
   */
  request(payload, options = NO_OPTIONS) {
    const { channel, counter } = this.#owner;
    const question = this.#question(options.name ?? 'request', options);
    const plannedAtMs = this.#beginSending(question.beganAtMs);
    if (Number.isNaN(plannedAtMs)) return never();
    channel.request(payload, question, !this.#isSetup);
    if (!this.#isSetup) {
      question.plannedAtMs = plannedAtMs;
      counter.countRequest();
    }
    return this.#answerTo(question);
  }

  /** @type {UserApi['send']} */
  async send(payload, { name = 'send', expect } = {}) {
    if (expect !== undefined) throw new Error('send has no reply to expect');
    const owner = this.#owner;
    const { channel, counter, steps } = owner;
    const atMs = nowMs();
    steps.declare(name);
    const plannedAtMs = this.#beginSending(atMs);
    if (Number.isNaN(plannedAtMs)) return never();
    channel.send(payload, !this.#isSetup);
    this.#justSentAtMs = atMs;
    steps.count(name, null);
    if (!this.#isSetup) counter.countOneWay(plannedAtMs, atMs);
    return this.waitFor(owner.sentOneWay());
  }

  /**
   * Waits for something of wsbattle's own, which is sure to come.
   * @param {Promise<void>} moment
   */
  async waitFor(moment) {
    this.#pendingCount++;
    await moment;
    if (!this.#settle(nowMs())) await never();
  }

  /**
   * @param {unknown} pattern
   * @param {Options} [options]
   */
  wait(pattern, options = NO_OPTIONS) {
    if (this.#isOver) return never();
    const { channel, hasHadPush } = this.#owner;
    const sentAtMs = this.#justSentAtMs;
    const question = this.#question(options.name ?? 'wait', options);
    // A send lets the sockets be read, so part of the round trip, or all of it, is over by now.
    if (!Number.isNaN(sentAtMs)) question.beganAtMs = sentAtMs;
    const answer = this.#answerTo(question);
    question.pattern = pattern;
    // A feed may end with the window. One that has never pushed is waited for, or it would pass in silence.
    if (hasHadPush && this.#firstSentAtMs === Number.NEGATIVE_INFINITY && this.#pendingCount === 1)
      this.#callOff = () => {
        this.#callOff = null;
        this.#pendingCount--;
        channel.cancelWait(question);
      };
    channel.wait(question, this.#isSetup ? Number.NEGATIVE_INFINITY : this.#firstSentAtMs);
    return answer;
  }

  /** @type {UserApi['think']} */
  think(leastMs, mostMs = leastMs) {
    if (!(leastMs >= 0 && mostMs >= leastMs && mostMs < 2 ** 31))
      throw new Error('think takes a number of milliseconds, or the least and the most');
    if (this.#isPastWindow(nowMs())) this.stop();
    if (this.#isOver) return never();
    this.#lateMs = 0;
    this.#justSentAtMs = Number.NaN;
    this.#pendingCount++;
    return new Promise((resolve) => {
      const timer = setTimeout(
        () => {
          this.#callOff = null;
          if (this.#settle(nowMs())) resolve();
        },
        leastMs + Math.random() * (mostMs - leastMs),
      );
      this.#callOff = () => {
        this.#callOff = null;
        this.#pendingCount--;
        clearTimeout(timer);
      };
    });
  }

  get #mailbox() {
    const { mailbox } = this.#owner;
    if (!mailbox) throw new Error('deliveries need a joins in the test file, so that the run waits for them');
    return mailbox;
  }

  /** @param {string} topic */
  join(topic) {
    if (!this.#isSetup) throw new Error('join belongs in a setup, before anything is published');
    this.#mailbox.join(topic);
  }

  /** @param {string} topic */
  stamp(topic) {
    const { counter } = this.#owner;
    if (this.#isSetup) throw new Error('stamp belongs in a pass, after all have joined');
    this.#stamp ??= { topic, ...this.#mailbox.stamp(topic, counter.isMeasured(nowMs() - this.#lateMs)) };
    if (this.#stamp.topic !== topic) throw new Error('a stamp must be sent before one for another topic is made');
    return this.#stamp.text;
  }

  /**
   * @param {Question} question
   * @param {number} atMs
   * @returns {boolean} Whether the pass goes on.
   */
  onAnswered({ name, beganAtMs, plannedAtMs, pattern }, atMs) {
    const owner = this.#owner;
    const { counter, steps } = owner;
    let isMeasured = this.#isSetup || counter.isMeasured(atMs);
    if (!Number.isNaN(plannedAtMs)) isMeasured = counter.countReplies(1, beganAtMs, plannedAtMs, atMs);
    steps.count(name, isMeasured ? atMs - beganAtMs : null);
    if (pattern !== undefined) {
      this.#callOff = null;
      owner.hasHadPush ||= !this.#isSetup;
    }
    return this.#settle(atMs);
  }

  /**
   * @param {Question} question
   * @param {Failure} failure
   */
  onFailed({ name, plannedAtMs, pattern }, failure) {
    const owner = this.#owner;
    const { counter } = owner;
    if (!Number.isNaN(plannedAtMs)) counter.countLost(1);
    if (pattern !== undefined) this.#callOff = null;
    this.#isOver = true;
    owner.onStepFailed(name, failure, this.#isSetup);
    this.#settle(nowMs());
  }
}
