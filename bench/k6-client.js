import { Trend } from 'k6/metrics';
import ws from 'k6/ws';

const job = JSON.parse(globalThis.__ENV.JOB);
const roundTrips = new Trend('round_trips', true);
const payload = 'x'.repeat(job.buffer);

export const options = { vus: job.concurrent, iterations: job.amount, insecureSkipTLSVerify: true };

export default function connection() {
  ws.connect(job.url, {}, (socket) => {
    const sentAtMs = [];
    let sentCount = 0;
    const topUp = () => {
      for (; sentCount < job.messages && sentAtMs.length < job.pipeline; sentCount++) {
        sentAtMs.push(Date.now());
        socket.send(payload);
      }
      if (sentAtMs.length === 0) socket.close();
    };
    socket.on('open', topUp);
    socket.on('message', () => {
      roundTrips.add(Date.now() - sentAtMs.shift());
      topUp();
    });
  });
}
