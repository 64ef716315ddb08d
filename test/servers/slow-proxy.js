// A TCP proxy with a slowdown planted in it: slow-proxy.js PORT BACKEND_PORT DELAY_MS SPIN_US
import net from 'node:net';

const [port, backendPort, delayMs, spinUs] = process.argv.slice(2).map(Number);

net
  .createServer({ noDelay: true }, (client) => {
    const backend = net.connect({ port: backendPort, host: '127.0.0.1', noDelay: true });
    for (const [one, other] of [
      [client, backend],
      [backend, client],
    ])
      one.on('error', () => {}).on('close', () => other.destroySoon());
    backend.pipe(client);
    client.on('data', (chunk) => {
      for (const untilMs = performance.now() + spinUs / 1000; performance.now() < untilMs; );
      if (delayMs > 0) setTimeout(() => backend.write(chunk), delayMs);
      else backend.write(chunk);
    });
  })
  .listen(port, '127.0.0.1');
