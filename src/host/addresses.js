import { isIPv6 } from 'node:net';
import { IS_LINUX } from './proc.js';

const SUBNET_COUNT = 254 * 256;

/** `host:port`, as a URL or a proxy's config writes it. @param {string} host @param {number} port */
export const hostAndPort = (host, port) => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/**
 * Source addresses for connections to `address`. Linux has all of 127/8 without set-up; elsewhere there are none.
 * Each is in a subnet of its own, since sticky balancers go by the first three bytes. A random start keeps clear
 * of the sockets that an earlier run left in TIME_WAIT.
 * @param {string} address
 * @param {number} count
 */
export function spareSourceAddresses(address, count) {
  if (!IS_LINUX || !address.startsWith('127.')) return [];
  const first = Math.floor(Math.random() * SUBNET_COUNT);
  return Array.from({ length: Math.min(count, 10_000) }, (_, i) => {
    const subnet = (first + i) % SUBNET_COUNT;
    return `127.${1 + Math.floor(subnet / 256)}.${subnet % 256}.1`;
  });
}
