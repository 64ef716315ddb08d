// Serves /metrics for as long as the run lasts.
import { once } from 'node:events';
import { codeOf, MeasureError, messageOf, UsageError } from '../../base/errors.js';

const ADDRESS = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]+)):)?(\d{1,5})$/i;
const MOST_SCRAPERS = 32;

export const flag = { value: '[host:]port', help: 'serve /metrics during the run (default host 127.0.0.1)' };

/** @param {string} typed */
function parseAddress(typed) {
  const [, ipv6, name, port] = ADDRESS.exec(typed) ?? [];
  if (!(Number(port) <= 65_535))
    throw new UsageError(`--prometheus "${typed}" must read PORT or HOST:PORT, such as 9464 or [::1]:9464`);
  return { host: ipv6 ?? name ?? '127.0.0.1', port: Number(port) };
}

/** @type {import('../outputs.js').OutputKind['open']} */
export async function open(typed, note) {
  const { host, port } = parseAddress(typed);
  const [{ createServer }, { Metrics }] = await Promise.all([import('node:http'), import('../prometheus/metrics.js')]);
  const metrics = new Metrics();
  const server = createServer(async ({ url }, response) => {
    if (url?.split('?')[0] !== '/metrics') response.writeHead(404).end('See /metrics\n');
    else response.writeHead(200, { 'Content-Type': metrics.contentType }).end(await metrics.text());
  });
  server.maxConnections = MOST_SCRAPERS;
  await once(server.listen(port, host), 'listening').catch((error) => {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'the port is in use' : messageOf(error);
    throw new MeasureError(`--prometheus cannot listen on ${host} port ${port}: ${cause}`);
  });
  const bound = /** @type {import('node:net').AddressInfo} */ (server.address());
  const address = bound.family === 'IPv6' ? `[${bound.address}]` : bound.address;
  return {
    start: () => note(`Metrics: http://${address}:${bound.port}/metrics`),
    add: (second) => metrics.add(second),
    endTrial: () => metrics.endTrial(),
    async stop() {
      server.close().closeAllConnections();
    },
  };
}
