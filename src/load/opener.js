import { nowMs } from '../base/clock.js';
import { connectionDueMs, mostOpen } from '../plan/schedule.js';
import { shareOf } from '../plan/split.js';

/** Node connects a tick after it is asked to, so a long burst would add itself to every handshake time. */
const BURST = 8;
/** Under -C, a silent server would cost one timeout for every few connections. */
const LEAST_SILENCE_MS = 15_000;

/** Decides when each connection starts: by --connect-rate, under -C, --max-open and the open-file limit. */
export class Opener {
  startedCount = 0;
  handshakingCount = 0;
  liveCount = 0;
  /** A connection had to wait for a free descriptor. */
  hitFileLimit = false;
  /** The server was silent for so long that the remaining connections were not tried. */
  gaveUp = false;
  /** When an unbroken series of handshake timeouts began. */
  #silentSinceMs = Number.POSITIVE_INFINITY;
  #originMs = Number.POSITIVE_INFINITY;
  #isScheduled = false;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /**
   * @param {import('../plan/load-plan.js').LoadPlan} plan
   * @param {import('../plan/split.js').Part} part
   * @param {number} mostSockets
   * @param {(own: number) => void} start
   */
  constructor(plan, part, mostSockets, start) {
    this.plan = plan;
    this.part = part;
    this.mostSockets = mostSockets;
    this.start = start;
    this.amount = shareOf(plan.amount, part);
    this.mostOpen = shareOf(mostOpen(plan), part);
    this.mostHandshakes = shareOf(plan.concurrent ?? plan.amount, part);
  }

  /** @param {number} originMs */
  begin(originMs) {
    this.#originMs = originMs;
    this.fill();
  }

  #resume = () => {
    this.#isScheduled = false;
    this.fill();
  };

  fill() {
    for (let burst = 0; !this.#isScheduled && this.startedCount < this.amount; burst++) {
      if (this.handshakingCount >= this.mostHandshakes || this.liveCount >= this.mostOpen) return;
      const waitMs = this.#originMs + connectionDueMs(this.plan, this.part, this.startedCount) - nowMs();
      if (waitMs > 0 || burst === BURST) {
        this.#isScheduled = true;
        if (waitMs > 0) this.#timer = setTimeout(this.#resume, Math.min(waitMs, 60_000));
        else setImmediate(this.#resume);
      } else if (this.liveCount >= this.mostSockets) {
        this.hitFileLimit = true;
        return;
      } else {
        this.handshakingCount++;
        this.liveCount++;
        this.start(this.startedCount++);
      }
    }
  }

  /** @param {boolean} timedOut How a handshake ended. */
  noteOutcome(timedOut) {
    this.#silentSinceMs = timedOut ? Math.min(this.#silentSinceMs, nowMs()) : Number.POSITIVE_INFINITY;
    // --connect-rate bounds the run by itself, and may be meant to ride an outage out.
    if (!timedOut || this.plan.connectionsPerSecond !== null || this.startedCount === this.amount) return;
    if (nowMs() - this.#silentSinceMs < Math.max(0.9 * this.plan.timeoutMs, LEAST_SILENCE_MS)) return;
    this.gaveUp = true;
    this.cancel();
  }

  cancel() {
    clearTimeout(this.#timer);
    this.amount = this.startedCount;
  }
}
