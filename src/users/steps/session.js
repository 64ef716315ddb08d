import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../../base/errors.js';
import { NOT_READING } from '../../transport/connection.js';
import { loneText } from '../../wire/frames.js';
import { Channel } from './channel.js';
import { outcomeOf } from './module-user.js';
import { Pass } from './pass.js';
import { asText } from './patterns.js';

/** @import { Failure } from '../../base/errors.js' */
/** @import { Activity, Actor, Setup } from '../kind.js' */
/** @import { Owner } from './pass.js' */
/** @typedef {(pass: Pass) => void} Program Takes a pass through its steps, and then stops it. */

/**
 * @typedef {object} Part What the users of one role share.
 * @property {import('../../results/counter.js').Counter} counter
 * @property {(pass: Pass) => Promise<void>} setup
 * @property {Program | null} loop
 * @property {number} limit Passes for each user.
 * @property {boolean} isPaced
 * @property {boolean} isFeedOwed No loop sends, so what the server pushes has no reason to end with the window.
 * @property {boolean} awaitsGreetings What the server says at once must not pass for a reply.
 * @property {boolean} skipsParser For a read that is one text frame.
 * @property {number} timeoutMs
 * @property {(message: string) => void} onFault
 */

const NO_BYTES = Buffer.alloc(0);
const MOST_PASSES_IN_FLIGHT = 1000;
/** Some servers answer no ping. */
const PONG_WAIT_MS = 1000;
const TOO_MANY_PASSES = { code: 'too-many-passes', detail: `a user had ${MOST_PASSES_IN_FLIGHT} passes unfinished` };

/**
 * One connection of a user with steps: first its setup, then its passes.
 * @implements {Setup}
 * @implements {Activity}
 * @implements {Owner}
 */
export class Session {
  isSilent = false;
  /** Each step counts its own message as lost, when `end` fails it. */
  unansweredCount = 0;
  undeliveredCount = 0;
  hasHadPush = false;
  #hasSentOneWay = false;
  #isEnded = false;
  #isLeaving = false;
  /** The setup is the first. */
  #startedCount = 0;
  #limit;
  /** @type {Pass | null} The pass that began when no other ran. Most users never have more. */
  #lonePass = null;
  /** @type {Set<Pass> | null} */
  #morePasses = null;
  /** @type {(() => void)[] | null} Sends that wait for the server to read. */
  #heldBack = null;
  /** @type {(() => void) | null} */
  #onPong = null;
  #user;
  #connection;
  #part;

  /**
   * @param {Actor} user
   * @param {import('../../transport/connection.js').Connection} connection
   * @param {Part} part
   * @param {Record<string, any>} data
   * @param {ConstructorParameters<typeof Channel>[3]} channelParts
   */
  constructor(user, connection, part, data, channelParts) {
    this.#user = user;
    this.#connection = connection;
    this.#part = part;
    this.#limit = part.loop ? part.limit : 0;
    this.data = data;
    this.isFeedOwed = part.isFeedOwed;
    const { counter } = part;
    this.counter = counter;
    this.steps = counter.steps;
    this.mailbox = channelParts.mailbox;
    this.channel = new Channel(user, connection, counter, channelParts);
  }

  get #passes() {
    return [...(this.#lonePass ? [this.#lonePass] : []), ...(this.#morePasses ?? [])];
  }

  get #passCount() {
    return (this.#lonePass ? 1 : 0) + (this.#morePasses?.size ?? 0);
  }

  /** Captured values count as secrets. */
  get lastPayload() {
    const { lastWritten } = this.channel;
    const { id: _id, ...secrets } = this.data;
    const values = [secrets, ...this.#passes.map(({ captured }) => captured ?? {})].flatMap(Object.values);
    return Buffer.from(`${lastWritten} ${values.map(asText).join(' ')}`);
  }

  get needsConfirmation() {
    const { mayBeMistaken } = this.channel;
    return this.#hasSentOneWay || mayBeMistaken;
  }

  get hasMoreToSend() {
    return this.#startedCount <= this.#limit;
  }

  get isDone() {
    return !this.hasMoreToSend && this.#passCount === 0;
  }

  /**
   * @param {Program} program
   * @param {number} atMs
   * @param {number} plannedAtMs
   */
  #start(program, atMs, plannedAtMs) {
    const pass = new Pass(this, this.#startedCount++, atMs, plannedAtMs);
    if (this.#lonePass) this.#morePasses = (this.#morePasses ?? new Set()).add(pass);
    else this.#lonePass = pass;
    try {
      program(pass);
    } catch (error) {
      pass.fault(error);
    }
  }

  /** @param {Pass} pass */
  async #setUp(pass) {
    const { channel } = this;
    const { setup, awaitsGreetings } = this.#part;
    if (channel.hasOpening) await outcomeOf((next) => pass.open(next));
    else if (awaitsGreetings) await outcomeOf((next) => pass.waitFor(this.#pong(), next));
    await setup(pass);
    // A subscription that has no reply must have been read before anything is published.
    if (this.#hasSentOneWay) await outcomeOf((next) => pass.waitFor(this.#pong(), next));
  }

  /** @returns {Promise<void>} */
  #pong() {
    this.#connection.ping();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.onPong(), PONG_WAIT_MS);
      this.#onPong = () => resolve(clearTimeout(timer));
    });
  }

  onPong() {
    this.#onPong?.();
    this.#onPong = null;
  }

  /** @param {number} atMs */
  advance(atMs) {
    if (this.#startedCount === 0) this.#start((pass) => pass.endAfter(this.#setUp(pass)), atMs, atMs);
    if (this.#connection.congestedAtMs === 0) this.flush();
    this.expire(atMs);
    if (this.#isEnded || this.#passCount > 0) return false;
    this.mailbox?.enrol();
    return true;
  }

  /** @param {number} atMs */
  drive(atMs) {
    const { loop, isPaced } = this.#part;
    if (this.isPastWindow(atMs)) {
      if (!isPaced) this.stopSending();
      for (const pass of this.#passes) pass.cutShort();
    }
    if (loop && !isPaced && this.#passCount === 0 && this.hasMoreToSend) this.#start(loop, atMs, atMs);
    return this.#isEnded || !this.isDone;
  }

  /** @type {Activity['send']} */
  send(atMs, plannedAtMs) {
    const { loop } = this.#part;
    this.counter.noteLateness(1, atMs, plannedAtMs);
    if (this.#passCount >= MOST_PASSES_IN_FLIGHT) {
      this.counter.countError(TOO_MANY_PASSES.code, 1, () => TOO_MANY_PASSES.detail);
      this.#user.giveUp(TOO_MANY_PASSES);
    } else if (loop) this.#start(loop, atMs, plannedAtMs);
  }

  noteDrop() {
    this.mailbox?.noteDrop();
  }

  leave() {
    this.#isLeaving = true;
    this.isFeedOwed = false;
  }

  /** @param {number} atMs */
  isPastWindow(atMs) {
    return this.#isLeaving || this.counter.isPastWindow(atMs);
  }

  stopSending() {
    this.#limit = 0;
  }

  /** @returns {Promise<void>} */
  sentOneWay() {
    this.#hasSentOneWay = true;
    // Nothing else would let the sockets be read while a loop only sends.
    if (this.#connection.congestedAtMs === 0) return nextTurn();
    return new Promise((resolve) => {
      this.#heldBack ??= [];
      this.#heldBack.push(resolve);
    });
  }

  /** @type {Owner['addPause']} */
  addPause(pause, untilMs) {
    this.#user.addPause(pause, untilMs);
  }

  flush() {
    for (const resolve of this.#heldBack?.splice(0) ?? []) resolve();
  }

  /** @type {Activity['takeBytes']} */
  takeBytes(chunk, length, atMs) {
    // A user that is closing must see each message, as a sign of life.
    if (!this.#part.skipsParser || this.#user.isClosing) return false;
    const text = this.#connection.atFrameBoundary && loneText(chunk, length);
    if (text) this.channel.receive(text, NO_BYTES, atMs);
    return Boolean(text);
  }

  /** @type {Setup['onMessage']} */
  onMessage(payload, atMs) {
    this.channel.receive(payload.toString(), payload, atMs);
  }

  /** @param {number} atMs */
  expire(atMs) {
    const beforeMs = atMs - this.#part.timeoutMs;
    const { congestedAtMs } = this.#connection;
    this.channel.expire(beforeMs);
    for (const pass of this.#passes)
      if (pass.isHung(beforeMs)) return this.onFault('it took no step for a whole --timeout');
    if (!this.#isEnded && congestedAtMs !== 0 && congestedAtMs < beforeMs) this.#user.drop(NOT_READING);
  }

  /** @type {Owner['onStepFailed']} */
  onStepFailed(name, failure, isSetup) {
    const { code, detail, quote } = failure;
    const explain = () => (quote ? `${detail}: ${this.#user.quote(quote)}` : detail);
    this.steps.countFailed(name, code, explain);
    // The end of a connection has a cause of its own among the errors.
    if (this.#isEnded) return;
    this.counter.countError(code, 1, () => `in step ${name}, ${explain()}`);
    if (isSetup) this.#user.abandon(failure);
  }

  /** @param {unknown} error */
  onFault(error) {
    this.#part.onFault(this.#user.quote(messageOf(error)));
    this.#user.abandon({ code: 'module-failed', detail: '' });
  }

  /** @param {Pass} pass */
  onPassEnded(pass) {
    if (pass === this.#lonePass) this.#lonePass = null;
    else this.#morePasses?.delete(pass);
    if (!this.#isEnded) this.#user.continueSoon();
  }

  end() {
    if (this.#isEnded) return;
    this.#isEnded = true;
    this.isFeedOwed = false;
    this.onPong();
    for (const pass of this.#passes) pass.cutShort();
    this.channel.end();
    for (const pass of this.#passes) pass.stop();
  }
}
