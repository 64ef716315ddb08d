// URL USERS REQUESTS: the closed loop of the `applications` section, with Socket.IO's own client.
import { io } from 'socket.io-client';

const [url, userCount, requestCount] = process.argv.slice(2);
await Promise.all(
  Array.from({ length: Number(userCount) }, async (_, user) => {
    const socket = io(url, { transports: ['websocket'], forceNew: true });
    for (let pass = 1; pass <= Number(requestCount); pass++)
      await socket.emitWithAck('ask', { text: `hello from ${user}`, pass: String(pass) });
    socket.close();
  }),
);
