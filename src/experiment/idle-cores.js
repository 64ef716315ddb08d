import { startsTogether } from '../plan/schedule.js';

/** @import { PlannedPoint } from '../plan/experiment-plan.js' */

/** @param {PlannedPoint} point */
const openAtRest = ({ load }) => (startsTogether(load) ? load.amount : 0);

/** What each proxy uses with no load. Finding out takes a second or two, so it is done no more often than needed. */
export class IdleCores {
  /** @type {{ id: string, label: string, openCount: number, cores: number }[]} */
  #seen = [];

  /**
   * One that was still with as many connections open, or more, is still here too.
   * @param {string} id
   * @param {PlannedPoint} point
   */
  of(id, point) {
    const { label } = point.described;
    return this.#seen.find(
      (seen) => seen.id === id && (seen.label === label || (seen.cores === 0 && seen.openCount >= openAtRest(point))),
    )?.cores;
  }

  /**
   * @param {string[]} ids
   * @param {PlannedPoint} point
   * @param {import('./topology.js').Topology['proxy']} host
   */
  async learn(ids, point, host) {
    const unknown = ids.filter((id) => this.of(id, point) === undefined);
    // A host that is gone is noticed elsewhere.
    const found = await host.rig('idleCores', unknown).catch(() => []);
    for (const [i, cores] of found.entries())
      this.#seen.push({ id: unknown[i], label: point.described.label, openCount: openAtRest(point), cores });
  }
}
