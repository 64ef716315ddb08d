// Answers as socket-io-server.js does, with the least work, so that a client can fill a core of its own. It takes each
// read for one short frame, which holds in a closed loop.
import net from 'node:net';
import { answerRequest } from '../../src/echo/handshake.js';
import { closePayload, joined, OPCODE, serverFramePieces } from '../../src/wire/frames.js';
import { counts } from './counts.js';

const frameOf = (text) => joined(serverFramePieces(OPCODE.text, Buffer.from(text)));
const OPENED = frameOf('0{"sid":"a","upgrades":[],"pingInterval":1000000,"pingTimeout":20000,"maxPayload":1000000}');
const JOINED = frameOf('40{"sid":"b"}');
const CLOSE = joined(serverFramePieces(OPCODE.close, closePayload(1000)));
const [CONNECT, EVENT, ACK, BRACKET] = Buffer.from('023[');
const BODY_AT = 6;
const EVENT_BYTES = '"ask",'.length;

/** Turns `421["ask",{…}]` into `431[{…}]`, in place. Null for a farewell. */
function answerTo(frame) {
  const length = frame.length - BODY_AT;
  for (let i = 0; i < length; i++) frame[BODY_AT + i] ^= frame[2 + (i % 4)];
  if (frame[BODY_AT + 1] === CONNECT) return JOINED;
  if (frame[BODY_AT + 1] !== EVENT) return null;
  counts.messages++;
  const listAt = frame.indexOf(BRACKET, BODY_AT) + 1;
  frame.copyWithin(listAt, listAt + EVENT_BYTES);
  frame[BODY_AT - 2] = frame[0];
  frame[BODY_AT - 1] = length - EVENT_BYTES;
  frame[BODY_AT + 1] = ACK;
  return frame.subarray(BODY_AT - 2, -EVENT_BYTES);
}

const server = net.createServer({ noDelay: true }, (socket) =>
  socket
    .on('error', () => socket.destroy())
    .once('data', (head) => {
      counts.connections++;
      socket.write(Buffer.concat([Buffer.from(answerRequest(String(head)).response), OPENED]));
      socket.on('data', (frame) => {
        const answer = answerTo(frame);
        if (answer) socket.write(answer);
        else socket.end(CLOSE);
      });
    }),
);
server.listen({ port: 0, host: '127.0.0.1' }, () => console.error(`ws://127.0.0.1:${server.address().port}`));
