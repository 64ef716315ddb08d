// A JSON-RPC server that answers each call with its parameters.
import { JSONRPCServer } from 'json-rpc-2.0';
import { WebSocketServer } from 'ws';
import { counts } from './counts.js';

const rpc = new JSONRPCServer();
rpc.addMethod('ask', (params) => {
  counts.messages++;
  return params;
});
const server = new WebSocketServer({ port: 0, host: '127.0.0.1', backlog: 4096 }, () =>
  console.error(`ws://127.0.0.1:${server.address().port}`),
);
server.on('connection', (socket) => {
  counts.connections++;
  socket.on('message', async (data) => socket.send(JSON.stringify(await rpc.receiveJSON(String(data)))));
});
