import { addCounts, sumOf } from '../base/numbers.js';
import { counted } from '../base/quantity.js';

/** @import { Deliveries, Finding } from './schema.js' */
/** @typedef {Omit<Deliveries, 'expected' | 'missing' | 'clockErrorMs'>} Tally The part that adds up. */

const MOST_TOPICS = 100_000;

/** @returns {Tally} */
const noTally = () => ({ received: 0, duplicated: 0, unexpected: 0, topics: {} });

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
export function addTally(total, { received, duplicated, unexpected, topics }) {
  const sum = total ?? noTally();
  sum.received += received;
  sum.duplicated += duplicated;
  sum.unexpected += unexpected;
  for (const key in topics) addCounts(topicIn(sum.topics, key), topics[key]);
  return sum;
}

/**
 * Each message is owed to its topic's members, less its publisher.
 * @param {Tally} tally Of all workers.
 * @returns {Deliveries}
 */
export function settleTally(tally) {
  const expected = sumOf(Object.values(tally.topics), (topic) => topic.members * topic.published - topic.byMembers);
  return { expected, missing: Math.max(0, expected - tally.received), clockErrorMs: 0, ...tally };
}

/**
 * These need the whole tally, so shards get them when they are merged.
 * @param {Deliveries | null} deliveries
 * @returns {Finding[]}
 */
export function findingsOfTally(deliveries) {
  if (!deliveries || deliveries.expected === null) return [];
  const { expected, received, topics } = deliveries;
  const published = sumOf(Object.values(topics), (topic) => topic.published);
  if (received > expected)
    return [{ code: 'deliveries-unsound', message: 'More stamps were received than were published to those users.' }];
  if (published === 0 || expected > 0) return [];
  const message = `${counted(published, 'message was', 'messages were')} published to topics that no other user had joined. Check that joins and publishes name the same topics.`;
  return [{ code: 'deliveries-unsound', message }];
}

/** Counts and times the deliveries of one worker's users. */
export class DeliveryCounter {
  #tally = noTally();
  #topicCount = 0;
  #latency;

  /** @param {import('./distribution.js').Distribution} latency */
  constructor(latency) {
    this.#latency = latency;
  }

  /** All so far. */
  get tally() {
    return this.#tally;
  }

  /** @param {string} key */
  countMember(key) {
    topicIn(this.#tally.topics, key).members++;
  }

  /**
   * @param {string} key
   * @param {boolean} isByMember
   */
  countPublished(key, isByMember) {
    const topic = topicIn(this.#tally.topics, key);
    if (topic.published === 0 && ++this.#topicCount > MOST_TOPICS)
      throw new Error(`a worker can publish to at most ${counted(MOST_TOPICS, 'topic')}`);
    topic.published++;
    if (isByMember) topic.byMembers++;
  }

  /** @param {number | null} latencyMs Null in the warm-up. */
  countReceived(latencyMs) {
    this.#tally.received++;
    if (latencyMs !== null) this.#latency.recordMs(latencyMs, 1);
  }

  countDuplicated() {
    this.#tally.duplicated++;
  }

  countUnexpected() {
    this.#tally.unexpected++;
  }
}
