// The closed loop of the `applications` section, as a k6 script.
import { Trend } from 'k6/metrics';
import ws from 'k6/ws';

const { url, protocol, userCount, count } = JSON.parse(globalThis.__ENV.JOB);
const roundTrips = new Trend('round_trips', true);

export const options = { scenarios: { all: { executor: 'per-vu-iterations', vus: userCount } } };

export default function user() {
  const isRpc = protocol === 'json-rpc';
  ws.connect(isRpc ? url : `${url}/socket.io/?EIO=4&transport=websocket`, {}, (socket) => {
    let id = 0;
    let sentAtMs;
    const ask = () => {
      const params = { text: `hello from ${globalThis.__VU}`, pass: String(++id) };
      sentAtMs = Date.now();
      if (isRpc) socket.send(JSON.stringify({ jsonrpc: '2.0', id, method: 'ask', params }));
      else socket.send(`42${id}${JSON.stringify(['ask', params])}`);
    };
    const take = (reply) => {
      if (reply.error) throw new Error('the reply was an error');
      roundTrips.add(Date.now() - sentAtMs);
      if (id < count) ask();
      else socket.close();
    };
    if (isRpc) socket.on('open', ask);
    socket.on('message', (text) => {
      if (isRpc) take(JSON.parse(text));
      else if (text.startsWith('43')) take(JSON.parse(text.slice(text.indexOf('[')))[0]);
      else if (text.startsWith('40')) ask();
      else if (text === '2') socket.send('3');
      else if (text[0] === '0') socket.send('40');
    });
  });
}
