import assert from 'node:assert/strict';
import { test } from 'node:test';
import { WebSocket } from 'ws';
import { assertReadsDelay, DELAY_MS, stepped, testFile } from '../support/applications.js';
import { needsRabbitMq, rabbitMq } from '../support/rabbitmq.js';
import { wsServer } from '../support/servers.js';
import { HELD_OR_LATE, until } from '../support/wsbattle.js';

const login = { login: 'guest', passcode: 'guest' };
const headers = { destination: '/topic/news' };

test('STOMP, against RabbitMQ', needsRabbitMq, async (t) => {
  const broker = await rabbitMq(t);
  const keys = { url: broker.url, protocol: 'stomp', connect: JSON.stringify(login), amount: 6, workers: 2 };
  const subscribe = {
    name: 'subscribe',
    request: { command: 'SUBSCRIBE', headers: { id: 1, ...headers } },
    joins: 'news',
  };

  await t.test("receipts and deliveries equal the broker's counts", async () => {
    const post = {
      name: 'post',
      request: { command: 'SEND', headers, body: { text: 'é {{stamp}}' } },
      publishes: 'news',
    };
    const { trial } = await stepped(
      0,
      testFile(t, { ...keys, messages: 5, users: [{ setup: [subscribe], loop: [post] }] }),
    );
    assert.deepEqual([trial.steps.post.count, trial.deliveries.received, trial.deliveries.missing], [30, 150, 0]);
    // The broker also delivers each to its publisher.
    await until(async () => (await broker.count('global_messages_delivered_total')) === 150 + 30);
    assert.equal(await broker.count('global_messages_received_total'), 30);
  });

  await t.test('idle users outlive a heartbeat of one second', async () => {
    const connect = JSON.stringify({ ...login, 'heart-beat': '1000,1000' });
    const { trial } = await stepped(0, broker.url, '-P stomp -A 2 -W 1 -M 0 --hold 4s --connect', [connect]);
    assert.ok(trial.messages.untimed >= 2 * 3);
  });

  await t.test('a wrong passcode exits 1, and is not shown', async () => {
    const connect = JSON.stringify({ ...login, passcode: 'hunter' });
    const { trial, stdout } = await stepped(1, broker.url, '-P stomp -A 3 -W 1 -M 0 --connect', [connect]);
    assert.deepEqual(trial.steps.connect.errors, { refused: 3 });
    assert.doesNotMatch(stdout, /hunter/);
  });

  await t.test('a delay that a relay plants before the broker is read', async () => {
    const record = {};
    const relay = await wsServer(t, {
      onConnection(socket) {
        socket.broker = new WebSocket(broker.url, 'v12.stomp').on('error', () => {});
        socket.on('close', () => socket.broker.terminate());
        socket.broker.on('message', (data) => {
          setTimeout(() => {
            if (String(data).startsWith('RECEIPT')) record.delaysMs.push(performance.now() - socket.askedAtMs);
            socket.send(data);
          }, DELAY_MS);
        });
      },
      async onMessage(socket, data) {
        socket.askedAtMs = performance.now();
        await until(() => socket.broker.readyState === WebSocket.OPEN);
        socket.broker.send(String(data));
      },
    });
    const users = [{ loop: [{ name: 'post', request: { command: 'SEND', headers, body: 'hello' } }] }];
    await assertReadsDelay(record, async () => {
      const { trial } = await stepped(
        HELD_OR_LATE,
        testFile(t, { ...keys, url: relay.url, amount: 1, messages: 15, users }),
      );
      return trial.steps.post.latency;
    });
  });
});
