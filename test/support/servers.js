import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { WebSocketServer } from 'ws';
import { acceptFor } from '../../src/wire/http-head.js';
import { start, until } from './wsbattle.js';

async function listen(t, server, host = '127.0.0.1') {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await once(server.listen({ port: 0, host, backlog: 4096 }), 'listening');
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

export const echoBack = (socket, data, binary) => socket.send(data, { binary });

/** An `onMessage` that echoes after a delay. */
export const echoAfter = (delayMs) => (socket, data, binary) => setTimeout(echoBack, delayMs, socket, data, binary);

/** One queue that lets so many through in a second. Each call joins it, and gives the wait in ms. */
export function queueOf(perSecond) {
  let freeAtMs = 0;
  return () => {
    freeAtMs = Math.max(freeAtMs, performance.now()) + 1000 / perSecond;
    return freeAtMs - performance.now();
  };
}

/** An `onMessage` that echoes no more than so many in a second, over all connections. */
export function echoAtMost(perSecond) {
  const waitMs = queueOf(perSecond);
  return (...message) => echoAfter(waitMs())(...message);
}

/** A `ws` server that counts for itself. It echoes, unless `onMessage` does something else. */
export async function wsServer(t, { onMessage = echoBack, onConnection, tls, host = '127.0.0.1', ...options } = {}) {
  const web = tls ? https.createServer(tls) : http.createServer();
  const seen = { connections: 0, messages: 0, open: 0, peak: 0, requests: [] };
  new WebSocketServer({ server: web, ...options }).on('connection', (socket, request) => {
    seen.connections++;
    seen.peak = Math.max(seen.peak, ++seen.open);
    seen.requests.push(request);
    let ownCount = 0;
    socket.on('error', () => {}).on('close', () => seen.open--);
    socket.on('message', (data, binary) => {
      seen.messages++;
      onMessage(socket, data, binary, ++ownCount);
    });
    onConnection?.(socket, request);
  });
  const port = await listen(t, web, host);
  return Object.assign(seen, { port, url: `${tls ? 'wss' : 'ws'}://${net.isIPv6(host) ? `[${host}]` : host}:${port}` });
}

export const upgradeResponse = (request, moreHeaders = '') =>
  `HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n` +
  `Sec-WebSocket-Accept: ${acceptFor(/Key: (\S+)/.exec(request)[1])}\r\n${moreHeaders}\r\n`;

/** A TCP server that hands over each socket with its request, for answers that no library would give. */
export async function rawServer(t, onRequest) {
  let count = 0;
  const server = net.createServer({ noDelay: true }, (socket) =>
    socket.once('data', (request) => onRequest(socket, String(request), count++)),
  );
  return `ws://127.0.0.1:${await listen(t, server)}`;
}

/** `wsbattle echo`. `stop` gives its own counts. */
export async function echoCommand(t, ...flags) {
  const run = start('echo --port 0 --json', ...flags);
  t.after(() => run.child.kill('SIGKILL'));
  const [url] = await until(() => /wss?:\S+/.exec(run.stderr));
  return {
    url,
    pid: run.child.pid,
    async stop() {
      run.child.kill('SIGINT');
      return JSON.parse((await run.done).stdout);
    },
  };
}
