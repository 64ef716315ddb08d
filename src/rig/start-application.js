import { basename } from 'node:path';
import { Child } from '../host/child.js';
import { freePorts, waitUntilListening } from './ports.js';
import { Service } from './service.js';

/**
 * @typedef {object} ApplicationSetup
 * @property {import('../plan/application.js').Application} application
 * @property {string} address
 * @property {number} portCount One process is started for each.
 * @property {number | null} fixedPort
 * @property {number} readyWithinMs
 * @property {number[]} [cpus]
 */

/**
 * Starts the user's own backend.
 * @param {ApplicationSetup} setup
 * @param {import('../base/teardown.js').Teardown} teardown
 */
export async function startApplication({ application, address, portCount, fixedPort, readyWithinMs, cpus }, teardown) {
  const endpoints = (await freePorts(address, portCount, fixedPort)).map((port) => ({ address, port }));
  const programs = await Promise.all(
    endpoints.map(async (endpoint, index) => {
      const values = { ...endpoint, index };
      const command = application.command.map((word) =>
        word.replace(/\{\{\s*(\w+)\s*\}\}/g, (_, name) => String(Reflect.get(values, name))),
      );
      const name = `The backend ${basename(command[0])}`;
      const child = new Child(command, { cwd: application.folder, env: { PORT: String(endpoint.port) }, cpus });
      teardown.add(() => child.stop());
      await waitUntilListening(child, name, endpoint, readyWithinMs);
      return { name, child };
    }),
  );
  const service = new Service('backend', programs, { isForeign: true });
  await service.settle(cpus);
  return { service, endpoints };
}
