// A Socket.IO server that acknowledges each event, and prints its counts when it is stopped.
import http from 'node:http';
import { Server } from 'socket.io';

const counts = { connections: 0, messages: 0 };
const web = http.createServer();
new Server(web).on('connection', (socket) => {
  counts.connections++;
  socket.on('ask', (message, ack) => {
    counts.messages++;
    ack(message);
  });
});
web.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, () => console.error(`ws://127.0.0.1:${web.address().port}`));
process.on('SIGTERM', () => process.stdout.write(JSON.stringify(counts), () => process.exit()));
process.on('SIGUSR2', () => console.error(counts.messages));
