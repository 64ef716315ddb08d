import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { nowMs } from '../base/clock.js';
import { MeasureError, messageOf, StartError } from '../base/errors.js';
import { hostAndPort } from '../host/addresses.js';
import { explainEnd } from './service.js';

const READY_WITHIN_MS = 15_000;
const RETRY_MS = 10;

/**
 * @param {string} address
 * @param {number} count
 * @param {number | null} [fixedPort] Comes first.
 */
export async function freePorts(address, count, fixedPort) {
  const ports = fixedPort ? [fixedPort] : [];
  try {
    while (ports.length < count) ports.push(await getPort({ host: address }));
  } catch (error) {
    throw new MeasureError(`cannot listen on ${address}: ${messageOf(error)}`);
  }
  return ports;
}

/** @param {import('./view.js').Endpoint} endpoint */
export async function isListening({ address, port }) {
  const socket = connect(port, address);
  const hasConnected = await once(socket, 'connect', { signal: AbortSignal.timeout(1000) }).then(Boolean, () => false);
  socket.on('error', () => {}).destroy();
  return hasConnected;
}

/**
 * @param {import('../host/child.js').Child} child
 * @param {string} name
 * @param {import('./view.js').Endpoint} endpoint
 */
export async function waitUntilListening(child, name, { address, port }, withinMs = READY_WITHIN_MS) {
  for (const giveUpAtMs = nowMs() + withinMs; child.ending === null; await sleep(RETRY_MS)) {
    if (await isListening({ address, port })) return;
    if (nowMs() > giveUpAtMs)
      throw new StartError(
        child.explain(name, `did not listen on ${hostAndPort(address, port)} within ${withinMs / 1000} s`),
      );
  }
  await child.ended;
  throw new StartError(explainEnd(child, name));
}
