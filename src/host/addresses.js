import { isIPv6 } from 'node:net';
import { IS_LINUX } from './proc.js';

/** `host:port`, as a URL or a proxy's config writes it. @param {string} host @param {number} port */
export const hostAndPort = (host, port) => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/**
 * Source addresses for connections to `address`. Linux has all of 127/8 without set-up; elsewhere there are none.
 * A random block keeps clear of the sockets that an earlier run left in TIME_WAIT.
 * @param {string} address
 * @param {number} count
 */
export function spareSourceAddresses(address, count) {
  if (!IS_LINUX || !address.startsWith('127.')) return [];
  const block = `127.${1 + Math.floor(Math.random() * 254)}`;
  const firstSubnet = Math.floor(Math.random() * 200);
  return Array.from(
    { length: Math.min(count, 10_000) },
    (_, i) => `${block}.${firstSubnet + Math.floor(i / 250)}.${1 + (i % 250)}`,
  );
}
