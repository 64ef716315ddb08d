// The entry point of one process of an echo cluster.
import { serveParent } from '../base/peer.js';
import { socketsPerProcess } from '../host/limits.js';
import { EchoServer } from './server.js';

/** When to ask for another process: early enough for it to be up before this one is full. */
const CROWDED_SHARE = 0.6;

const server = new EchoServer(onConnection);
const capacity = socketsPerProcess();
let listenerCount = 0;
let openCount = 0;
let isFull = false;
let hasAskedForHelp = false;

function onClose() {
  if (--openCount > CROWDED_SHARE * capacity || !isFull) return;
  isFull = false;
  server.startAccepting();
}

/** @param {import('node:net').Socket} socket */
function onConnection(socket) {
  socket.on('close', onClose);
  if (++openCount >= CROWDED_SHARE * capacity && !hasAskedForHelp) {
    hasAskedForHelp = true;
    parent.onCrowded();
  }
  // A process at its open-file limit would accept connections only to drop them, so it leaves them to the others.
  if (openCount + listenerCount < capacity || isFull) return;
  isFull = true;
  server.stopAccepting();
}

// A terminal's Ctrl-C reaches every process; the parent wants this one's counts first.
process.on('SIGINT', () => {}).on('SIGTERM', () => {});

const parent = serveParent({
  /** @param {import('./listener.js').Listener[]} listeners */
  listen(listeners) {
    listenerCount = listeners.length;
    return server.listen(listeners);
  },
  /** @param {import('./rehearsal.js').Rehearsal} rehearsal */
  rehearse: (rehearsal) => server.rehearse(rehearsal),
  /** @param {{ halts?: boolean }} [options] */
  served: (options) => server.served(options),
});
parent.onLoaded();
