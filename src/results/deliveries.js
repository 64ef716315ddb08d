import { addCounts, sumOf } from '../base/numbers.js';
import { counted } from '../base/quantity.js';
import { addSlices, cutOffByDrops } from './delivery-slices.js';

/** @import { Deliveries, Finding } from './schema.js' */
/** @typedef {Omit<Deliveries, 'expected' | 'missing' | 'cutOff' | 'clockErrorMs'>} Tally The part that adds up. */

const MOST_TOPICS = 100_000;

/** @returns {Tally} */
const noTally = () => ({ received: 0, duplicated: 0, unexpected: 0, moved: 0, topics: {}, slices: null });

/**
 * @param {Tally['topics']} topics
 * @param {string} key
 */
function topicIn(topics, key) {
  topics[key] ??= { members: 0, published: 0, byMembers: 0 };
  return topics[key];
}

/**
 * @param {Tally | null} total Is changed.
 * @param {Tally} more
 */
export function addTally(total, { received, duplicated, unexpected, moved, topics, slices }) {
  const sum = total ?? noTally();
  sum.received += received;
  sum.duplicated += duplicated;
  sum.unexpected += unexpected;
  sum.moved += moved;
  if (slices) sum.slices = addSlices(sum.slices, slices);
  for (const key in topics) addCounts(topicIn(sum.topics, key), topics[key]);
  return sum;
}

/**
 * Each message is owed to its topic's members, less its publisher.
 * @param {Tally} tally Of all workers.
 * @returns {Deliveries}
 */
export function settleTally(tally) {
  const { topics, received, slices } = tally;
  const expected = sumOf(Object.values(topics), (topic) => topic.members * topic.published - topic.byMembers);
  const missing = Math.max(0, expected - received);
  const cutOff = slices ? Math.min(missing, cutOffByDrops(slices, topics)) : 0;
  return { expected, missing, cutOff, clockErrorMs: 0, ...tally };
}

/**
 * These need the whole tally, so shards get them when they are merged.
 * @param {Deliveries | null} deliveries
 * @returns {Finding[]}
 */
export function findingsOfTally(deliveries) {
  if (!deliveries || deliveries.expected === null) return [];
  const { expected, received, moved, topics } = deliveries;
  const published = sumOf(Object.values(topics), (topic) => topic.published);
  if (moved > 0) {
    const message = `${counted(moved, 'time')}, a user came back and joined another topic, so what it was owed cannot be told. Have the setup ask for the same one, by {{id}} or --data.`;
    return [{ code: 'deliveries-unsound', message }];
  }
  if (received > expected)
    return [{ code: 'deliveries-unsound', message: 'More stamps were received than were published to those users.' }];
  if (published === 0 || expected > 0) return [];
  const message = `${counted(published, 'message was', 'messages were')} published to topics that no other user had joined. Check that joins and publishes name the same topics.`;
  return [{ code: 'deliveries-unsound', message }];
}

/** Counts and times the deliveries of one worker's users. */
export class DeliveryCounter {
  /** @type {import('./delivery-slices.js').SliceCounter | null} Only where users are brought back. */
  bySlice = null;
  #tally = noTally();
  #topicCount = 0;
  #latency;

  /** @param {import('./distribution.js').Distribution} latency */
  constructor(latency) {
    this.#latency = latency;
  }

  /** All so far, less the slices, which are too large to be asked for often. */
  get tally() {
    return this.#tally;
  }

  get lastTally() {
    return { ...this.#tally, slices: this.bySlice?.slices ?? null };
  }

  /** @param {string} key */
  countMember(key) {
    topicIn(this.#tally.topics, key).members++;
  }

  /**
   * @param {string} key
   * @param {boolean} isByMember
   * @param {number} sentAtUs
   */
  countPublished(key, isByMember, sentAtUs) {
    const topic = topicIn(this.#tally.topics, key);
    if (topic.published === 0 && ++this.#topicCount > MOST_TOPICS)
      throw new Error(`a worker can publish to at most ${counted(MOST_TOPICS, 'topic')}`);
    topic.published++;
    if (isByMember) topic.byMembers++;
    this.bySlice?.countPublished(sentAtUs, key, isByMember);
  }

  /**
   * @param {number | null} latencyMs Null in the warm-up.
   * @param {number} sentAtUs
   */
  countReceived(latencyMs, sentAtUs) {
    this.#tally.received++;
    this.bySlice?.countReceived(sentAtUs);
    if (latencyMs !== null) this.#latency.recordMs(latencyMs, 1);
  }

  countDuplicated() {
    this.#tally.duplicated++;
  }

  countMoved() {
    this.#tally.moved++;
  }

  countUnexpected() {
    this.#tally.unexpected++;
  }
}
