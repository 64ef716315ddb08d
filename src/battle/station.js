import { epochMs } from '../base/clock.js';
import { MeasureError } from '../base/errors.js';
import { VERSION } from '../base/package.js';
import { Teardown } from '../base/teardown.js';
import { comfortablePorts } from '../host/limits.js';
import { describeMachine } from '../host/machine.js';
import { assignableCpus } from '../host/placement.js';
import { processTree } from '../host/process-tree.js';
import { Crew } from '../load/crew.js';
import { startWorkers } from '../load/start-workers.js';
import { Wrk, wrkVersion } from '../load/wrk.js';
import { inspectProgram } from '../rig/program.js';
import { Service } from '../rig/service.js';
import { startEcho } from '../rig/start-echo.js';
import { startPrograms } from '../rig/start-programs.js';
import { templateNames } from '../rig/view.js';

/** @import { Program } from '../rig/program.js' */
/** @import { Duty, Endpoint } from '../rig/view.js' */
/** @typedef {'proxy' | 'backend'} Role */

/** All that a battle does on one machine. Plain data goes in and out, so it can be another machine. */
export class Station {
  #teardown = new Teardown();
  /** @type {Map<Role, Service>} */
  #services = new Map();
  #crew = new Crew([]);

  async hello() {
    const [clientAddress, , serverAddress] = process.env.SSH_CONNECTION?.split(' ') ?? [];
    return {
      version: VERSION,
      epochMs: epochMs(),
      machine: describeMachine(''),
      cpus: assignableCpus(),
      connectionsPerPort: comfortablePorts(),
      ssh: { clientAddress, serverAddress },
    };
  }

  /** @param {Program} program @param {Duty['vars']} vars */
  async inspect(program, vars) {
    return inspectProgram(program, templateNames(vars));
  }

  async wrkVersion() {
    return wrkVersion();
  }

  /**
   * @param {Role} role
   * @param {Program[]} chain None for the echo backend.
   * @param {Duty} duty
   * @param {{ backends: Endpoint[], portCount: number, fixedPort: number | null }} wiring
   */
  async start(role, chain, duty, wiring) {
    const teardown = this.#teardown;
    const { service, ...started } = await (chain.length > 0
      ? startPrograms(role, chain, duty, wiring, teardown)
      : startEcho(duty, wiring, teardown));
    this.#watch(service);
    return started;
  }

  /** @param {number} pid A proxy that is running already. */
  async attach(pid) {
    if ((await processTree([pid])).length === 0) throw new MeasureError(`There is no process ${pid}.`);
    this.#watch(Service.running('proxy', pid));
  }

  /** @param {Service} service */
  #watch(service) {
    this.#services.set(service.role, service);
    this.#teardown.add(() => service.sampler.cancel());
  }

  /** @param {'start' | 'beginWindow' | 'endWindow' | 'notePeak'} moment */
  async sample(moment) {
    await Promise.all([...this.#services.values()].map(({ sampler }) => sampler[moment]()));
  }

  async hasFault() {
    return [...this.#services.values()].some((service) => service.fault());
  }

  /** @param {Role} role */
  async finish(role) {
    return (await this.#services.get(role)?.finish()) ?? null;
  }

  /**
   * @param {import('../plan/load-plan.js').LoadPlan} plan
   * @param {import('../plan/split.js').Part} part
   * @param {{ http: { keepalive: boolean } | null, cpus?: number[] }} options
   */
  async startLoad(plan, part, { http, cpus }) {
    const teardown = this.#teardown;
    this.#crew = http
      ? new Crew([new Wrk(plan, part, { ...http, cpus }, teardown)])
      : await startWorkers(plan, part, teardown, cpus);
  }

  /** @param {'open' | 'send' | 'close' | 'stop'} step @param {number} atEpochMs */
  async step(step, atEpochMs) {
    await this.#crew[step](atEpochMs);
  }

  async poll() {
    return this.#crew.poll();
  }

  /** Stops all that this station has started. */
  async clear() {
    this.#services.clear();
    await this.#teardown.run();
  }
}
