// URL USERS REQUESTS: the least that a client on Node can do. It sends one frame again and again, and reads no reply.
import net from 'node:net';
import { clientFrame, OPCODE } from '../../src/wire/frames.js';

const [url, userCount, requestCount] = process.argv.slice(2);
const { hostname: host, port } = new URL(url);
const frameOf = (text) => clientFrame(OPCODE.text, Buffer.from(text));
const REQUEST = frameOf('421["ask",{"text":"hello from 50","pass":"500"}]');
const UPGRADE = `GET /socket.io/?EIO=4&transport=websocket HTTP/1.1\r\nHost: ${host}\r\nUpgrade: websocket\r
Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${'A'.repeat(22)}==\r\n\r\n`;
const PING_BYTES = 3;
const buffer = Buffer.alloc(4096);

for (let user = 0; user < Number(userCount); user++) {
  let hasJoined = false;
  let sentCount = 0;
  const callback = (length) => {
    if (!hasJoined) {
      hasJoined = buffer.subarray(0, length).includes('"sid"');
      if (hasJoined) socket.write(frameOf('40'));
    } else if (length === PING_BYTES) socket.write(frameOf('3'));
    else if (sentCount++ < Number(requestCount)) socket.write(REQUEST);
    else socket.destroy();
  };
  const socket = net.connect({ host, port, noDelay: true, onread: { buffer, callback } });
  socket.write(UPGRADE);
}
