import { Receiver } from 'ws';
import { planHandshake } from '../../src/plan/handshake-plan.js';
import { Connection } from '../../src/transport/connection.js';
import { Upgrader } from '../../src/transport/upgrade.js';
import { ReaderPool } from '../../src/wire/frame-reader.js';
import { FakeClock, FakeSocket } from './fakes.js';
import { frame } from './frames.js';
import { upgradeResponse } from './servers.js';

export const TIMEOUT_MS = 5000;
export const MAX_PAYLOAD = 1000;

export const closeFrame = (code, reason = '') =>
  frame(8, Buffer.concat([Buffer.of(code >> 8, code & 255), Buffer.from(reason)]));

/** The server's end of one real Connection, on a fake socket and clock. */
export class FakeServer {
  clock = new FakeClock();
  sockets = [];
  keys = [];
  bytes = { sent: 0, received: 0 };
  redials = () => false;

  connect(listener) {
    const upgrader = new Upgrader(planHandshake({}));
    const dial = (_number, _values, key) => {
      this.keys.push(key);
      this.socket = new FakeSocket();
      this.sockets.push(this.socket);
      return this.socket;
    };
    const transport = {
      dialer: { dial, redials: (error) => this.redials(error), checkAnswer: (...args) => upgrader.check(...args) },
      readers: new ReaderPool({ isServer: false, maxPayload: MAX_PAYLOAD }),
      maxPayload: MAX_PAYLOAD,
      timeoutMs: TIMEOUT_MS,
      nowMs: this.clock.nowMs,
      traffic: {
        countBytesSent: (count) => (this.bytes.sent += count),
        countBytesReceived: (count) => (this.bytes.received += count),
      },
    };
    this.connection = new Connection(transport, listener, 0, String);
    return this.connection;
  }

  get acceptance() {
    return Buffer.from(upgradeResponse(`Key: ${this.keys.at(-1)}`));
  }

  /** One read, from a buffer that is longer than it and is overwritten afterwards, as the shared one is. */
  say(...pieces) {
    const shared = Buffer.concat([...pieces.map((piece) => Buffer.from(piece)), Buffer.alloc(8, 0xff)]);
    this.connection.onRead(shared, shared.length - 8);
    shared.fill(0xff);
  }

  reset() {
    this.socket.emit('error', Object.assign(new Error('read ECONNRESET'), { code: 'ECONNRESET', syscall: 'read' }));
  }

  /** What the client has sent, as the ws library reads it. */
  get heard() {
    const heard = [];
    new Receiver({ isServer: true })
      .on('message', (data, binary) => heard.push(`${binary ? 'binary' : 'text'} ${data}`))
      .on('ping', () => heard.push('ping'))
      .on('pong', (data) => heard.push(`pong ${data}`))
      .on('conclude', (code) => heard.push(`close ${code}`))
      .write(Buffer.concat(this.socket.written));
    return heard;
  }
}
