import { inspectProgram } from './program.js';
import { Service } from './service.js';
import { startApplication } from './start-application.js';
import { startEcho } from './start-echo.js';
import { startPrograms } from './start-programs.js';
import { templateNames } from './view.js';

/** @import { Program } from '../plan/proxy-spec.js' */
/** @import { Endpoint, Setup } from './view.js' */

/** The proxies and backends on this machine, each under an id that the caller chooses. */
export class Rig {
  /** @type {Map<string, Service>} */
  #services = new Map();
  #teardown;

  /** @param {import('../base/teardown.js').Teardown} teardown */
  constructor(teardown) {
    this.#teardown = teardown;
  }

  /**
   * @param {string} id
   * @param {Service} service
   */
  #watch(id, service) {
    this.#services.set(id, service);
    this.#teardown.add(() => {
      service.stopWatching();
      this.#services.delete(id);
    });
  }

  /**
   * @param {Program} program
   * @param {Setup['vars']} vars
   */
  inspect(program, vars) {
    return inspectProgram(program, templateNames(vars));
  }

  /**
   * @param {string} id
   * @param {import('./start-echo.js').EchoSetup} setup
   */
  async startEcho(id, setup) {
    const { service, endpoints } = await startEcho(setup, this.#teardown);
    this.#watch(id, service);
    return endpoints;
  }

  /**
   * @param {string} id
   * @param {import('./start-application.js').ApplicationSetup} setup
   */
  async startApplication(id, setup) {
    const { service, endpoints } = await startApplication(setup, this.#teardown);
    this.#watch(id, service);
    return endpoints;
  }

  /**
   * @param {string} id
   * @param {'proxy' | 'backend'} role
   * @param {Program[]} chain
   * @param {Setup} setup
   * @param {{ backends: Endpoint[], portCount: number, fixedPort: number | null }} wiring
   */
  async startPrograms(id, role, chain, setup, wiring) {
    const { service, ...started } = await startPrograms(role, chain, setup, wiring, this.#teardown);
    this.#watch(id, service);
    return started;
  }

  /**
   * @param {string} id
   * @param {number} pid
   */
  async attach(id, pid) {
    this.#watch(id, await Service.attach(pid));
  }

  /** @param {import('./service.js').Moment} moment */
  async sample(moment) {
    await Promise.all([...this.#services.values()].map((service) => service.sample(moment)));
  }

  /** @param {string[]} ids */
  idleCores(ids) {
    return Promise.all(ids.map((id) => this.#services.get(id)?.idleCores() ?? 0));
  }

  /**
   * @param {string} id
   * @param {'reload' | 'restart' | 'killOne' | 'change'} action
   */
  async act(id, action) {
    await this.#services.get(id)?.[action]();
  }

  /** @param {string} id */
  async leftovers(id) {
    return (await this.#services.get(id)?.leftovers()) ?? null;
  }

  faultyIds() {
    return [...this.#services].filter(([, service]) => service.fault()).map(([id]) => id);
  }

  /** @param {string} id */
  async finish(id) {
    return (await this.#services.get(id)?.finish()) ?? null;
  }
}
