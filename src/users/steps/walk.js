import { randomUUID } from 'node:crypto';
import { valueAt } from './patterns.js';

/** @import { Next } from '../../plan/step-kinds.js' */
/** @import { Pass } from './pass.js' */
/** @import { CompiledStep, Lookup } from './program.js' */

const SETTLED = Promise.resolve();

/**
 * Takes a pass through a list of steps. While it waits it holds little more than its place, where an async function
 * would hold a kilobyte.
 * @implements {Next}
 */
export class Walk {
  #index = 0;
  /** @type {string | undefined} The same throughout a step, so that `expect` can look for it. */
  #uuid;
  #pass;
  #steps;
  #next;

  /**
   * @param {Pass} pass
   * @param {CompiledStep[]} steps
   * @param {Next | null} next Without one, the pass ends with its steps.
   */
  constructor(pass, steps, next) {
    this.#pass = pass;
    this.#steps = steps;
    this.#next = next;
  }

  /**
   * @param {CompiledStep} step
   * @returns {Lookup}
   */
  #lookupFor({ topicOf, env }) {
    const pass = this.#pass;
    /** @type {Lookup} */
    const lookup = (name) => {
      if (name === 'stamp') return pass.stamp(topicOf(lookup));
      const own = pass.captured && Object.hasOwn(pass.captured, name) ? pass.captured[name] : pass.data[name];
      if (own !== undefined) return own;
      if (name === 'seq') return String(pass.number);
      if (name !== 'uuid') return env[name];
      this.#uuid ??= randomUUID();
      return this.#uuid;
    };
    return lookup;
  }

  takeStep() {
    if (this.#index === this.#steps.length) return this.#next ? this.#next.resume() : this.#pass.stop();
    const step = this.#steps[this.#index];
    const lookup = this.#lookupFor(step);
    this.#uuid = undefined;
    const options = step.optionsOf(lookup);
    step.run(this.#pass, step.argumentOf(lookup), options, this);
  }

  /** @type {Next['resume']} */
  resume(reply) {
    // What came in the same read as this reply is no answer to the next step.
    SETTLED.then(() => this.#goOn(reply));
  }

  /** @param {unknown} reply */
  #goOn(reply) {
    const pass = this.#pass;
    const step = this.#steps[this.#index++];
    try {
      for (const { name, path } of step.captures) {
        pass.captured ??= {};
        pass.data[name] = pass.captured[name] = valueAt(reply, path);
      }
      if (step.joinedOf) pass.join(step.joinedOf(this.#lookupFor(step)));
      this.takeStep();
    } catch (error) {
      pass.fault(error);
    }
  }
}
