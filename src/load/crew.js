import { messageOf } from '../base/errors.js';
import { addCounts } from '../base/numbers.js';

/**
 * @typedef {object} Report What has happened since the last poll.
 * @property {{ urlIndex: number, recording: import('../results/tally.js').PackedRecording }[]} recordings
 * @property {import('../results/schema.js').Finding[]} findings
 * @property {boolean} isBroken The run cannot go on.
 * @property {Record<string, number>} unreported Counts that are in no recording yet, for the progress line.
 */

/**
 * @typedef {object} Load The steps of a trial, as a worker, wrk, a crew of them or another host's crew takes them.
 * @property {(atEpochMs: number) => Promise<void>} open Resolves when the connections are open.
 * @property {(atEpochMs: number) => Promise<void>} send Resolves when the timed messages are through.
 * @property {(atEpochMs: number) => Promise<void>} close Resolves when all is closed and recorded.
 * @property {() => Promise<void>} stop Makes the other steps resolve soon.
 * @property {() => Promise<Report>} poll
 */

/**
 * Several loads that take each step together. When one is lost, the others stop and keep what they measured.
 * @implements {Load}
 */
export class Crew {
  /** @type {Report['findings']} */
  #findings = [];

  /** @param {Load[]} members */
  constructor(members) {
    this.members = new Set(members);
  }

  /**
   * @template T
   * @param {(member: Load) => Promise<T>} step
   */
  async #all(step) {
    /** @type {T[]} */
    const answers = [];
    await Promise.all(
      [...this.members].map((member) =>
        step(member).then(
          (answer) => answers.push(answer),
          (error) => this.#lose(member, error),
        ),
      ),
    );
    return answers;
  }

  /** @param {Load} member @param {unknown} error */
  #lose(member, error) {
    if (!this.members.delete(member)) return;
    this.#findings.push({ code: 'generator-lost', message: messageOf(error) });
    this.stop();
  }

  /** @param {number} atEpochMs */
  async open(atEpochMs) {
    await this.#all((member) => member.open(atEpochMs));
  }

  /** @param {number} atEpochMs */
  async send(atEpochMs) {
    await this.#all((member) => member.send(atEpochMs));
  }

  /** @param {number} atEpochMs */
  async close(atEpochMs) {
    await this.#all((member) => member.close(atEpochMs));
  }

  async stop() {
    await this.#all((member) => member.stop());
  }

  async poll() {
    const reports = await this.#all((member) => member.poll());
    const findings = [...this.#findings.splice(0), ...reports.flatMap((report) => report.findings)];
    /** @type {Report['unreported']} */
    const unreported = {};
    for (const report of reports) addCounts(unreported, report.unreported);
    return {
      recordings: reports.flatMap((report) => report.recordings),
      findings,
      isBroken: findings.some(({ code }) => code === 'generator-lost') || reports.some((report) => report.isBroken),
      unreported,
    };
  }
}
