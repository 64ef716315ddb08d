import { hash } from 'node:crypto';
import { epochMs, fromEpochMs } from '../../base/clock.js';
import { SliceCounter } from '../../results/delivery-slices.js';

/** @import { DeliveryCounter } from '../../results/deliveries.js' */
/** @typedef {{ key: string, sentAtUs: number, text: string }} Stamp */

/** Gaps that a subscriber remembers for each publisher. What fills an older one is taken for a duplicate. */
const MOST_GAPS = 256;
const STAMP_END = 'z';
const ZERO = '0'.charCodeAt(0);

/** Which of one publisher's messages a subscriber has had, once they have not all come in order. */
export class Gaps {
  /** @type {[number, number][]} From, and up to but not including. */
  #gaps = [];
  #next;

  /** @param {number} next */
  constructor(next) {
    this.#next = next;
  }

  /**
   * @param {number} number
   * @returns {boolean} Whether it is new.
   */
  add(number) {
    const gaps = this.#gaps;
    if (number >= this.#next) {
      if (number > this.#next) gaps.push([this.#next, number]);
      this.#next = number + 1;
    } else {
      const index = gaps.findLastIndex(([from, to]) => from <= number && number < to);
      if (index === -1) return false;
      /** @type {[number, number][]} */
      const halves = [
        [gaps[index][0], number],
        [number + 1, gaps[index][1]],
      ];
      gaps.splice(index, 1, ...halves.filter(([from, to]) => from < to));
    }
    if (gaps.length > MOST_GAPS) gaps.shift();
    return true;
  }
}

/**
 * @typedef {object} Stamping What the users of one target share.
 * @property {string} prefix
 * @property {RegExp} pattern
 * @property {number} clockAheadMs
 * @property {DeliveryCounter} counter
 */

/**
 * A stamp names its trial, topic, publisher, number and time, in characters that no format escapes.
 * @param {import('../../plan/load-plan.js').LoadPlan} plan
 * @param {import('../../plan/script.js').Script} script
 * @param {number} group Targets that may be one server differ in it.
 * @param {DeliveryCounter} counter
 * @returns {Stamping}
 */
export function stampingFor({ reconnectMs, durationMs, timeoutMs }, { trialId, clockAheadMs }, group, counter) {
  // In a hold, all deliveries have been waited for before users are brought back.
  if (reconnectMs && durationMs)
    counter.bySlice = new SliceCounter(durationMs, timeoutMs, () => epochMs() - clockAheadMs);
  const prefix = `wsb${trialId}${group}_`;
  const pattern = new RegExp(`${prefix}([\\da-f]+)_(\\d+)_(\\d+)_(\\d+)${STAMP_END}`, 'g');
  return { prefix, pattern, clockAheadMs, counter };
}

/**
 * A topic's name may be a secret, and has any length.
 * @param {string} topic
 */
const keyOf = (topic) => hash('sha1', String(topic)).slice(0, 12);

/**
 * Several times quicker than Number, which goes by way of a hash and a general parser.
 * @param {string} digits
 */
function wholeNumberOf(digits) {
  let number = 0;
  for (let i = 0; i < digits.length; i++) number = 10 * number + (digits.charCodeAt(i) - ZERO);
  return number;
}

/** One user's part in deliveries: what it publishes, and what it has had. */
export class Mailbox {
  /** @type {Map<string, Map<number, number | Gaps>>} By topic and publisher: the number that is due next. */
  #joined = new Map();
  /** @type {Map<string, number> | null} By topic. */
  #publishedCounts = null;
  #isEnrolled = false;
  #stamping;
  #number;

  /**
   * @param {Stamping} stamping
   * @param {number} number The user's.
   */
  constructor(stamping, number) {
    this.#stamping = stamping;
    this.#number = number;
  }

  /** @param {string} topic */
  join(topic) {
    const { counter } = this.#stamping;
    const key = keyOf(topic);
    if (!this.#isEnrolled) this.#joined.set(key, new Map());
    else if (!this.#joined.has(key)) counter.countMoved();
  }

  /** Its setup is through, so it is owed all that is published from now on, also while it is away. */
  enrol() {
    if (this.#isEnrolled) return;
    this.#isEnrolled = true;
    const { counter } = this.#stamping;
    for (const key of this.#joined.keys()) counter.countMember(key);
  }

  noteDrop() {
    const { bySlice } = this.#stamping.counter;
    for (const key of this.#joined.keys()) bySlice?.countAway(key, { drops: 1, published: 0 });
    for (const [key, published] of this.#publishedCounts ?? []) bySlice?.countAway(key, { drops: 0, published });
  }

  /**
   * @param {string} topic
   * @param {boolean} isMeasured A stamp of the warm-up has no time.
   * @returns {Stamp} It counts only once it is published.
   */
  stamp(topic, isMeasured) {
    const { prefix, clockAheadMs } = this.#stamping;
    const key = keyOf(topic);
    const sentAtUs = isMeasured ? Math.round(1000 * (epochMs() - clockAheadMs)) : 0;
    return {
      key,
      sentAtUs,
      text: `${prefix}${key}_${this.#number}_${this.#publishedCounts?.get(key) ?? 0}_${sentAtUs}${STAMP_END}`,
    };
  }

  /** @param {Stamp} stamp */
  publish({ key, sentAtUs }) {
    const { counter } = this.#stamping;
    counter.countPublished(key, this.#joined.has(key), sentAtUs);
    this.#publishedCounts ??= new Map();
    this.#publishedCounts.set(key, (this.#publishedCounts.get(key) ?? 0) + 1);
  }

  /**
   * Records the stamps in one pushed message.
   * @param {string} text
   * @param {number} atMs
   */
  receive(text, atMs) {
    const { pattern, counter, clockAheadMs } = this.#stamping;
    pattern.lastIndex = 0;
    const first = pattern.exec(text);
    for (let found = first; found !== null; found = pattern.exec(text)) {
      const publisher = wholeNumberOf(found[2]);
      // A message may hold its stamp in several fields.
      if (publisher === this.#number || (found !== first && text.indexOf(found[0]) < found.index)) continue;
      const streams = this.#joined.get(found[1]);
      const sentAtUs = wholeNumberOf(found[4]);
      if (!streams) counter.countUnexpected();
      else if (!isNew(streams, publisher, wholeNumberOf(found[3]))) counter.countDuplicated();
      else counter.countReceived(sentAtUs === 0 ? null : atMs - fromEpochMs(sentAtUs / 1000 + clockAheadMs), sentAtUs);
    }
  }
}

/**
 * @param {Map<number, number | Gaps>} streams
 * @param {number} publisher
 * @param {number} number
 */
function isNew(streams, publisher, number) {
  const stream = streams.get(publisher) ?? 0;
  if (stream === number) return Boolean(streams.set(publisher, number + 1));
  const gaps = typeof stream === 'number' ? new Gaps(stream) : stream;
  streams.set(publisher, gaps);
  return gaps.add(number);
}
