import { messageOf } from '../base/errors.js';
import { addCounts, maxOf, sumOf } from '../base/numbers.js';
import { addTally } from '../results/deliveries.js';

/**
 * @typedef {object} Report What has happened since the last poll. Targets go by their place among the plan's URLs.
 * @property {{ target: number, recording: import('../results/recording.js').PackedRecording }[]} recordings
 * @property {{ target?: number, code: string, message: string }[]} findings One with no target concerns them all.
 * @property {boolean} isBroken The run cannot go on.
 * @property {Record<string, number>} unreported Counts that are in no recording yet, for the progress line.
 */

/**
 * @typedef {object} TurnEnd
 * @property {number} waitMs How long after its end the target was through with it.
 * @property {number} growthMs How much longer its last answer took than its first.
 * @property {boolean} isDrained False where answers stopped coming before all were in.
 */

/**
 * @typedef {object} Load The steps of a trial, as a worker, wrk, a group of them or another host takes them.
 * @property {(step: { targets: number[] }) => Promise<number[]>} listen One connection to each listens in silence.
 *   Resolves to the targets that spoke.
 * @property {(step: { atEpochMs: number, targets: number[], talkers: number[], pauses: boolean }) => Promise<void>} open
 *   Resolves when the connections are ready. With `pauses`, the trials' clocks then wait for their turns.
 * @property {(step: { atEpochMs: number, openingMs: number, talkers: number[] }) => Promise<void>} send Plays the whole
 *   schedule to all targets. Resolves when the timed messages are through.
 * @property {(step: { target: number, openingMs: number, fromMs: number, toMs: number | null, talkers: number[] }) => Promise<TurnEnd>} turn
 *   Plays a part of it to one, at once. Resolves when the target has dealt with that.
 * @property {(step: { atEpochMs: number }) => Promise<void>} close Resolves when all is closed and recorded.
 * @property {(step: { targets: number[] }) => Promise<void>} stop Makes the other steps resolve soon, for these.
 * @property {() => Promise<import('../results/deliveries.js').Tally[]>} tally Each target's deliveries so far.
 * @property {() => Promise<Report>} poll
 */

/** @type {(keyof Load)[]} */
export const LOAD_STEPS = ['listen', 'open', 'send', 'turn', 'close', 'stop', 'tally', 'poll'];

/**
 * Several loads that take each step together. When one is lost, the others keep what they measured.
 * @implements {Load}
 */
export class LoadGroup {
  /** @type {Report['findings']} */
  #findings = [];
  #members;

  /** @param {Load[]} members */
  constructor(members) {
    this.#members = new Set(members);
  }

  /**
   * @template T
   * @param {(member: Load) => Promise<T>} step
   * @param {Load[]} [members]
   */
  async #all(step, members = [...this.#members]) {
    /** @type {T[]} */
    const answers = [];
    await Promise.all(
      members.map((member) =>
        step(member).then(
          (answer) => answers.push(answer),
          (error) =>
            this.#members.delete(member) && this.#findings.push({ code: 'generator-lost', message: messageOf(error) }),
        ),
      ),
    );
    return answers;
  }

  /** @type {Load['listen']} */
  async listen(step) {
    return (await this.#all((member) => member.listen(step), [...this.#members].slice(0, 1))).flat();
  }

  /** @type {Load['open']} */
  async open(step) {
    await this.#all((member) => member.open(step));
  }

  /** @type {Load['send']} */
  async send(step) {
    await this.#all((member) => member.send(step));
  }

  /** @type {Load['turn']} */
  async turn(step) {
    const ends = await this.#all((member) => member.turn(step));
    return {
      waitMs: maxOf(ends, ({ waitMs }) => waitMs),
      growthMs: sumOf(ends, ({ growthMs }) => growthMs / ends.length),
      isDrained: ends.every(({ isDrained }) => isDrained),
    };
  }

  /** @type {Load['close']} */
  async close(step) {
    await this.#all((member) => member.close(step));
  }

  /** @type {Load['stop']} */
  async stop(step) {
    await this.#all((member) => member.stop(step));
  }

  async tally() {
    /** @type {import('../results/deliveries.js').Tally[]} */
    const totals = [];
    for (const tallies of await this.#all((member) => member.tally()))
      for (const [target, tally] of tallies.entries()) totals[target] = addTally(totals[target] ?? null, tally);
    return totals;
  }

  async poll() {
    const reports = await this.#all((member) => member.poll());
    const losses = this.#findings.splice(0);
    /** @type {Report['unreported']} */
    const unreported = {};
    for (const report of reports) addCounts(unreported, report.unreported);
    return {
      recordings: reports.flatMap((report) => report.recordings),
      findings: [...losses, ...reports.flatMap((report) => report.findings)],
      isBroken: losses.length > 0 || reports.some((report) => report.isBroken),
      unreported,
    };
  }
}
