import { milestone } from '../base/clock.js';

/** How far one target's users have come, as the barriers of a load need to know. */
export class Progress {
  /** Users that are ready, or never will be. */
  settledCount = 0;
  #finishedCount = 0;
  #settled = milestone();
  #finished = milestone();
  #ended = milestone();
  /** All that can be open at once are ready, or have failed. */
  settled = this.#settled.reached;
  ended = this.#ended.reached;
  #opener;
  #reconnector;

  /**
   * @param {import('./opener.js').Opener} opener
   * @param {import('./reconnector.js').Reconnector} reconnector
   */
  constructor(opener, reconnector) {
    this.#opener = opener;
    this.#reconnector = reconnector;
  }

  countSettled() {
    this.settledCount++;
    this.#check();
  }

  countFinished() {
    this.#finishedCount++;
    this.#check();
  }

  /** Resolves once all are through with their timed messages, and nobody is away. */
  whenFinished() {
    const { reached } = this.#finished;
    this.#check();
    return reached;
  }

  #check() {
    const { amount, mostOpen } = this.#opener;
    const { startedCount, awayCount } = this.#reconnector;
    if (this.settledCount >= Math.min(mostOpen, amount)) this.#settled.reach();
    if (this.#finishedCount < amount + startedCount || awayCount > 0) return;
    this.#finished.reach();
    this.#finished = milestone();
  }

  /**
   * @param {number} userCount Of those that are there.
   * @returns {boolean} Whether none is left, and none is to come.
   */
  checkEnded(userCount) {
    this.#check();
    if (userCount > 0 || !this.#opener.hasStartedAll || this.#reconnector.awayCount > 0) return false;
    this.#settled.reach();
    this.#ended.reach();
    return true;
  }
}
