import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { decodeFromCompressedBase64 } from 'hdr-histogram-js';
import { parseAllDocuments } from 'yaml';
import { privateCa } from '../support/certificates.js';
import { CLUSTER_PROGRAMS, controlPlane, runPod } from '../support/cluster.js';
import { needsNamespaces } from '../support/namespaces.js';
import { echoBack, wsServer } from '../support/servers.js';
import { folderWith, HELD_OR_LATE, measured, refused, until, wsbattle } from '../support/wsbattle.js';

const FOUR_SHARDS = 'kubernetes --shards 4 --image wsbattle:test';
const TARGET = 'ws://127.0.0.1:1/';

/** The printed text, and its objects by kind. */
async function printed(...pieces) {
  const { code, stdout: text, stderr } = await wsbattle(FOUR_SHARDS, ...pieces);
  assert.equal(code, 0, stderr);
  const objects = parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
  const byKind = Object.fromEntries(objects.map((object) => [object.kind, object]));
  const pod = byKind.Job.spec.template.spec;
  return { text, ...byKind, pod, container: pod.containers[0] };
}

const decoded = (data) => Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));

test('the Job is Indexed, starts all pods at once, never retries, and spreads over nodes', async () => {
  const { Job, pod, container } = await printed(TARGET);
  const { template, ...spec } = Job.spec;
  assert.deepEqual(spec, { completionMode: 'Indexed', completions: 4, parallelism: 4, backoffLimit: 0 });
  assert.equal(pod.restartPolicy, 'Never');
  assert.ok(container.args.includes('--shard=$(JOB_COMPLETION_INDEX)/4'));
  const [spread] = pod.topologySpreadConstraints;
  assert.equal(spread.topologyKey, 'kubernetes.io/hostname');
  assert.deepEqual(spread.labelSelector.matchLabels, template.metadata.labels);
});

test('pods have resources and a worker for each CPU, and are not root', async () => {
  const { pod, container } = await printed('--cpus 3 --memory 1GiB', TARGET);
  assert.deepEqual(container.resources, { requests: { cpu: '3', memory: '1024Mi' }, limits: { memory: '1024Mi' } });
  assert.ok(container.args.includes('--workers=3'));
  assert.equal(pod.securityContext.runAsNonRoot, true);
  assert.equal(pod.securityContext.runAsUser, 1000);
  assert.equal(container.securityContext.allowPrivilegeEscalation, false);
});

test('input files are mounted, from the Secret where they may hold one', async (t) => {
  const folder = folderWith(t, { 'my order.json': '{"buy":1}' });
  const message = await printed('--with-secret', ['--message', `@${join(folder, 'my order.json')}`], TARGET);
  assert.deepEqual(decoded(message.Secret.data), { 'message-my_order.json': '{"buy":1}' });
  assert.deepEqual([message.ConfigMap, message.pod.volumes[0].secret.secretName], [undefined, 'wsbattle']);
  const { args, volumeMounts } = message.container;
  assert.ok(args.includes(`--message=@${volumeMounts[0].mountPath}/message-my_order.json`));

  const { paths, ca } = await privateCa(t);
  const { ConfigMap, pod, container } = await printed(['--ca', paths.ca], 'wss://127.0.0.1:1/');
  assert.deepEqual(decoded(ConfigMap.binaryData), { 'ca-ca': ca });
  assert.deepEqual(pod.volumes, [{ name: 'files', configMap: { name: ConfigMap.metadata.name } }]);
  assert.ok(container.args.includes(`--ca=${container.volumeMounts[0].mountPath}/ca-ca`));
});

test('a message is not printed, whether it is typed or in a file', async (t) => {
  const cwd = folderWith(t, { 'order.json': '{"key":"hush"}' });
  for (const message of ['{"key":"hush"}', '@order.json']) {
    const { text, Secret, ConfigMap } = await printed('--message', message, `${TARGET}hush0a1b2c3d4e5f6`, { cwd });
    assert.doesNotMatch(text, /hush/);
    assert.deepEqual([Secret, ConfigMap], [undefined, undefined]);
  }
});

test('secret values are printed only with --with-secret, and only in the Secret', async (t) => {
  const rows = `user\n${'hush-row\n'.repeat(4)}`;
  const cwd = folderWith(t, { 'users.csv': rows });
  const flags = [
    '-A',
    4,
    '--data',
    'users.csv',
    '-H',
    'Authorization: hush-header',
    '--first-message',
    'hush-{{user}}',
  ];
  const url = 'ws://me:hush-password@127.0.0.1:1/?token=hush-query';
  const plain = await printed(flags, url, { cwd });
  assert.doesNotMatch(plain.text, /hush/);
  assert.deepEqual([plain.Secret, plain.ConfigMap], [undefined, undefined]);

  const { text, Secret } = await printed('--with-secret', flags, url, { cwd });
  assert.doesNotMatch(text, /hush/);
  assert.deepEqual(decoded(Secret.data), {
    'data-users.csv': rows,
    'header-0': 'Authorization: hush-header',
    'first-message-0': 'hush-{{user}}',
    'url-0': url,
  });
  const [command] = /kubectl create secret .*/.exec(plain.text.replaceAll('\\', ''));
  for (const key of Object.keys(Secret.data)) assert.ok(command.includes(`=${key}=`), command);
});

test('what Kubernetes would reject is refused', async (t) => {
  const cwd = folderWith(t, { 'large.txt': 'x'.repeat(1_100_000) });
  await refused(/--name/, FOUR_SHARDS, '--name Not_A_Name', TARGET);
  await refused(/large\.txt/, FOUR_SHARDS, '--message @large.txt', TARGET, { cwd });
});

test(
  'a real control plane makes the pods, and their logs merge into the counts of the server',
  needsNamespaces(...CLUSTER_PROGRAMS),
  async (t) => {
    const cluster = await controlPlane(t);
    const received = new Set();
    const server = await wsServer(t, {
      onMessage(socket, data, binary) {
        received.add(String(data));
        echoBack(socket, data, binary);
      },
    });
    const users = Array.from({ length: 42 }, (_, i) => `user${i}`);
    const cwd = folderWith(t, {
      'users.csv': `user\n${users.join('\n')}\n`,
      'hello.txt': 'hello {{user}}',
      'large.txt': 'x'.repeat(600_000),
    });
    // It would be expanded, were it not escaped.
    const origin = 'http://$(JOB_COMPLETION_INDEX).test';
    const submit = ({ text }) => {
      const [, words] = /^# {3}kubectl (replace .*)/m.exec(text);
      cluster.kubectl(`${words} --validate=strict --warnings-as-errors`, text);
    };
    const podsOf = (count) =>
      until(() => {
        const { items } = cluster.get('pods -l job-name=wsbattle');
        return items.length === count && items;
      });
    // An earlier run, with a file that is too large for `kubectl apply`.
    submit(await printed('--with-secret --shards 3 --message @large.txt', TARGET, { cwd }));
    await podsOf(3);
    const job = await printed(
      '--with-secret --cpus 1 -A 42 -M 5 --hold 4s --data users.csv --message @hello.txt',
      ['-H', 'Authorization: Bearer $$-{{user}}', '--origin', origin, '--threshold', 'rtt.p99<1m'],
      ['--start-at', new Date(Date.now() + 8000).toISOString(), `${server.url}/chat?token=hush`],
      { cwd },
    );
    submit(job);
    const pods = await podsOf(4);
    const stored = {
      'secret/wsbattle': cluster.get('secret/wsbattle'),
    };

    const runs = await Promise.all(pods.map((pod) => runPod(t, pod, stored)));
    for (const { code, stderr } of runs) assert.equal(code, 0, stderr);
    const logs = runs.map(({ stderr, stdout }) => stderr + stdout).join('');
    assert.doesNotMatch(logs, /hush|Bearer/);
    const { result, trial } = await measured(HELD_OR_LATE, 'merge -', {
      shell: `set -- sh -c 'cat logs | "$@"' sh "$@"`,
      cwd: folderWith(t, { logs }),
    });

    assert.deepEqual([server.connections, server.messages], [42, 210]);
    assert.deepEqual([trial.connections.opened, trial.messages.answered, trial.rtt.count], [42, 210, 210]);
    assert.deepEqual(result.plan.thresholds, ['rtt.p99<1m']);
    assert.deepEqual(received, new Set(users.map((user) => `hello ${user}`)));
    assert.deepEqual(
      new Set(server.requests.map(({ url, headers }) => `${url} ${headers.origin} ${headers.authorization}`)),
      new Set(users.map((user) => `/chat?token=hush ${origin} Bearer $$-${user}`)),
    );
    const pooledMs = runs
      .flatMap((run) => {
        const { count, hdr } = run.trial.rtt;
        const histogram = decodeFromCompressedBase64(hdr);
        return Array.from(
          { length: count },
          (_, i) => histogram.getValueAtPercentile((100 * (i + 0.5)) / count) / 1000,
        );
      })
      .sort((a, b) => a - b);
    for (const percent of [50, 90, 99]) {
      const ratio = trial.rtt[`p${percent}Ms`] / pooledMs[Math.ceil((210 * percent) / 100) - 1];
      assert.ok(Math.abs(ratio - 1) < 0.002, `p${percent} is ${ratio} times that of the samples pooled`);
    }
  },
);
