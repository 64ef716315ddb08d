import { epochMs } from '../base/clock.js';
import { VERSION } from '../base/package.js';
import { Teardown } from '../base/teardown.js';
import { comfortablePorts } from '../host/limits.js';
import { describeMachine } from '../host/machine.js';
import { assignableCpus, coresOf } from '../host/placement.js';
import { LoadGroup } from '../load/load-group.js';
import { startWorkers } from '../load/start-workers.js';

/** @import { Load } from '../load/load-group.js' */
/** @import { Rig } from '../rig/rig.js' */

/** All that an experiment does on one machine. Plain data goes in and out, so it can be another machine. */
export class Agent {
  #teardown = new Teardown();
  /** @type {Promise<Rig> | undefined} Loaded at first use, since a plain run has none. */
  #rig;
  #load = new LoadGroup([]);

  async hello() {
    const [clientAddress, , serverAddress] = process.env.SSH_CONNECTION?.split(' ') ?? [];
    const cpus = assignableCpus();
    return {
      version: VERSION,
      epochMs: epochMs(),
      machine: describeMachine(''),
      cpus,
      cores: coresOf(cpus),
      connectionsPerPort: comfortablePorts(),
      clientAddress,
      serverAddress,
    };
  }

  /**
   * @param {keyof Rig} method
   * @param {unknown[]} args
   */
  async callRig(method, args) {
    this.#rig ??= import('../rig/rig.js').then(({ Rig }) => new Rig(this.#teardown));
    const rig = await this.#rig;
    return Reflect.apply(rig[method], rig, args);
  }

  /** @param {import('../rig/view.js').Endpoint} endpoint */
  async reaches(endpoint) {
    return (await import('../rig/ports.js')).isListening(endpoint);
  }

  async wrkVersion() {
    return (await import('../load/wrk/wrk.js')).wrkVersion();
  }

  /**
   * @param {import('../plan/load-plan.js').LoadPlan} plan
   * @param {import('../plan/split.js').Part} part
   * @param {{ http: { keepalive: boolean } | null, cpus?: number[] }} options
   */
  async startLoad(plan, part, { http, cpus }) {
    const teardown = this.#teardown;
    this.#load = http
      ? new LoadGroup([new (await import('../load/wrk/wrk.js')).Wrk(plan, part, { ...http, cpus }, teardown)])
      : await startWorkers(plan, part, teardown, cpus);
  }

  /**
   * @param {keyof Load} name
   * @param {any} step
   */
  async callLoad(name, step) {
    return this.#load[name](step);
  }

  /** Stops all that this agent has started. */
  async clear() {
    await this.#teardown.run();
  }
}
