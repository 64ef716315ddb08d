// A Socket.IO server that acknowledges each event.
import http from 'node:http';
import { Server } from 'socket.io';
import { counts } from './counts.js';

const web = http.createServer();
new Server(web).on('connection', (socket) => {
  counts.connections++;
  socket.on('ask', (message, ack) => {
    counts.messages++;
    ack(message);
  });
});
web.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, () => console.error(`ws://127.0.0.1:${web.address().port}`));
