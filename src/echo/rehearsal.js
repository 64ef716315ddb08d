// Traffic that a backend process sends to itself, so that V8 has compiled the echo's code before anything is timed.
import { randomBytes } from 'node:crypto';
import net from 'node:net';
import tls from 'node:tls';
import { nowMs } from '../base/clock.js';
import { sumOf } from '../base/numbers.js';
import { clientFrame, closePayload, OPCODE, serverFramePieces } from '../wire/frames.js';
import { EchoListener } from './listener.js';

/** @typedef {{ messages: number, connections: number, payloadBytes: number }} Rehearsal */
/** @typedef {{ frames: Buffer, messages: number, replyBytes: number }} Burst What a client writes at once. */

const HOST = '127.0.0.1';
const LONGEST_MS = 300;
const CONNECTIONS_AT_ONCE = 16;
/** A larger message runs no other code. */
const MOST_PAYLOAD_BYTES = 2 ** 17;
/** A TLS handshake takes as long as many plain ones, and little of it is JavaScript. */
const TLS_EVERY = 8;
const CLOSE_FRAME = clientFrame(OPCODE.close, closePayload(1000));

const upgradeRequest = () =>
  `GET / HTTP/1.1\r\nHost: ${HOST}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n` +
  `Sec-WebSocket-Key: ${randomBytes(16).toString('base64')}\r\nSec-WebSocket-Version: 13\r\n\r\n`;

/**
 * Text, bytes, pings and several frames in a read: V8 throws compiled code away at the first branch it has not seen.
 * @param {number} payloadBytes
 * @returns {Burst[]}
 */
function burstsOf(payloadBytes) {
  const { text, binary, ping } = OPCODE;
  const payload = Buffer.alloc(Math.min(payloadBytes, MOST_PAYLOAD_BYTES), 'x');
  const payloadOf = (/** @type {number} */ opcode) => (opcode === ping ? Buffer.alloc(0) : payload);
  return [[text], [binary], [text, text, text, text], [ping, binary, binary]].map((opcodes) => ({
    frames: Buffer.concat(opcodes.map((opcode) => clientFrame(opcode, payloadOf(opcode)))),
    messages: opcodes.filter((opcode) => opcode !== ping).length,
    replyBytes: sumOf(
      opcodes.flatMap((opcode) => serverFramePieces(opcode, payloadOf(opcode))),
      ({ length }) => length,
    ),
  }));
}

/**
 * Upgrades, sends each burst once the last is answered, and closes.
 * @param {net.Socket} socket
 * @param {() => Burst | null} nextBurst
 * @returns {Promise<unknown>}
 */
function converse(socket, nextBurst) {
  // The 101 comes in one read.
  let awaitedBytes = 1;
  socket.setNoDelay().write(upgradeRequest());
  socket.on('data', ({ length }) => {
    awaitedBytes -= length;
    if (awaitedBytes > 0) return;
    const burst = nextBurst();
    awaitedBytes = burst?.replyBytes ?? Infinity;
    socket.write(burst?.frames ?? CLOSE_FRAME);
  });
  socket.setTimeout(LONGEST_MS, () => socket.destroy()).on('error', () => {});
  return new Promise((resolve) => socket.on('close', resolve));
}

/**
 * Runs the echo's real code on listeners of its own, until the counts are reached or the time is up.
 * @param {Rehearsal} rehearsal
 * @param {tls.TlsOptions | null} tlsOptions Has some of the connections use TLS.
 * @param {(socket: net.Socket) => void} [onConnection]
 * @returns {Promise<import('./session.js').Served>} What it got through.
 */
export async function rehearse({ messages, connections, payloadBytes }, tlsOptions, onConnection) {
  const endAtMs = nowMs() + LONGEST_MS;
  const bursts = burstsOf(payloadBytes);
  const listeners = (tlsOptions ? [null, tlsOptions] : [null]).map(
    (options) => new EchoListener({ host: HOST, port: 0, tls: options, exclusive: true }, onConnection),
  );
  const [plainPort, tlsPort] = await Promise.all(listeners.map((listener) => listener.open()));
  let connectionsLeft = Math.max(connections, Math.sign(messages));
  let messagesLeft = messages;
  let burstCount = 0;

  async function connectInTurn() {
    while (connectionsLeft > 0 && nowMs() < endAtMs) {
      let ownMessages = Math.ceil(messagesLeft / connectionsLeft--);
      messagesLeft -= ownMessages;
      const socket =
        tlsPort && connectionsLeft % TLS_EVERY === 0
          ? tls.connect({ host: HOST, port: tlsPort, rejectUnauthorized: false })
          : net.connect(plainPort, HOST);
      await converse(socket, () => {
        if (ownMessages === 0 || nowMs() >= endAtMs) return null;
        const next = bursts[burstCount++ % bursts.length];
        const burst = next.messages <= ownMessages ? next : bursts[0];
        ownMessages -= burst.messages;
        return burst;
      });
    }
  }

  await Promise.all(Array.from({ length: CONNECTIONS_AT_ONCE }, connectInTurn));
  for (const listener of listeners) listener.close();
  const total = (/** @type {keyof import('./session.js').Served} */ name) =>
    sumOf(listeners, ({ served }) => served[name]);
  return {
    connections: total('connections'),
    messages: total('messages'),
    bytes: total('bytes'),
    closes: total('closes'),
  };
}
