import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { MeasureError } from '../base/errors.js';

/** @param {string} address */
const isOwn = (address) =>
  Object.values(networkInterfaces()).some((entries) => entries?.some((entry) => entry.address === address));

/**
 * The address that our packets to another would leave from. Nothing is sent.
 * @param {string} address
 */
async function sourceFor(address) {
  const socket = createSocket(isIPv6(address) ? 'udp6' : 'udp4');
  socket.connect(9, address);
  try {
    await once(socket, 'connect');
    return socket.address().address;
  } finally {
    socket.close();
  }
}

/**
 * @param {import('./host.js').Host} host
 * @param {string} address One of ours.
 */
async function isReachedBy(host, address) {
  const server = createServer((socket) => socket.destroy()).listen(0, address);
  await once(server, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return host.reaches({ address, port }).finally(() => server.close());
}

/**
 * The address at which a host reaches this machine. It is the one that SSH came from, except through a bastion or NAT.
 * @param {import('./host.js').Host} host
 */
export async function wayBackFrom(host) {
  const { clientAddress, serverAddress } = host;
  if (!clientAddress || !serverAddress || isOwn(clientAddress)) return clientAddress;
  const address = await sourceFor(host.address ?? serverAddress).catch(() => null);
  if (address && (await isReachedBy(host, address))) return address;
  throw new MeasureError(
    `${host.destination} cannot connect back to this machine, whose SSH reaches it through ${clientAddress}, a bastion or NAT. Give the proxy and the backend hosts too, with --on.`,
  );
}
