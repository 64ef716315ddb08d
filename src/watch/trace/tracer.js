import { once } from 'node:events';
import { MeasureError } from '../../base/errors.js';
import { maxOf } from '../../base/numbers.js';
import { visible } from '../../base/visible.js';
import { Blanking } from './blanking.js';
import { LONGEST_HOLD_MS, narrowPlan } from './narrow.js';
import { startTracedLoad, userNames } from './traced-load.js';
import { Transcript } from './transcript.js';

/** @import { Tracer as TracerShape } from '../../experiment/observer.js' */

/** A user's own module, or a long `think`, could go on for ever. */
const LONGEST_TRACE_MS = 2 * LONGEST_HOLD_MS;

/** @implements {TracerShape} */
export class Tracer {
  #stopper = new AbortController();
  /** Aborts where the trace reaches a limit, with that as its reason. */
  signal = this.#stopper.signal;
  /** @type {Transcript | undefined} */
  #transcript;
  /** @type {NodeJS.Timeout | undefined} */
  #deadline;
  #subject = '';
  #write;
  #showsSecrets;

  /**
   * @param {(text: string) => void} write
   * @param {boolean} showsSecrets
   */
  constructor(write, showsSecrets) {
    this.#write = write;
    this.#showsSecrets = showsSecrets;
  }

  /** @type {TracerShape['narrow']} */
  narrow(plan) {
    const narrowed = narrowPlan(plan);
    const [{ described }] = narrowed.points;
    const names = narrowed.targets.map(({ name }) => name);
    this.#subject = [...names, described.label].filter(Boolean).join(', ');
    return narrowed;
  }

  /** @type {TracerShape['startLoad']} */
  startLoad(load) {
    const names = load.urls.flatMap((_, index) => userNames(load, index));
    const blanks = this.#showsSecrets ? '' : ' A * may be a credential; --show-secrets shows it.';
    this.#write(`Trace of ${visible(this.#subject)}\nTimes are in seconds. Nothing is saved.${blanks}\n\n`);
    this.#transcript = new Transcript(
      names.length > 1 ? maxOf(names, ({ length }) => length) : 0,
      this.#showsSecrets ? null : new Blanking(load),
      { write: this.#write, onFull: () => this.#stopper.abort('it had too many messages to read') },
    );
    this.#deadline = setTimeout(() => this.#stopper.abort('it had run for two minutes'), LONGEST_TRACE_MS);
    const hang = once(this.signal, 'abort').then(() => {
      throw new MeasureError('the trace did not start; a module of yours may hang as it loads');
    });
    return Promise.race([startTracedLoad(load, this.#transcript), hang]);
  }

  async finish() {
    clearTimeout(this.#deadline);
    await this.#transcript?.finish();
  }
}
