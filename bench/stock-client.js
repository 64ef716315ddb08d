// The load that a Node user writes by hand: the `ws` client, and a histogram of round trips.
import hdr from 'hdr-histogram-js';
import WebSocket from 'ws';
import { KEY_EXCHANGE_GROUPS } from '../src/base/tls.js';

const job = JSON.parse(process.argv[2]);
const generator = job.generator && (await import(job.generator)).default;
const expect = job.expect && new RegExp(job.expect);
const fixedPayload = Buffer.from(job.payload ?? 'x'.repeat(job.buffer));
const roundTrips = hdr.build();
let startedCount = 0;

function openNext() {
  if (startedCount === job.amount) return;
  const id = startedCount++;
  const payload = job.message ? Buffer.from(job.message.replaceAll('{{id}}', id)) : fixedPayload;
  const socket = new WebSocket(job.url, {
    perMessageDeflate: Boolean(job.deflate),
    rejectUnauthorized: false,
    ecdhCurve: KEY_EXCHANGE_GROUPS,
  });
  const sentAtMs = [];
  let sentCount = 0;
  const write = (_, data) => {
    sentAtMs.push(performance.now());
    socket.send(data, { binary: false });
  };
  const topUp = () => {
    for (; sentCount < job.messages && sentAtMs.length < job.pipeline; sentCount++) {
      if (generator) generator.utf8(job.buffer, write);
      else write(null, payload);
    }
    if (sentAtMs.length === 0) socket.close();
  };
  socket.on('open', topUp).on('close', openNext);
  socket.on('message', (data) => {
    if (expect && !expect.test(data.toString())) return;
    roundTrips.recordValue(Math.round(1000 * (performance.now() - sentAtMs.shift())));
    topUp();
  });
}

for (let i = 0; i < job.concurrent; i++) openNext();
