// The echo server that a Node user writes by hand. It prints what `wsbattle echo --json` prints.
import { WebSocketServer } from 'ws';

const served = { connections: 0, messages: 0 };
const server = new WebSocketServer({
  host: '127.0.0.1',
  port: 0,
  backlog: 65_535,
  perMessageDeflate: process.argv[2] === 'deflate',
});
server.on('listening', () => console.error(`Listening on ws://127.0.0.1:${server.address().port}`));
server.on('connection', (socket) => {
  served.connections++;
  socket.on('error', () => {});
  socket.on('message', (data, binary) => {
    served.messages++;
    socket.send(data, { binary });
  });
});
process.on('SIGTERM', () => process.stdout.write(JSON.stringify(served), () => process.exit()));
