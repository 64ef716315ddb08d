// A TCP proxy that holds back what clients send: slow-proxy.js PORT BACKEND_PORT DELAY_MS
import net from 'node:net';

const [port, backendPort, delayMs] = process.argv.slice(2).map(Number);

net
  .createServer({ noDelay: true }, (client) => {
    const backend = net.connect({ port: backendPort, host: '127.0.0.1', noDelay: true });
    for (const [one, other] of [
      [client, backend],
      [backend, client],
    ])
      one.on('error', () => {}).on('close', () => other.destroySoon());
    backend.pipe(client);
    client.on('data', (chunk) => setTimeout(() => backend.write(chunk), delayMs));
  })
  .listen(port, '127.0.0.1');
