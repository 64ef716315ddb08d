import { Counter, Gauge, Registry } from 'prom-client';
import { LatencyHistogram } from './latency-histogram.js';

/** @import { TrialSecond } from '../../experiment/observer.js' */

/**
 * @template T
 * @typedef {object} Definition
 * @property {string} help
 * @property {'step' | 'cause'} [by] A label besides the target and the point. `read` then gives a value for each.
 * @property {(second: TrialSecond) => T | [string, T][]} read
 */

/**
 * @template {keyof TrialSecond['steps'][string]} Field
 * @param {Field} field
 * @returns {(second: TrialSecond) => [string, TrialSecond['steps'][string][Field]][]}
 */
const ofSteps = (field) => (second) => Object.entries(second.steps).map(([name, step]) => [name, step[field]]);

/** @type {Record<string, Definition<number>>} */
const COUNTERS = {
  connections_opened: { help: 'Connections that were upgraded.', read: ({ opened }) => opened },
  connections_failed: { help: 'Connections that never opened.', read: ({ failed }) => failed },
  connections_dropped: { help: 'Open connections that ended early.', read: ({ dropped }) => dropped },
  connections_reconnected: { help: 'Dropped users that came back.', read: ({ reconnected }) => reconnected },
  messages_sent: { help: 'Timed messages sent.', read: ({ sent }) => sent },
  messages_answered: { help: 'Timed messages that got their reply.', read: ({ answered }) => answered },
  messages_lost: { help: 'Timed messages that got no reply, or an error.', read: ({ lost }) => lost },
  sent_bytes: { help: 'Bytes sent, before any TLS.', read: ({ bytes }) => bytes.sent },
  received_bytes: { help: 'Bytes received, after any TLS.', read: ({ bytes }) => bytes.received },
  errors: { help: 'Errors, by cause.', by: 'cause', read: ({ causes }) => Object.entries(causes) },
  steps: { help: 'Steps that ended, failed ones too.', by: 'step', read: ofSteps('count') },
  steps_failed: { help: 'Steps that failed.', by: 'step', read: ofSteps('failed') },
};

/** @type {Record<string, Definition<TrialSecond['rtt']>>} */
const HISTOGRAMS = {
  handshake: { help: 'From dialling to the end of the upgrade.', read: ({ handshake }) => handshake },
  rtt: { help: 'From sending a message to its reply.', read: ({ rtt }) => rtt },
  planned_to_reply: { help: 'From when a paced message was due to its reply.', read: (own) => own.plannedToReply },
  delivery: { help: "From publishing a message to another user's receiving it.", read: ({ delivery }) => delivery },
  step_duration: { help: 'How long a step waited for its message.', by: 'step', read: ofSteps('latency') },
};

const LABELS = ['target', 'point'];

/** @param {TrialSecond} second */
const labelsOf = ({ target, point }) => ({ target, ...(point && { point }) });

/**
 * @template T
 * @param {Definition<T>} definition
 * @param {TrialSecond} second
 * @returns {[Record<string, string>, T][]}
 */
function labelled({ by, read }, second) {
  const labels = labelsOf(second);
  if (!by) return [[labels, /** @type {T} */ (read(second))]];
  return /** @type {[string, T][]} */ (read(second)).map(([name, value]) => [{ ...labels, [by]: name }, value]);
}

/** The seconds so far, added up as Prometheus wants them. */
export class Metrics {
  #registry = new Registry();
  contentType = this.#registry.contentType;
  #open = new Gauge({
    name: 'wsbattle_connections_open',
    help: 'The most connections open together in the latest second.',
    labelNames: LABELS,
    registers: [this.#registry],
  });
  /** @type {Map<string, Record<string, string>>} The labels of the trials that are running, by target. */
  #running = new Map();
  /** @type {((second: TrialSecond) => void)[]} */
  #adders = [];

  constructor() {
    for (const [name, definition] of Object.entries(COUNTERS)) {
      const { help, by } = definition;
      const labelNames = by ? [...LABELS, by] : LABELS;
      const counter = new Counter({ name: `wsbattle_${name}_total`, help, labelNames, registers: [this.#registry] });
      this.#adders.push((second) => {
        for (const [labels, count] of labelled(definition, second)) counter.inc(labels, count);
      });
    }
    for (const [name, definition] of Object.entries(HISTOGRAMS)) {
      const histogram = new LatencyHistogram(`wsbattle_${name}_seconds`, definition.help);
      this.#registry.registerMetric(/** @type {any} */ (histogram));
      this.#adders.push((second) => {
        for (const [labels, latency] of labelled(definition, second)) histogram.add(labels, latency);
      });
    }
  }

  /** @param {TrialSecond} second */
  add(second) {
    this.#running.set(second.target, labelsOf(second));
    this.#open.set(labelsOf(second), second.open);
    for (const add of this.#adders) add(second);
  }

  endTrial() {
    for (const labels of this.#running.values()) this.#open.set(labels, 0);
    this.#running.clear();
  }

  text() {
    return this.#registry.metrics();
  }
}
