import { runCommand } from '../host/command.js';
import { BACKEND_ID } from './start-rig.js';

/**
 * Does a drill's events: commands on this machine, and all else where the programs run.
 * @param {import('./topology.js').Topology} topology
 * @param {string | null} proxyId Null where no process is watched.
 * @param {import('../base/teardown.js').Teardown} teardown
 * @returns {import('./events.js').Actor}
 */
export const actorFor = ({ proxy, backend }, proxyId, teardown) => ({
  async act({ action, command }) {
    if (action === 'kill-backend') return backend.rig('act', BACKEND_ID, 'killOne');
    if (proxyId !== null) await proxy.rig('act', proxyId, action === 'run' ? 'change' : action);
    if (action === 'run') await runCommand(command, teardown);
  },
  // A host that is gone is noticed elsewhere.
  leftovers: async () => (proxyId === null ? null : proxy.rig('leftovers', proxyId).catch(() => null)),
});
