import { epochMs, fromEpochMs, sleepUntil } from '../base/clock.js';
import { messageOf } from '../base/errors.js';
import { thousandths } from '../base/numbers.js';
import { formatTime } from '../base/quantity.js';
import { mayLeaveWorkers } from '../results/metrics.js';

/** @import { PlannedEvent } from '../plan/events.js' */
/** @import { Finding } from '../results/schema.js' */
/** @typedef {{ oldProcesses: number | null, oldMemoryBytes: number | null }} Leftovers */
/** @typedef {{ action: string, atMs: number, atEpochMs: number } & Leftovers} DoneEvent */

/**
 * @typedef {object} Actor Does events to a target.
 * @property {(event: PlannedEvent) => Promise<unknown>} act
 * @property {() => Promise<Leftovers | null>} leftovers
 */

/** Reading memory takes some milliseconds, which must not put the next event off. */
const LOOK_AHEAD_MS = 50;

/** Does each event at its time, whether or not the one before is through. */
export class EventPlayer {
  /** @type {DoneEvent[]} */
  done = [];
  /** @type {Finding[]} */
  findings = [];
  /** @type {Map<Promise<unknown>, PlannedEvent>} */
  #running = new Map();
  #events;
  #actor;

  /**
   * @param {PlannedEvent[]} events
   * @param {Actor} actor
   */
  constructor(events, actor) {
    this.#events = events;
    this.#actor = actor;
  }

  /**
   * @param {number} startEpochMs The window's start.
   * @param {number} forMs
   * @param {{ reached: Promise<void>, isReached(): boolean, ask(): void }} stop
   */
  async play(startEpochMs, forMs, stop) {
    const events = this.#events;
    const until = (/** @type {number} */ atMs) => sleepUntil(fromEpochMs(startEpochMs + atMs), stop.reached);
    for (const [i, event] of events.entries()) {
      await until(event.atMs);
      if (stop.isReached()) return;
      const atEpochMs = epochMs();
      const { action } = event;
      /** @type {DoneEvent} */
      const done = {
        action,
        atMs: thousandths(atEpochMs - startEpochMs),
        atEpochMs,
        oldProcesses: null,
        oldMemoryBytes: null,
      };
      this.done.push(done);
      this.#start(event, stop.ask);
      await until((events[i + 1]?.atMs ?? forMs) - LOOK_AHEAD_MS);
      if (mayLeaveWorkers(event)) Object.assign(done, await this.#actor.leftovers());
    }
  }

  /**
   * @param {PlannedEvent} event
   * @param {() => void} onFailure
   */
  #start(event, onFailure) {
    const acting = this.#actor.act(event).catch((error) => {
      if (!this.#running.has(acting)) return;
      this.findings.push({ code: 'event-failed', message: `${nameEvent(event)} failed: ${messageOf(error)}` });
      onFailure();
    });
    this.#running.set(acting, event);
    acting.then(() => this.#running.delete(acting));
  }

  /** The load is about to close, so what an event does from now on is not seen. */
  noteEnd() {
    for (const event of this.#running.values())
      this.findings.push({
        code: 'event-unfinished',
        message: `${nameEvent(event)} was still going when the load ended.`,
      });
  }

  /**
   * Gives such events time to end, since a deploy is better not stopped halfway.
   * @param {number} untilMs
   * @param {Promise<unknown>} sooner
   */
  async finish(untilMs, sooner) {
    await sleepUntil(untilMs, Promise.race([sooner, Promise.all(this.#running.keys())]));
    this.#running.clear();
  }
}

/** @param {PlannedEvent} event */
const nameEvent = ({ action, atMs }) => `The ${action === 'run' ? 'command' : action} at ${formatTime(atMs)}`;
