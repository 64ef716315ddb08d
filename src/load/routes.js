import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { MeasureError, UsageError } from '../base/errors.js';
import { formatCount } from '../base/quantity.js';
import { spareSourceAddresses } from '../host/addresses.js';
import { comfortablePorts, ephemeralPorts, REMEDIES } from '../host/limits.js';
import { expectedPeak } from '../plan/schedule.js';
import { shareOf } from '../plan/split.js';
import { fillUrl, publicUrl } from '../plan/url.js';

/** @import { LoadPlan } from '../plan/load-plan.js' */
/** @import { Route } from '../transport/dialer.js' */
/** @import { Part } from '../plan/split.js' */

/**
 * Looks a host up once, so that no handshake time has a DNS query in it.
 * @param {string} url
 * @param {string[]} sourceAddresses
 */
async function resolveFamilies(url, sourceAddresses) {
  const { hostname } = fillUrl(url, () => '1');
  if (hostname !== fillUrl(url, () => '2').hostname) return [];
  // A name that does not resolve then fails on each connection, and is reported like any other cause.
  const found = await lookup(hostname.replace(/^\[|\]$/g, ''), { all: true }).catch(() => []);
  const families = [4, 6]
    .filter((family) => sourceAddresses.every((address) => isIP(address) === family))
    .map((family) => [...new Set(found.filter((entry) => entry.family === family).map(({ address }) => address))])
    .filter((addresses) => addresses.length > 0);
  if (found.length > 0 && families.length === 0) {
    throw new UsageError(`--local-address and ${publicUrl(url)} must be all IPv4 or all IPv6`);
  }
  return families;
}

/**
 * Finds each URL's addresses, and enough source addresses for its connections.
 * @param {LoadPlan} plan
 * @param {Part} part
 * @returns {Promise<Route[]>}
 */
export async function planRoutes(plan, part) {
  const { localAddresses } = plan.handshake;
  const peak = expectedPeak(plan);
  const destinations = plan.urls.map((url) => fillUrl(url, () => '1').host);
  return Promise.all(
    plan.urls.map(async (url, i) => {
      const families = await resolveFamilies(url, localAddresses);
      if (families.length === 0) return { families, sourceAddresses: localAddresses };
      const urlsThere = destinations.filter((destination) => destination === destinations[i]).length;
      const perAddress = Math.ceil((shareOf(peak.connections, part) * urlsThere) / families[0].length);
      const wantsSpares = localAddresses.length === 0 && (plan.clientCount > 1 || perAddress > 2 * comfortablePorts());
      const spareCount = Math.ceil((shareOf(plan.amount, part) * urlsThere) / comfortablePorts());
      const sourceAddresses = wantsSpares
        ? spareSourceAddresses(families[0][0], Math.max(spareCount, plan.clientCount))
        : localAddresses;
      const ports = Math.max(1, sourceAddresses.length) * ephemeralPorts();
      if (peak.certain && perAddress > ports) {
        throw new MeasureError(
          `${formatCount(perAddress)} connections to ${publicUrl(url)} need more than this machine's ${formatCount(ports)} ephemeral ports. ` +
            `Add source addresses with --local-address, split the run with --shard, or widen the range: ${REMEDIES.ports}`,
        );
      }
      return { families: wantsSpares && sourceAddresses.length > 0 ? families.slice(0, 1) : families, sourceAddresses };
    }),
  );
}
