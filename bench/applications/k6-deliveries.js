// The broadcast of the `deliveries` section, as a k6 script. It times and counts, and looks for no duplicates.
import { Counter, Trend } from 'k6/metrics';
import ws from 'k6/ws';

const { url, userCount, publisherCount, intervalMs, bytes, count } = JSON.parse(globalThis.__ENV.JOB);
/** All users have connected by then. */
const JOINING_MS = 1000;
const latencies = new Trend('deliveries', true);
const completed = new Counter('completed');

export const options = {
  scenarios: { all: { executor: 'per-vu-iterations', vus: userCount, maxDuration: '2m' } },
  thresholds: { completed: [`count==${userCount}`] },
};

export default function user() {
  const own = String(globalThis.__VU);
  const isPublisher = globalThis.__VU <= publisherCount;
  let owedCount = count * (publisherCount - Number(isPublisher));
  let unsentCount = isPublisher ? count : 0;
  ws.connect(url, {}, (socket) => {
    const closeIfDone = () => {
      if (owedCount > 0 || unsentCount > 0) return;
      completed.add(1);
      socket.close();
    };
    const publish = () => {
      if (unsentCount === 0) return;
      socket.send(`${own} ${Date.now()} `.padEnd(bytes, 'x'));
      unsentCount--;
      closeIfDone();
    };
    if (isPublisher) socket.setTimeout(() => socket.setInterval(publish, intervalMs), JOINING_MS);
    socket.on('message', (text) => {
      const [publisher, sentAtMs] = text.split(' ', 2);
      if (publisher === own) return;
      latencies.add(Date.now() - Number(sentAtMs));
      owedCount--;
      closeIfDone();
    });
  });
}
