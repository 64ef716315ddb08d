import { TargetLoad } from '../../load/target-load.js';
import { planJobs } from '../../load/worker-job.js';
import { loadUserCode, WorkerLoad } from '../../load/worker-load.js';
import { WHOLE } from '../../plan/split.js';
import { wrapMethod } from './spy.js';
import { Tap } from './tap.js';
import { Taps } from './taps.js';

/** @import { LoadPlan } from '../../plan/load-plan.js' */
/** @import { User } from '../../users/user.js' */
/** @import { Transcript } from './transcript.js' */

/**
 * What each user is called in a trace.
 * @param {LoadPlan} plan
 * @param {number} index Of its URL.
 */
export const userNames = ({ script, urls }, index) =>
  (script?.roles ?? [{ name: 'user', count: 1 }])
    .flatMap(({ name, count }) => (count === 1 ? [name] : [`${name} 1`, `${name} 2`]))
    .map((name) => (urls.length > 1 ? `${name} #${index + 1}` : name));

/**
 * A worker's load, in this process, with a tap on each user.
 * @param {LoadPlan} plan
 * @param {Transcript} transcript
 * @returns {Promise<import('../../load/load-group.js').Load>}
 */
export async function startTracedLoad(plan, transcript) {
  /** @type {TargetLoad[]} */
  const targets = [];

  class TracedTarget extends TargetLoad {
    #taps;
    #names;

    /** @param {ConstructorParameters<typeof TargetLoad>} parts */
    constructor(...[job, index, workplace]) {
      const taps = new Taps();
      super(job, index, {
        ...workplace,
        makeKind(counter, ...rest) {
          taps.watchCounter(counter);
          return taps.watchKind(workplace.makeKind(counter, ...rest));
        },
      });
      this.#taps = taps;
      this.#names = userNames(plan, index);
      targets.push(this);
    }

    /** @type {TargetLoad['connect']} */
    connect(listener, identity) {
      const tap = new Tap(this.#names[identity.number], transcript);
      return this.#taps.follow(tap, /** @type {User} */ (listener), () => super.connect(listener, identity));
    }
  }

  const [job] = await planJobs(plan, WHOLE);
  const { generate, makeStepKind } = await loadUserCode(plan);
  const load = new WorkerLoad(job, generate, makeStepKind, TracedTarget);
  // Once all have had their few passes, the rest of the window would show nothing.
  wrapMethod(load, 'send', async (proceed) => {
    await Promise.race([proceed(), Promise.all(targets.map((target) => target.whenFinished()))]);
  });
  return load;
}
