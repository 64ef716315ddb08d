import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { parseAllDocuments } from 'yaml';
import {
  assertReadsDelay,
  DELAY_MS,
  jsonRpcServer,
  socketIoServer,
  stepped,
  testFile,
} from '../support/applications.js';
import { runPod } from '../support/cluster.js';
import { assertFindings } from '../support/findings.js';
import { echoCommand, wsServer } from '../support/servers.js';
import { BIN, FAILED_OR_LATE, findingCodes, folderWith, HELD_OR_LATE, ROOT, wsbattle } from '../support/wsbattle.js';

const CHAT = [join(ROOT, 'docs/examples/chat.yaml')];
const faulty = (number) => (number % 100 === 0 ? 0 : number % 70 === 0 ? 2 : 1);

test('a server that loses every 100th delivery and repeats others is caught with the exact numbers', async (t) => {
  const server = await socketIoServer(t, { copiesOf: faulty });
  const { trial, result } = await stepped(
    FAILED_OR_LATE,
    CHAT,
    server.url,
    '-A 45 -W 2 -M 4 --interval 50ms --timeout 1500ms',
  );
  const { expected, missing, duplicated } = trial.deliveries;
  assert.deepEqual([expected, missing, duplicated], [server.owed, server.withheld, server.repeated]);
  assert.match(result.outcome.summary, /15 missing deliveries/);
  assertFindings(trial, { has: 'deliveries-duplicated', lacks: 'deliveries-unsound' });
});

test('shards count the same once they are merged', async (t) => {
  const server = await socketIoServer(t, { copiesOf: faulty });
  const paths = [0, 1].map((index) => join(folderWith(t), `${index}.json`));
  const flags = `-A 20 -W 1 -M 3 --interval 50ms --timeout 2s --start-at ${new Date(Date.now() + 2500).toISOString()}`;
  const shards = await Promise.all(
    paths.map((path, i) => wsbattle(CHAT, server.url, flags, `--json --shard ${i}/2 -o`, [path])),
  );
  const { trial } = await stepped([1, 3], 'merge', paths).catch((error) => {
    if (!shards.some((shard) => findingCodes(shard.trial).includes('joined-late'))) throw error;
    return {};
  });
  assert.equal(shards[0].trial.deliveries.missing, null);
  if (!trial) return t.diagnostic('a shard was late, and said so');
  const { expected, missing, clockErrorMs } = trial.deliveries;
  assert.deepEqual(
    [expected, missing, clockErrorMs, trial.steps.say.latency.count],
    [server.owed, server.withheld, null, 60],
  );
});

test('a delay between publisher and subscriber is read across workers, and waited for', async (t) => {
  const record = {};
  const sockets = new Set();
  const server = await wsServer(t, {
    onConnection: (socket) => sockets.add(socket),
    onMessage(_, data) {
      const fromMs = performance.now();
      setTimeout(() => {
        record.delaysMs.push(performance.now() - fromMs);
        for (const socket of sockets) socket.send(String(data));
      }, DELAY_MS);
    },
  });
  await assertReadsDelay(
    record,
    async () =>
      (await stepped(HELD_OR_LATE, server.url, '-A 2 -W 2 --publishers 1 -M 20 --interval 15ms')).trial.delivery,
  );
});

test('topics that do not meet are no pass', async (t) => {
  const echo = await echoCommand(t, '--broadcast');
  const users = [{ joins: 'a', loop: [{ send: '{{stamp}}', publishes: 'b' }] }];
  const { trial } = await stepped(3, testFile(t, { amount: 3, workers: 1, users }), echo.url);
  assertFindings(trial, { has: ['deliveries-unsound', 'deliveries-unexpected'], lacks: 'deliveries-duplicated' });
});

test('the broadcast scenario goes through a proxy, and leaves its warm-up out of the times', async () => {
  const { result } = await stepped(
    HELD_OR_LATE,
    'battle broadcast --proxies control,http-proxy --repeat 1 -A 20 --duration 500ms',
  );
  for (const { served, deliveries, delivery } of result.trials)
    assert.deepEqual(
      [served.messages, deliveries.expected, deliveries.received, delivery.count],
      [40, 40 * 19, 40 * 19, 20 * 19],
    );
});

test("a test file's users, module, data and variables reach a Kubernetes pod", async (t) => {
  const server = await jsonRpcServer(t);
  const keys = {
    protocol: 'json-rpc',
    url: server.url,
    amount: 3,
    users: [
      { setup: [{ request: { method: 'login', params: { token: '{{env.TOKEN}}{{token}}' } } }], module: 'user.mjs' },
    ],
    data: 'rows.csv',
  };
  const file = testFile(t, keys, {
    'rows.csv': 'token\na\nb\nc\n',
    'user.mjs': 'export default (user) => user.request({ method: "slow" })',
  });
  const flags = `--shards 1 --cpus 1 --image wsbattle --with-secret --start-at ${new Date().toISOString()}`;
  const { stdout, stderr } = await wsbattle('kubernetes', file, flags, { env: { TOKEN: 'good' } });
  const [secret, job] = parseAllDocuments(stdout).map((document) => document.toJS());
  assert.ok(job, stderr);
  const { template } = job.spec;
  const [container] = template.spec.containers;
  container.args = container.args.map((word) => word.replace('$(JOB_COMPLETION_INDEX)', '0'));
  const pod = await runPod(t, template, { 'secret/wsbattle': secret });
  assert.deepEqual(server.calls, { login: 3, slow: 3 }, pod.stderr);
});

test("a load host's clock that is a minute ahead is corrected for", async (t) => {
  // Each host is this machine, and `ssh` a shell.
  const folder = folderWith(t, {
    'ahead.cjs': "Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + 60_000 });",
    ssh: `case "$*" in *" localhost "*) export NODE_OPTIONS="--require $(dirname "$0")/ahead.cjs";; esac
      for last; do :; done
      SSH_CONNECTION='127.0.0.1 1 127.0.0.1 22' exec sh -c "$last"`,
  });
  const access = ['--ssh', `sh ${join(folder, 'ssh')}`, '--remote-command', `${process.execPath} ${BIN}`];
  const load = '--proxies control --repeat 1 -A 10 -W 1 --duration 500ms --on load=localhost --on load=127.0.0.1';
  const { deliveries, delivery } = (await stepped(HELD_OR_LATE, 'battle broadcast', load, access)).trial;
  assert.deepEqual([deliveries.received, deliveries.missing], [40 * 9, 0]);
  assert.ok(deliveries.clockErrorMs > 0 && delivery.maxMs < 30_000);
});
