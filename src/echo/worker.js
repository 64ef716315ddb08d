// The entry point of one process of the echo backend.
import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';
import { serveParent } from '../base/peer.js';
import { socketsPerProcess } from '../host/limits.js';
import { EchoSession } from './session.js';

/** @typedef {{ host: string, ports: number[], tls: import('node:tls').TlsOptions | null }} Listening */

const BACKLOG = 65_535;
/** When to ask for another process: early enough for it to be up before this one is full. */
const CROWDED_SHARE = 0.6;

const served = { connections: 0, messages: 0, bytes: 0 };
const capacity = socketsPerProcess();
let openCount = 0;
let isFull = false;
let hasAskedForHelp = false;
/** @type {{ server: net.Server, address: net.ListenOptions }[]} */
const listeners = [];

function onClose() {
  if (--openCount > CROWDED_SHARE * capacity || !isFull) return;
  isFull = false;
  for (const { server, address } of listeners) server.listen(address);
}

/** @param {net.Socket} socket */
function onConnection(socket) {
  socket.on('close', onClose);
  if (++openCount >= CROWDED_SHARE * capacity && !hasAskedForHelp) {
    hasAskedForHelp = true;
    parent.onCrowded();
  }
  // A process at its open-file limit would accept connections only to drop them, so it leaves them to the others.
  if (openCount + listeners.length < capacity || isFull) return;
  isFull = true;
  for (const { server } of listeners) server.close();
}

// A terminal's Ctrl-C reaches every process; the parent wants this one's counts first.
process.on('SIGINT', () => {}).on('SIGTERM', () => {});

const parent = serveParent({
  /** @param {Listening} listening */
  async listen({ host, ports, tls: tlsOptions }) {
    const bound = [];
    for (const port of ports) {
      const serve = (/** @type {net.Socket} */ socket) => new EchoSession(socket, served);
      const server = tlsOptions
        ? tls.createServer({ ...tlsOptions, noDelay: true }, serve)
        : net.createServer({ noDelay: true }, serve);
      const address = { host, port, backlog: BACKLOG };
      await once(server.on('connection', onConnection).listen(address), 'listening');
      listeners.push({ server, address });
      bound.push(/** @type {net.AddressInfo} */ (server.address()).port);
    }
    return bound;
  },
  served: () => served,
});
parent.onLoaded();
