import { idOf, isError, parseEnvelope } from './json.js';

/** @import { InFlight, Sent } from './in-flight.js' */

/**
 * @typedef {object} Questions What one connection has asked.
 * @property {InFlight} inFlight
 * @property {RegExp | null} expect
 * @property {(message: Buffer) => Sent | null} takeEchoed Takes the message in flight that has these bytes.
 * @property {(message: Buffer, id: string | undefined) => boolean} fitsEveryMessage Whether this would answer any of
 *   them, since they are all alike.
 */

/**
 * What a message from the server is.
 * - `reply` names the message that it answers; `namesake` names several; `guess` is taken for a reply by its order.
 * - `error` is any of these, failed.
 * - `push` could never pass for a reply. `stray` might, by order, and `lookalike` would, had one been due.
 * @typedef {{ kind: 'reply' | 'namesake' | 'guess' | 'error', sent: Sent }
 *   | { kind: 'push' | 'stray' | 'lookalike', sent: null }} Reading
 */

/**
 * @typedef {object} Pairing How messages in no known protocol meet their replies. A target's connections share one.
 * @property {boolean} goesByOrder A greeting could pass for a reply.
 * @property {boolean} isKeyed Replies name their messages, so a late one is not taken for another's.
 * @property {(payload: Buffer) => string | undefined} idOf
 * @property {(message: Buffer, expect: RegExp | null) => boolean} isError
 * @property {(message: Buffer, atMs: number, questions: Questions) => Reading} read
 * @property {() => void} noteEcho An echo was paired without `read`.
 * @property {() => void} noteUnasked The server has been heard to speak unasked.
 */

/** @type {Reading} */
const PUSH = { kind: 'push', sent: null };
/** @type {Reading} */
const STRAY = { kind: 'stray', sent: null };
/** @type {Reading} */
const LOOKALIKE = { kind: 'lookalike', sent: null };

/**
 * @param {InFlight} inFlight
 * @param {number} atMs A message that was sent after this one arrived is not what it answers.
 */
function takeByOrder(inFlight, atMs) {
  const { oldest } = inFlight;
  return oldest !== null && oldest.sentAtMs <= atMs ? inFlight.takeOldest(1) : null;
}

const UNTEACHABLE = { idOf: () => undefined, noteEcho() {}, noteUnasked() {} };

/**
 * Only the very bytes that were sent.
 * @type {Pairing}
 */
const BY_ECHO = {
  ...UNTEACHABLE,
  goesByOrder: false,
  isKeyed: true,
  isError: (message, expect) => isError(message, parseEnvelope(message), expect),
  read(message, _, questions) {
    const sent = questions.takeEchoed(message);
    if (sent) return { kind: 'reply', sent };
    return questions.fitsEveryMessage(message, undefined) ? LOOKALIKE : PUSH;
  },
};

/**
 * The next message, whatever it holds: the user has vouched for that.
 * @type {Pairing}
 */
const BY_ORDER = {
  ...UNTEACHABLE,
  goesByOrder: true,
  isKeyed: false,
  isError: () => false,
  read(message, atMs, { inFlight, expect }) {
    if (expect?.test(message.toString()) === false) return PUSH;
    const sent = takeByOrder(inFlight, atMs);
    return sent ? { kind: 'reply', sent } : STRAY;
  },
};

/**
 * By the echoed bytes or by `id`, and by order only while nothing speaks against that.
 * @implements {Pairing}
 */
class ByEvidence {
  goesByOrder = true;
  isError = BY_ECHO.isError;
  #hasEchoed = false;
  #hasNamedIds = false;
  #speaksUnasked = false;

  get isKeyed() {
    return this.#hasEchoed || this.#hasNamedIds;
  }

  /** @param {Buffer} payload */
  idOf(payload) {
    return idOf(parseEnvelope(payload));
  }

  noteEcho() {
    this.#hasEchoed = true;
  }

  noteUnasked() {
    this.#speaksUnasked = true;
  }

  /** @type {Pairing['read']} */
  read(message, atMs, questions) {
    const { inFlight, expect } = questions;
    const isExpected = expect?.test(message.toString()) !== false;
    // A server that answers by id is not searched for echoes: one would carry its id too.
    const echoed = isExpected && !this.#hasNamedIds && questions.takeEchoed(message);
    if (echoed) {
      this.noteEcho();
      return { kind: 'reply', sent: echoed };
    }
    const envelope = parseEnvelope(message);
    const id = idOf(envelope);
    const hasFailed = isError(message, envelope, expect);
    if (!isExpected && !hasFailed) return PUSH;
    const named = id !== undefined && inFlight.take((sent) => sent.id === id);
    if (named) {
      this.#hasNamedIds = true;
      if (hasFailed) return { kind: 'error', sent: named };
      return { kind: inFlight.oldest?.id === id ? 'namesake' : 'reply', sent: named };
    }
    if (!isExpected) return PUSH;
    if (questions.fitsEveryMessage(message, id)) return LOOKALIKE;
    const { oldest } = inFlight;
    const awaitsId = oldest?.id !== undefined && (id !== undefined || this.#hasNamedIds);
    const sent = awaitsId || this.#hasEchoed || this.#speaksUnasked ? null : takeByOrder(inFlight, atMs);
    return sent ? { kind: hasFailed ? 'error' : 'guess', sent } : STRAY;
  }
}

/** @type {Record<Exclude<import('../plan/load-plan.js').LoadPlan['reply'], 'steps'>, () => Pairing>} */
export const PAIRINGS = {
  echo: () => BY_ECHO,
  any: () => BY_ORDER,
  auto: () => new ByEvidence(),
  // Only first messages are answered.
  none: () => BY_ECHO,
};
