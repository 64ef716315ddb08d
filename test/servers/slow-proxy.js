// A TCP proxy with a slowdown planted in it: slow-proxy.js PORT BACKEND_PORT DELAY_MS SPIN_US [MORE_CPU_PERCENT]
import net from 'node:net';

const [port, backendPort, delayMs, spinUs, morePercent = 0] = process.argv.slice(2).map(Number);
const BURN_EVERY = 50;
let chunkCount = 0;
let burntUs = 0;

function cpuUs() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Burns a share of what the real work has taken, so that the ratio is the same on any machine. */
function burn() {
  const fromUs = cpuUs();
  const untilUs = fromUs + ((fromUs - burntUs) * morePercent) / 100 - burntUs;
  let nowUs = fromUs;
  while (nowUs < untilUs) nowUs = cpuUs();
  burntUs += nowUs - fromUs;
}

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
      if (++chunkCount % BURN_EVERY === 0) burn();
    });
  })
  .listen(port, '127.0.0.1');
