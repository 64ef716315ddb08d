import { once } from 'node:events';
import net from 'node:net';
import { WebSocket } from 'ws';
import { EchoListener } from '../../../src/echo/listener.js';
import { FrameReader } from '../../../src/wire/frame-reader.js';
import { headLength } from '../../../src/wire/http-head.js';
import { PerMessageDeflate } from '../../../src/wire/ws.js';

export const HEADERS = {
  Host: 'localhost',
  Upgrade: 'websocket',
  Connection: 'Upgrade',
  'Sec-WebSocket-Key': 'dGhlIHNhbXBsZSBub25jZQ==',
  'Sec-WebSocket-Version': '13',
};

/** An upgrade request with some headers changed: null leaves one out, and a list repeats it. */
export function request(changes = {}, line = 'GET / HTTP/1.1') {
  const headers = Object.entries({ ...HEADERS, ...changes }).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => `${name}: ${value}\r\n`),
  );
  return `${line}\r\n${headers.join('')}\r\n`;
}

/** An echo listener in this process, with the server's end of each connection. */
export async function listen(t) {
  const sockets = [];
  const listener = new EchoListener({ host: '127.0.0.1', port: 0, tls: null }, (socket) => sockets.push(socket));
  t.after(() => {
    listener.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: await listener.open(), served: listener.served, sockets };
}

/** Writes all this and a FIN, and gives all that comes back. */
export async function exchange(port, ...pieces) {
  const socket = net.connect(port, '127.0.0.1');
  socket.end(Buffer.concat(pieces.map((piece) => Buffer.from(piece))));
  const bytes = Buffer.concat(await socket.toArray());
  const head = bytes.toString('latin1', 0, headLength(bytes));
  return { status: Number(head.split(' ')[1]), head, rest: bytes.subarray(head.length) };
}

/** A short frame with any first byte, under a mask of zeros. */
export const frame = (firstByte, payload = []) =>
  Buffer.concat([Buffer.from([firstByte, 0x80 | payload.length, 0, 0, 0, 0]), Buffer.from(payload)]);

/** What a server's frames say, in order. */
export async function readFrames(bytes) {
  const deflate = new PerMessageDeflate({});
  deflate.accept([{}]);
  const reader = new FrameReader({ isServer: false, maxPayload: 0, deflate });
  const events = [];
  reader.listener = {
    onMessage: (payload) => events.push(String(payload)),
    onPong: () => events.push('pong'),
    onCloseFrame: (code) => events.push(code),
    onInvalidFrame: (error) => events.push(error),
  };
  await new Promise((resolve) => reader.write(bytes, resolve));
  return events;
}

/** Sends each message on one connection of a `ws` client, and gives the replies. */
export async function echoed(url, messages, options = {}) {
  const client = new WebSocket(url, { rejectUnauthorized: false, ...options });
  await once(client, 'open');
  const replies = [];
  client.on('message', (data) => replies.push(String(data)));
  for (const message of messages) client.send(message);
  client.close(1000);
  await once(client, 'close');
  return replies;
}
