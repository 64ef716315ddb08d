import { createSocket } from 'node:dgram';
import { once } from 'node:events';

/**
 * Stands in for a syslog daemon, and drops what it gets. A line that nobody receives costs its sender less.
 * @param {import('../base/teardown.js').Teardown} teardown
 * @returns {Promise<string>} Its address and port.
 */
export async function openLogSink(teardown) {
  const socket = createSocket('udp4');
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  teardown.add(() => socket.close());
  return `127.0.0.1:${socket.address().port}`;
}
