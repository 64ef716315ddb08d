// A WebSocket proxy with a fault planted in it: faulty-proxy.js PORT BACKEND_PORT FAULT [NUMBER]
import { execFileSync } from 'node:child_process';
import WebSocket, { WebSocketServer } from 'ws';

const [port, backendPort, fault, text] = process.argv.slice(2);
const number = Number(text);
let count = 0;
let freeAtMs = 0;

function burn(cpuMs) {
  const usedMs = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
  for (const endMs = usedMs() + cpuMs; usedMs() < endMs;);
}

if (fault === 'idles-at-percent') setInterval(burn, 500, 5 * number);

/** What happens to a client's message, given the ways to pass it on and to answer it. */
const FAULTS = {
  none: (pass) => pass(),
  'dies-at': (pass) => (count === number ? process.exit(9) : pass()),
  'loses-every': (pass) => count % number !== 0 && pass(),
  'answers-every': (pass, answer) => (count % number === 0 ? answer() : pass()),
  carries(pass) {
    freeAtMs = Math.max(freeAtMs, performance.now()) + 1000 / number;
    setTimeout(pass, freeAtMs - performance.now());
  },
  'burns-ms': (pass) => burn(number) ?? pass(),
  'idles-at-percent': (pass) => pass(),
  'takes-cpus'(pass) {
    if (count === 1) execFileSync('taskset', ['-pc', text, String(process.pid)]);
    pass();
  },
};

const backends = new WeakMap();
const verifyClient = ({ req }, accept) => {
  const backend = new WebSocket(`ws://127.0.0.1:${backendPort}`).on('error', () => {});
  backends.set(
    req,
    backend.on('open', () => accept(true)),
  );
};

new WebSocketServer({ host: '127.0.0.1', port: Number(port), verifyClient }).on('connection', (client, request) => {
  const backend = backends.get(request).on('message', (data, binary) => client.send(data, { binary }));
  client.on('error', () => {}).on('close', () => backend.close());
  client.on('message', (data, binary) => {
    count++;
    FAULTS[fault](
      () => backend.send(data, { binary }),
      () => client.send(data, { binary }),
    );
  });
});
