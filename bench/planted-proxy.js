// A TCP proxy with a slowdown planted in it: PORT BACKEND_PORT DELAY_US MORE_CPU_PERCENT WARMUP_MESSAGES RECORD_FILE
// When it is stopped, it adds a line to the record: its own count of its CPU per message, in µs.
import { appendFileSync } from 'node:fs';
import net from 'node:net';

const [port, backendPort, delayUs, morePercent, warmupCount] = process.argv.slice(2).map(Number);
const recordPath = process.argv.at(-1);
const MESSAGE_BYTES = 1024;
const BURN_EVERY = 50;
let messageCount = 0;
let nextBurnAtCount = 0;
let burntUs = 0;
let firstReading;
let lastReading;
/** Clients that wait for the backend. */
const waiting = new Set();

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
  nextBurnAtCount = messageCount + BURN_EVERY;
  lastReading = { cpuUs: nowUs, messageCount };
  if (messageCount >= warmupCount) firstReading ??= lastReading;
}

function relay(client) {
  const backend = net.connect({ port: backendPort, host: '127.0.0.1', noDelay: true });
  client.on('error', () => {}).on('close', () => backend.destroySoon());
  backend.on('error', () => {}).on('close', () => client.destroySoon());
  client.on('data', (chunk) => {
    for (const untilMs = performance.now() + delayUs / 1000; performance.now() < untilMs;);
    messageCount += Math.floor(chunk.length / MESSAGE_BYTES);
    waiting.add(client);
    backend.write(chunk);
  });
  backend.on('data', (chunk) => {
    waiting.delete(client);
    client.write(chunk);
    // With nothing in flight, burning delays no message, so both proxies read the same batches.
    if (waiting.size === 0 && messageCount >= nextBurnAtCount) burn();
  });
}

net.createServer({ noDelay: true }, relay).listen(port, '127.0.0.1');
process.on('SIGTERM', () => {
  const count = lastReading?.messageCount - firstReading?.messageCount;
  if (count > 0) appendFileSync(recordPath, `${(lastReading.cpuUs - firstReading.cpuUs) / count}\n`);
  process.exit();
});
