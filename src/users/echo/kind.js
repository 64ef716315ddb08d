import { MAX_MESSAGE_BYTES } from '../../plan/load-flags.js';
import { bytesOf } from '../../plan/payload.js';
import { isPaced } from '../../plan/schedule.js';
import { fillPattern, isTemplate } from '../../plan/template.js';
import { PAIRINGS } from '../../protocols/pairing.js';
import { EchoShortcut } from './echo-shortcut.js';
import { Exchange } from './exchange.js';
import { FrameRing, numberedPayloads, ringSize } from './frame-ring.js';
import { Login } from './login.js';
import { GeneratedOutbox, RingOutbox } from './outbox.js';
import { Sender } from './sender.js';

/** @import { LoadPlan } from '../../plan/load-plan.js' */
/** @import { Values } from '../../plan/template.js' */
/** @import { UserKind } from '../kind.js' */
/** @import { MakeOutbox } from './sender.js' */

const MIN_INCOMING_LIMIT_BYTES = 16 * 2 ** 20;

/**
 * The prebuilt frames for a connection. Connections share them, unless placeholders make their messages differ.
 * @param {LoadPlan} plan
 * @param {number} payloadBytes
 * @returns {(values: Values, windowBits: number) => FrameRing}
 */
function ringSource({ message, binary, pipeline, handshake }, payloadBytes) {
  if (message && 'text' in message && isTemplate(message.text))
    return (values, windowBits) => new FrameRing([bytesOf(message, values)], { binary, windowBits, isNumbered: false });
  const count = ringSize(payloadBytes, pipeline);
  const payloads = message
    ? Array(count).fill(bytesOf(message, String))
    : numberedPayloads(payloadBytes, count, binary);
  /** @type {Map<number, FrameRing>} */
  const rings = new Map();
  /** @param {number} windowBits */
  const ringFor = (windowBits) =>
    rings.getOrInsertComputed(windowBits, () => new FrameRing(payloads, { binary, windowBits, isNumbered: !message }));
  // Building it later would fall into the first round trip.
  ringFor(handshake.deflate ? 15 : 0);
  return (_, windowBits) => ringFor(windowBits);
}

/**
 * @param {string | null} pattern
 * @returns {(values: Values) => RegExp | null}
 */
function patternSource(pattern) {
  if (pattern !== null && isTemplate(pattern)) return (values) => new RegExp(fillPattern(pattern, values));
  const shared = pattern === null ? null : new RegExp(pattern);
  return () => shared;
}

/**
 * The user that the load flags describe: first messages, then one kind of message, again and again.
 * @implements {UserKind}
 */
export class EchoKind {
  #plan;
  #pairing;
  #sending;
  #expectFor;
  #payloads;

  /**
   * @param {LoadPlan} plan
   * @param {import('../../results/counter.js').Counter} counter
   * @param {import('./outbox.js').GeneratorSource | null} generator
   */
  constructor(plan, counter, generator) {
    const { message, messages, pipeline, timeoutMs } = plan;
    const payloadBytes = message ? bytesOf(message, String).length : plan.payloadBytes;
    this.onlyListens = messages === 0;
    this.maxPayload = Math.min(Math.max(MIN_INCOMING_LIMIT_BYTES, 2 * payloadBytes), MAX_MESSAGE_BYTES + 1024);
    this.#plan = plan;
    this.#pairing = PAIRINGS[/** @type {keyof typeof PAIRINGS} */ (plan.reply)]();
    this.#expectFor = patternSource(plan.expect);
    this.#payloads = generator ?? ringSource(plan, payloadBytes);
    const limit = messages ?? Number.POSITIVE_INFINITY;
    this.#sending = { counter, limit, pipeline: isPaced(plan) ? 0 : pipeline, timeoutMs };
  }

  /** @type {UserKind['address']} */
  address(url, handshake) {
    return { url, handshake };
  }

  noteUnasked() {
    this.#pairing.noteUnasked();
  }

  /** @type {UserKind['setUp']} */
  setUp(user, connection, { values }, atMs) {
    const { firstMessages, binary, timeoutMs, expect: pattern } = this.#plan;
    const mindsGreetings = this.#pairing.goesByOrder && pattern === null && !this.onlyListens;
    if (firstMessages.length === 0 && !mindsGreetings) return null;
    const expect = this.#expectFor(values);
    const script = {
      payloads: firstMessages.map((payload) => bytesOf(payload, values)),
      binary,
      timeoutMs,
      lastMustMatch: this.onlyListens ? expect : null,
      isError: (/** @type {Buffer} */ message) => this.#pairing.isError(message, expect),
    };
    return new Login(user, connection, this.#sending.counter, script, atMs);
  }

  /** @type {UserKind['act']} */
  act(user, connection, { serial, values, listens }) {
    if (this.onlyListens) return null;
    const payloads = this.#payloads;
    const source = typeof payloads === 'function' ? payloads(values, connection.windowBits) : payloads;
    const ring = source instanceof FrameRing ? source : null;
    /** @type {MakeOutbox} */
    const makeOutbox = (listener) =>
      source instanceof FrameRing
        ? new RingOutbox(source, serial, connection, listener)
        : new GeneratedOutbox(source, connection, listener);
    if (this.#plan.reply === 'none') return new Sender(user, connection, this.#sending, makeOutbox);
    const pairing = this.#pairing;
    const expect = this.#expectFor(values);
    return new Exchange(user, connection, this.#sending, makeOutbox, {
      pairing,
      expect,
      listens,
      fixedId: ring && !ring.isStamped ? pairing.idOf(ring.payloadOf(serial, 0)) : undefined,
      shortcut: ring && !expect ? new EchoShortcut(ring, serial, connection) : null,
    });
  }
}
