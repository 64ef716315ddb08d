import { messageOf } from '../../base/errors.js';
import { checkBrackets } from '../../protocols/json.js';
import { BY_ORDER } from '../../protocols/protocol.js';
import { Inbox } from './inbox.js';
import { asText } from './patterns.js';

/** @import { Link, Protocol } from '../../protocols/protocol.js' */
/** @import { Failure } from '../../base/errors.js' */
/** @import { Waiter } from './inbox.js' */

const OPENING = Symbol('opening');
/** Answers to heartbeats and the like, which nothing else holds back while the server is not reading. */
const MOST_UNREAD_WRITES = 10_000;
const MOST_EXPIRED_IDS = 1000;
/** Node takes a longer one for 1 ms. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const NO_REPLY = { code: 'reply-timeout', detail: 'no reply came within --timeout' };
const FLOOD = { code: 'protocol-error', detail: 'the server keeps asking for answers, and reads none of them' };
const CONNECTION_LOST = { code: 'connection-lost', detail: 'the connection ended first' };

/** @param {unknown} error What a protocol threw on a message. */
function causeOf(error) {
  // The parser's own message would cut the quote short, in the middle of a secret.
  if (error instanceof SyntaxError) return 'it is not JSON';
  return error instanceof TypeError ? `it has another shape (${messageOf(error)})` : messageOf(error);
}

/**
 * One connection's protocol, and the requests that wait for its replies.
 * @implements {Link}
 */
export class Channel {
  /** @type {string | Buffer} The server may quote it. */
  lastWritten = '';
  /** A reply has been paired by its order alone. */
  #hasGuessed = false;
  #isEnded = false;
  #isNextTimed = false;
  #lastId = 0;
  /** @type {unknown} The last id that the user's own payload had. */
  #lastOwnId;
  /** @type {unknown} The last such id that another message may have too: a plain number, or one used again. */
  #doubtfulId;
  #isLookalike = false;
  #arrivedAtMs = Number.NaN;
  /** Of the message being read. The first push in it stands for all of it. */
  #arrivedChars = 0;
  #unreadWriteCount = 0;
  /** @type {Waiter | null} The request that went out when no other waited. Most users never need more. */
  #oldest = null;
  /** @type {unknown} */
  #oldestId;
  /** @type {Map<unknown, Waiter> | null} Null while empty. */
  #later = null;
  /** @type {Set<unknown> | null} */
  #expiredIds = null;
  /** @type {NodeJS.Timeout | undefined} */
  #heartbeat;
  #user;
  #connection;
  #counter;
  #mailbox;
  #protocol;

  /**
   * @param {import('../kind.js').Actor} user
   * @param {import('../../transport/connection.js').Connection} connection
   * @param {import('../../results/counter.js').Counter} counter
   * @param {object} parts
   * @param {import('./deliveries.js').Mailbox | null} parts.mailbox
   * @param {boolean} parts.keepsPushes
   * @param {(link: Link) => Protocol} parts.makeProtocol
   */
  constructor(user, connection, counter, { mailbox, keepsPushes, makeProtocol }) {
    this.#user = user;
    this.#connection = connection;
    this.#counter = counter;
    this.#mailbox = mailbox;
    this.readsPushes = keepsPushes;
    this.inbox = new Inbox(user, counter, keepsPushes);
    this.#protocol = makeProtocol(this);
  }

  /** A message that is still to come could show that a reply was none. */
  get mayBeMistaken() {
    return this.#hasGuessed || this.#doubtfulId !== undefined;
  }

  get hasOpening() {
    return this.#protocol.open !== undefined;
  }

  /** @param {unknown} id */
  #waiterOf(id) {
    return this.#oldest && id === this.#oldestId ? this.#oldest : this.#later?.get(id);
  }

  /**
   * @param {unknown} id That no other request waits with.
   * @param {Waiter} waiter
   */
  #add(id, waiter) {
    if (this.#oldest || this.#later) this.#later = (this.#later ?? new Map()).set(id, waiter);
    else {
      this.#oldest = waiter;
      this.#oldestId = id;
    }
  }

  /**
   * @param {unknown} id
   * @param {Waiter} waiter The first request with that id.
   */
  #remove(id, waiter) {
    if (waiter === this.#oldest) this.#oldest = waiter.behind;
    else if (waiter.behind) this.#later?.set(id, waiter.behind);
    else if (this.#later?.delete(id) && this.#later.size === 0) this.#later = null;
  }

  /** @param {Waiter} waiter */
  open(waiter) {
    this.#add(OPENING, waiter);
    this.#protocol.open?.();
  }

  /**
   * @param {unknown} payload
   * @param {Waiter} waiter
   * @param {boolean} isTimed
   */
  request(payload, waiter, isTimed) {
    const offeredId = ++this.#lastId;
    this.#isNextTimed = isTimed;
    const id = this.#protocol.request(payload, offeredId) ?? offeredId;
    if (isTimed && typeof id === 'string') {
      if (id === this.#lastOwnId || /^\d+$/.test(id)) this.#doubtfulId = id;
      this.#lastOwnId = id;
    }
    let last = this.#waiterOf(id);
    if (id === BY_ORDER || last) {
      this.#hasGuessed = true;
      this.#counter.countGuess();
    }
    while (last?.behind) last = last.behind;
    if (last) last.behind = waiter;
    else this.#add(id, waiter);
    // The late reply to the earlier request would pass for this one's.
    if (this.#expiredIds?.has(id)) queueMicrotask(() => this.#giveUp());
  }

  /**
   * @param {unknown} payload
   * @param {boolean} isTimed
   */
  send(payload, isTimed) {
    this.#isNextTimed = isTimed;
    this.#protocol.send(payload, ++this.#lastId);
  }

  /**
   * @param {string} text
   * @param {Buffer} bytes
   * @param {number} atMs
   */
  receive(text, bytes, atMs) {
    if (this.#isEnded) return;
    this.#arrivedAtMs = atMs;
    this.#isLookalike = false;
    this.#arrivedChars = text.length;
    try {
      checkBrackets(text);
      this.#protocol.receive(text, bytes);
    } catch (error) {
      this.#drop({
        code: 'protocol-error',
        detail: 'the protocol could not read a message',
        quote: `${causeOf(error)}: ${text}`,
      });
    }
  }

  /** @type {Link['write']} */
  write(data) {
    if (this.#isEnded) return;
    if (this.#connection.congestedAtMs === 0) this.#unreadWriteCount = 0;
    else if (!this.#isNextTimed && ++this.#unreadWriteCount > MOST_UNREAD_WRITES) return this.#drop(FLOOD);
    if (!this.#isNextTimed) this.#counter.countUntimed();
    this.#isNextTimed = false;
    this.lastWritten = data;
    if (typeof data === 'string') this.#connection.sendText(data);
    else this.#connection.send(data, true);
  }

  /** @type {Link['heartbeat']} */
  heartbeat(everyMs, text) {
    clearInterval(this.#heartbeat);
    if (!this.#isEnded) this.#heartbeat = setInterval(() => this.write(text), Math.min(everyMs, LONGEST_TIMER_MS));
  }

  opened() {
    this.reply(OPENING, undefined);
  }

  /** @type {Link['readsReply']} */
  readsReply(id) {
    return this.#waiterOf(id)?.readsReply ?? false;
  }

  /** @type {Link['reply']} */
  reply(id, message) {
    return this.#answer(id, message, false);
  }

  /** @type {Link['error']} */
  error(id, message) {
    return this.#answer(id, message, true);
  }

  /**
   * @param {unknown} id
   * @param {unknown} message
   * @param {boolean} isError
   */
  #answer(id, message, isError) {
    const waiter = this.#waiterOf(id);
    this.#isLookalike ||= !waiter && id === this.#doubtfulId && !this.#expiredIds?.has(id);
    if (!waiter || (id === BY_ORDER && this.inbox.isAwaited(message))) return false;
    this.#remove(id, waiter);
    waiter.take(message, isError, this.#arrivedAtMs);
    return true;
  }

  /** @type {Link['push']} */
  push(message, text) {
    const atMs = this.#arrivedAtMs;
    this.#counter.countUnsolicited('push');
    this.#mailbox?.receive(text ?? asText(message), atMs);
    const isUnclaimed = this.#hasGuessed || this.#isLookalike;
    if (this.inbox.add(message, atMs, this.#arrivedChars, isUnclaimed)) this.#arrivedChars = 0;
  }

  /** @type {Link['fail']} */
  fail(words) {
    const opening = this.#waiterOf(OPENING);
    const quote = asText(words);
    if (!opening)
      return this.#drop({
        code: 'server-error',
        detail: 'the server ended the conversation, or reported an error that answers no request',
        quote,
      });
    this.#remove(OPENING, opening);
    opening.fail({ code: 'refused', detail: 'the server refused the opening', quote });
  }

  /** @param {Failure} failure */
  #drop(failure) {
    if (!this.#isEnded) this.#user.drop(failure);
  }

  #giveUp() {
    if (!this.#isEnded) this.#user.giveUp(NO_REPLY);
  }

  /**
   * Fails the steps that have waited too long.
   * @param {number} beforeMs
   */
  expire(beforeMs) {
    if (this.#oldest) this.#expireRequest(this.#oldestId, this.#oldest, beforeMs);
    if (this.#later) for (const [id, waiter] of this.#later) this.#expireRequest(id, waiter, beforeMs);
    this.inbox.expire(beforeMs);
  }

  /**
   * @param {unknown} id
   * @param {Waiter} waiter
   * @param {number} beforeMs
   */
  #expireRequest(id, waiter, beforeMs) {
    if (waiter.beganAtMs >= beforeMs) return;
    this.#remove(id, waiter);
    this.#expiredIds ??= new Set();
    if (this.#expiredIds.add(id).size > MOST_EXPIRED_IDS)
      this.#expiredIds.delete(this.#expiredIds.values().next().value);
    waiter.fail(NO_REPLY);
    if (waiter.behind) this.#giveUp();
  }

  end() {
    this.#isEnded = true;
    clearInterval(this.#heartbeat);
    const waiters = [...(this.#oldest ? [this.#oldest] : []), ...(this.#later?.values() ?? []), ...this.inbox.end()];
    this.#later?.clear();
    this.#oldest = this.#later = null;
    for (const waiter of waiters) {
      if (waiter.behind) waiters.push(waiter.behind);
      waiter.fail(CONNECTION_LOST);
    }
  }
}
