// Real servers of each protocol, which keep their own record.
import assert from 'node:assert/strict';
import { EventEmitter, on, once } from 'node:events';
import http from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSchema } from 'graphql';
import { useServer } from 'graphql-ws/use/ws';
import { JSONRPCServer } from 'json-rpc-2.0';
import { Server } from 'socket.io';
import { WebSocketServer } from 'ws';
import { stringify } from 'yaml';
import { wsServer } from './servers.js';
import { assertOutcome, folderWith, wsbattle } from './wsbattle.js';

export const DELAY_MS = 40;

/** Runs with --json, and insists on an exit code and on counts that add up. */
export async function stepped(expectedCode, ...pieces) {
  const options = pieces.at(-1)?.constructor === Object ? [pieces.pop()] : [];
  const run = await wsbattle(...pieces, '--json', ...options);
  assert.ok(run.result, `exit ${run.code}\n${run.stderr}`);
  const trials = run.result.trials.map(({ messages, ...trial }) => ({
    ...trial,
    messages: { ...messages, sent: messages.sent - messages.oneWay },
  }));
  assertOutcome(expectedCode, { ...run.result, trials }, run.code);
  return run;
}

/** The path of a test file with these keys, as an argument. */
export const testFile = (t, keys, files = {}) => [
  join(folderWith(t, { 'test.yaml': stringify(keys), ...files }), 'test.yaml'),
];

/** A server's record of its calls, and of how long it really held each slow one. */
function newRecord() {
  const record = {
    calls: {},
    delaysMs: [],
    note(name) {
      record.calls[name] = (record.calls[name] ?? 0) + 1;
    },
    async delay() {
      const fromMs = performance.now();
      await sleep(DELAY_MS);
      record.delaysMs.push(performance.now() - fromMs);
    },
  };
  return record;
}

/**
 * No reply can come before the server's delay is over, and the quickest shows what wsbattle adds. A busy machine
 * slows them all at times, so it has a few tries.
 */
export async function assertReadsDelay(record, measure) {
  const errorsMs = [];
  while (errorsMs.length < 12 && !(errorsMs.at(-1) <= 1 + 0.02 * DELAY_MS)) {
    record.delaysMs = [];
    const latency = await measure();
    assert.equal(latency.count, record.delaysMs.length);
    errorsMs.push(latency.minMs - Math.min(...record.delaysMs));
    assert.ok(errorsMs.at(-1) > -0.1, `read ${-errorsMs.at(-1)} ms too little`);
  }
  assert.ok(errorsMs.at(-1) <= 1 + 0.02 * DELAY_MS, `read too much by ${errorsMs} ms`);
}

async function listening(web) {
  await once(web.listen(0, '127.0.0.1'), 'listening');
  return `ws://127.0.0.1:${web.address().port}`;
}

/** A chat in rooms. `copiesOf` says how often the nth delivery is made. */
export async function socketIoServer(t, { roomSize = 10, copiesOf = () => 1, ...options } = {}) {
  const web = http.createServer();
  const io = new Server(web, options);
  const record = Object.assign(newRecord(), { owed: 0, withheld: 0, repeated: 0, timedOut: 0 });
  t.after(() => io.close());
  for (const space of [io.of('/'), io.of('/staff')]) {
    space.use(({ handshake }, next) =>
      next(handshake.auth.token?.startsWith('bad') ? new Error(`not you, ${handshake.auth.token}`) : undefined),
    );
    space.on('connection', (socket) => {
      let room;
      record.note(`connect ${space.name}`);
      socket.onAny((name) => record.note(name));
      socket.on('disconnect', (reason) => {
        if (reason === 'ping timeout') record.timedOut++;
      });
      socket.on('join', ({ user }, ack) => {
        room = `room ${Math.floor(user / roomSize)}`;
        socket.join(room);
        ack({ room });
      });
      socket.on('slow', (ack) => record.delay().then(() => ack('done')));
      socket.on('bytes', (ack) => ack(Buffer.from('2')));
      socket.on('forbidden', (ack) => ack({ error: 'no' }));
      socket.on('say', (message, ack) => {
        for (const id of space.adapter.rooms.get(room)) {
          if (id === socket.id) continue;
          const copies = copiesOf(++record.owed);
          if (copies === 0) record.withheld++;
          else record.repeated += copies - 1;
          for (let i = 0; i < copies; i++) space.sockets.get(id).emit('said', message);
        }
        ack?.('ok');
      });
    });
  }
  return Object.assign(record, { url: await listening(web) });
}

export async function jsonRpcServer(t) {
  const record = newRecord();
  const rpc = new JSONRPCServer({ errorListener() {} });
  const sessions = new Set();
  const ownSession = ({ session }, socket) => ({ ok: sessions.has(session) && session === socket.session });
  const methods = {
    login({ token }, socket) {
      if (token.startsWith('bad')) throw new Error(`not you, ${token}`);
      socket.session = `sesame${sessions.size}`;
      sessions.add(socket.session);
      return { session: socket.session };
    },
    read: ownSession,
    write: ownSession,
    tell(_, socket) {
      throw new Error(`${socket.session} has expired`);
    },
    slow: () => record.delay(),
  };
  for (const [name, method] of Object.entries(methods)) rpc.addMethod(name, method);
  const { url } = await wsServer(t, {
    async onMessage(socket, data) {
      record.note(/"method":"(\w+)"/.exec(data)?.[1]);
      const response = await rpc.receiveJSON(String(data), socket);
      if (response) socket.send(JSON.stringify(response));
    },
  });
  return Object.assign(record, { url });
}

export async function graphqlServer(t) {
  const record = Object.assign(newRecord(), { pushed: 0 });
  const web = http.createServer();
  const news = new EventEmitter().setMaxListeners(0);
  const schema = buildSchema(
    'type Query { slow: String, broken: String, ready: Boolean } type Mutation { post(text: String!): Boolean } type Subscription { posted: String }',
  );
  const roots = {
    query: { slow: () => record.delay(), broken: () => Promise.reject(new Error('no')), ready: () => sleep(20, true) },
    mutation: { post: ({ text }) => news.emit('posted', text) },
    subscription: {
      async *posted() {
        for await (const [posted] of on(news, 'posted')) {
          record.pushed++;
          yield { posted };
        }
      },
    },
  };
  const sockets = new WebSocketServer({ server: web });
  // Parsing and checking a query can take milliseconds, which are the server's own too.
  sockets.on('connection', (socket) => {
    const send = socket.send.bind(socket);
    let arrivedAtMs;
    socket.on('message', () => {
      arrivedAtMs = performance.now();
    });
    socket.send = (text, ...rest) => {
      if (text.includes('"slow"')) record.delaysMs.splice(-1, 1, performance.now() - arrivedAtMs);
      send(text, ...rest);
    };
  });
  const onConnect = ({ connectionParams }) => connectionParams?.token !== 'bad';
  useServer({ schema, roots, onConnect, onSubscribe: () => record.note('operation') }, sockets);
  t.after(() => {
    for (const client of sockets.clients) client.terminate();
    web.close();
  });
  return Object.assign(record, { url: await listening(web) });
}
