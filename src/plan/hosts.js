import { isIP } from 'node:net';
import { UsageError } from '../base/errors.js';

/** @typedef {{ destination: string, address: string | null }} Host As ssh knows it, and where the next hop reaches it. */
/** @typedef {{ proxy: Host | null, backend: Host | null, load: Host[] }} Hosts A role without a host is local. */

/**
 * @param {string[]} assignments Each `ROLE=HOST` or `ROLE=HOST,ADDRESS`.
 * @returns {Hosts}
 */
export function planHosts(assignments) {
  /** @type {Hosts} */
  const hosts = { proxy: null, backend: null, load: [] };
  for (const assignment of assignments) {
    const [, role, destination, address = null] =
      /^(proxy|backend|load)=([^\s,-][^\s,]*)(?:, *(\S+))?$/.exec(assignment) ?? [];
    if (!role || (address !== null && !isIP(address))) {
      throw new UsageError(
        `--on "${assignment}" must read ROLE=HOST or ROLE=HOST,IP, where ROLE is proxy, backend or load`,
      );
    }
    if (role !== 'proxy' && role !== 'backend') hosts.load.push({ destination, address });
    else if (hosts[role]) throw new UsageError(`--on: only load can have several hosts, not ${role}`);
    else hosts[role] = { destination, address };
  }
  return hosts;
}
