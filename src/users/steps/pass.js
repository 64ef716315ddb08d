import { nowMs } from '../../base/clock.js';
import { OPENING_STEP } from '../../plan/script.js';
import { Question } from './question.js';
import { Thought } from './thought.js';

/** @import { Failure } from '../../base/errors.js' */
/** @import { Next, StepApi } from '../../plan/step-kinds.js' */
/** @import { Counter } from '../../results/counter.js' */
/** @import { Channel } from './channel.js' */
/** @import { Waiter } from './inbox.js' */
/** @import { Options } from './question.js' */

/**
 * @typedef {object} Owner The user, as its passes see it.
 * @property {Record<string, any>} data
 * @property {Channel} channel
 * @property {Counter} counter
 * @property {Counter['steps']} steps
 * @property {import('./deliveries.js').Mailbox | null} mailbox
 * @property {boolean} hasHadPush A wait of its loop has been answered.
 * @property {boolean} isFeedOwed The feed has yet to show that it outlived the window.
 * @property {(atMs: number) => boolean} isPastWindow
 * @property {() => Promise<void>} sentOneWay Resolves when the next message may follow.
 * @property {(pause: Thought, untilMs: number) => void} addPause
 * @property {(name: string, failure: Failure, isSetup: boolean) => void} onStepFailed
 * @property {(error: unknown) => void} onFault
 * @property {(pass: Pass) => void} onPassEnded
 */

/** @typedef {Thought | Waiter} Idling A step that can be called off: a pause, or a wait for what nobody asked for. */

/**
 * One run through a user's setup or loop.
 * @implements {StepApi}
 */
export class Pass {
  /** @type {Record<string, unknown> | null} Another pass of its user may capture the same names meanwhile. */
  captured = null;
  /** Its code has come to its end. */
  hasReturned = false;
  /** It takes no more steps. */
  #isOver = false;
  #isEnded = false;
  #hasSettledAny = false;
  /** A wait has been answered since the last one began. */
  #hasWaitWon = false;
  /** That one's message was there already, and its rivals in a race may yet begin. */
  #isWinFresh = false;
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
  /** @type {import('./deliveries.js').Stamp | null} */
  #stamp = null;
  /** @type {Idling | null} */
  #idling = null;
  /** @type {Set<Idling> | null} A module may have several at once. */
  #moreIdling = null;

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

  /**
   * Ends once this code has.
   * @param {unknown} running
   */
  endAfter(running) {
    Promise.resolve(running).then(
      () => this.#onReturned(),
      (error) => {
        this.fault(error);
        this.#onReturned();
      },
    );
  }

  #onReturned() {
    this.hasReturned = true;
    this.stop();
  }

  /** @param {unknown} error What its code threw. */
  fault(error) {
    this.#owner.onFault(error);
    this.stop();
  }

  stop() {
    this.#isOver = true;
    if (this.#idling) this.#callOff(this.#idling);
    if (this.#moreIdling) for (const step of this.#moreIdling) this.#callOff(step);
    if (this.#pendingCount > 0 && (this.hasReturned || this.#hasWaitWon)) this.#callOffLosers();
    if (this.#pendingCount > 0 || this.#isEnded) return;
    this.#isEnded = true;
    this.#owner.onPassEnded(this);
  }

  /** The waits that have lost a race, to another wait or else to a pause. */
  #callOffLosers() {
    const { inbox } = this.#owner.channel;
    const losers = inbox.waitsOf(this);
    for (const wait of losers) this.#callOff(wait);
    const hasSent = this.#firstSentAtMs > Number.NEGATIVE_INFINITY;
    if (losers.length > 0 && hasSent && !this.#hasWaitWon) inbox.noteGivenUp(losers);
  }

  /** The window has ended. What the server still owes it is waited for. */
  cutShort() {
    if (this.#owner.isFeedOwed && this.#idling instanceof Question) return;
    if (this.#idling || this.#moreIdling?.size) this.stop();
  }

  /** @param {Idling} step */
  #beginIdling(step) {
    if (this.#idling) this.#moreIdling = (this.#moreIdling ?? new Set()).add(step);
    else this.#idling = step;
  }

  /** @param {Idling} step */
  #endIdling(step) {
    if (this.#idling === step) this.#idling = null;
    else this.#moreIdling?.delete(step);
  }

  /** @param {Idling} step */
  #callOff(step) {
    const { inbox } = this.#owner.channel;
    this.#endIdling(step);
    this.#pendingCount--;
    if (step instanceof Thought) step.callOff();
    else inbox.cancelWait(step);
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
    this.#hasSettledAny = true;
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
    const isFirst = this.#firstSentAtMs === Number.NEGATIVE_INFINITY;
    // An open loop's first step was planned within the window, however late it comes.
    if ((!isFirst || this.#hasSettledAny) && this.#isPastWindow(atMs)) this.stop();
    if (this.#isOver) return Number.NaN;
    if (isFirst) this.#firstSentAtMs = atMs;
    // A wait that was begun ahead of this message is for no feed, but for what this sets off.
    if (this.#idling instanceof Question) this.#idling = null;
    if (this.#moreIdling) for (const step of this.#moreIdling) if (step instanceof Question) this.#endIdling(step);
    if (this.#stamp) mailbox?.publish(this.#stamp);
    this.#stamp = null;
    this.#lateMs = 0;
    return plannedAtMs;
  }

  /**
   * @param {string} name
   * @param {Options} options
   * @param {Next} next
   */
  #question(name, options, next) {
    const { steps } = this.#owner;
    steps.declare(name);
    this.#justSentAtMs = Number.NaN;
    return new Question(this, name, options, next);
  }

  /**
   * The protocol's own opening.
   * @param {Next} next
   */
  open(next) {
    const { channel } = this.#owner;
    this.#pendingCount++;
    channel.open(this.#question(OPENING_STEP, {}, next));
  }

  /** @type {StepApi['request']} */
  request(payload, options, next) {
    const { channel, counter } = this.#owner;
    const question = this.#question(options.name ?? 'request', options, next);
    const plannedAtMs = this.#beginSending(question.beganAtMs);
    if (Number.isNaN(plannedAtMs)) return;
    channel.request(payload, question, !this.#isSetup);
    this.#pendingCount++;
    if (this.#isSetup) return;
    question.plannedAtMs = plannedAtMs;
    counter.countRequest();
  }

  /** @type {StepApi['send']} */
  send(payload, { name = 'send', expect }, next) {
    if (expect !== undefined) throw new Error('send has no reply to expect');
    const owner = this.#owner;
    const { channel, counter, steps } = owner;
    const atMs = nowMs();
    steps.declare(name);
    const plannedAtMs = this.#beginSending(atMs);
    if (Number.isNaN(plannedAtMs)) return;
    channel.send(payload, !this.#isSetup);
    this.#justSentAtMs = atMs;
    steps.count(name, null);
    if (!this.#isSetup) counter.countOneWay(plannedAtMs, atMs);
    this.waitFor(owner.sentOneWay(), next);
  }

  /**
   * Waits for something of wsbattle's own, which is sure to come.
   * @param {Promise<void>} moment
   * @param {Next} next
   */
  waitFor(moment, next) {
    this.#pendingCount++;
    moment.then(() => this.#settle(nowMs()) && next.resume());
  }

  /** @type {StepApi['wait']} */
  wait(pattern, options, next) {
    if (this.#isOver) return;
    const { channel, hasHadPush } = this.#owner;
    const { inbox } = channel;
    const sentAtMs = this.#justSentAtMs;
    const question = this.#question(options.name ?? 'wait', options, next);
    // A send lets the sockets be read, so part of the round trip, or all of it, is over by now.
    if (!Number.isNaN(sentAtMs)) question.beganAtMs = sentAtMs;
    question.pattern = pattern;
    this.#pendingCount++;
    this.#hasWaitWon &&= this.#isWinFresh;
    // A feed may end with the window. One that has never pushed is waited for, or it would pass in silence.
    if (hasHadPush && this.#firstSentAtMs === Number.NEGATIVE_INFINITY) this.#beginIdling(question);
    if (hasHadPush) inbox.noteSpares(question, this.#firstSentAtMs);
    inbox.wait(question, this.#isSetup ? Number.NEGATIVE_INFINITY : this.#firstSentAtMs);
    if (!this.#hasWaitWon) return;
    this.#isWinFresh = true;
    queueMicrotask(() => {
      this.#isWinFresh = false;
    });
  }

  /** @type {StepApi['think']} */
  think(leastMs, mostMs, next) {
    if (!(leastMs >= 0 && mostMs >= leastMs && mostMs < 2 ** 31))
      throw new Error('think takes a number of milliseconds, or the least and the most');
    const atMs = nowMs();
    if (this.#isPastWindow(atMs)) this.stop();
    if (this.#isOver) return;
    const thought = new Thought(this, next);
    this.#lateMs = 0;
    this.#justSentAtMs = Number.NaN;
    this.#pendingCount++;
    this.#beginIdling(thought);
    this.#owner.addPause(thought, atMs + leastMs + Math.random() * (mostMs - leastMs));
  }

  /**
   * @param {Thought} thought
   * @param {number} atMs
   * @returns {boolean} Whether the pass goes on.
   */
  onThought(thought, atMs) {
    this.#endIdling(thought);
    return this.#settle(atMs);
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
    this.#stamp ??= this.#mailbox.stamp(topic, counter.isMeasured(nowMs() - this.#lateMs));
    return this.#stamp.text;
  }

  /**
   * @param {Question} question
   * @param {number} atMs
   * @returns {boolean} Whether the pass goes on.
   */
  onAnswered(question, atMs) {
    const { name, beganAtMs, plannedAtMs, pattern } = question;
    const owner = this.#owner;
    const { counter, steps } = owner;
    let isMeasured = this.#isSetup || counter.isWaitMeasured(beganAtMs, atMs);
    if (!Number.isNaN(plannedAtMs)) isMeasured = counter.countReplies(1, beganAtMs, plannedAtMs, atMs);
    steps.count(name, isMeasured ? atMs - beganAtMs : null);
    if (pattern !== undefined) {
      this.#endIdling(question);
      this.#hasWaitWon = true;
      owner.hasHadPush ||= !this.#isSetup;
      owner.isFeedOwed &&= !this.#isPastWindow(atMs);
    }
    return this.#settle(atMs);
  }

  /**
   * @param {Question} question
   * @param {Failure} failure
   */
  onFailed(question, failure) {
    const { name, plannedAtMs } = question;
    const owner = this.#owner;
    const { counter } = owner;
    if (!Number.isNaN(plannedAtMs)) counter.countLost(1);
    this.#endIdling(question);
    this.#isOver = true;
    owner.onStepFailed(name, failure, this.#isSetup);
    this.#settle(nowMs());
  }
}
