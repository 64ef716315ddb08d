// A server for chat.yaml, with ten users to a room: npm install socket.io && node chat-server.mjs [PORT]
import { createServer } from 'node:http';
import { Server } from 'socket.io';

const web = createServer().listen(process.argv[2] ?? 3000, '127.0.0.1');
new Server(web).on('connection', (socket) => {
  let room;
  socket.on('join', ({ user }, answer) => {
    room = `room${Math.floor(user / 10)}`;
    socket.join(room);
    answer({ room });
  });
  socket.on('say', (message, answer) => {
    socket.to(room).emit('said', message);
    answer({ ok: true });
  });
});
