import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { networkNamespace } from './namespaces.js';
import { folderWith, start } from './wsbattle.js';

export const CLUSTER_PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'];
const START_MS = 120_000;

/** A control plane without nodes, in a namespace that has only loopback. It admits only restricted pods. */
export async function controlPlane(t) {
  const namespace = await networkNamespace(t);
  const token = randomUUID();
  const folder = folderWith(t, {
    'accounts.key': generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
      type: 'sec1',
      format: 'pem',
    }),
    'tokens.csv': `${token},admin,admin,system:masters\n`,
    config: JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [
        { name: 'test', cluster: { server: 'https://127.0.0.1:6443', 'certificate-authority': 'apiserver.crt' } },
      ],
      users: [{ name: 'admin', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      'current-context': 'test',
    }),
  });
  const kubeconfig = `--kubeconfig=${folder}/config`;
  const kubectl = (words, input) =>
    namespace.run(['kubectl', kubeconfig, `--cache-dir=${folder}/cache`, ...words.split(' ')], { input });
  const untilAccepted = (words) =>
    namespace.until(() => {
      try {
        return kubectl(words);
      } catch {
        return sleep(300);
      }
    }, START_MS);

  namespace.daemon(['etcd', `--data-dir=${folder}/etcd`, '--unsafe-no-fsync']);
  namespace.daemon([
    'kube-apiserver',
    '--etcd-servers=http://127.0.0.1:2379',
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=192.0.2.0/24',
    `--cert-dir=${folder}`,
    `--token-auth-file=${folder}/tokens.csv`,
    '--service-account-issuer=test',
    `--service-account-key-file=${folder}/accounts.key`,
    `--service-account-signing-key-file=${folder}/accounts.key`,
  ]);
  await untilAccepted('get --raw /readyz');
  namespace.daemon([
    'kube-controller-manager',
    kubeconfig,
    '--controllers=job,serviceaccount,garbagecollector',
    '--leader-elect=false',
    '--secure-port=0',
  ]);
  await untilAccepted('get serviceaccount default');
  kubectl('label namespace default pod-security.kubernetes.io/enforce=restricted');
  return { kubectl, get: (what) => JSON.parse(kubectl(`get ${what} -o json`)) };
}

/** Does a kubelet's part without a container: variables, their expansion, and mounts, which move under a folder. */
export function runPod(t, { metadata, spec }, stored) {
  const [container] = spec.containers;
  const contentOf = (what) => {
    const { binaryData, data } = stored[what];
    return Object.entries(binaryData ?? data).map(([key, value]) => [key, Buffer.from(value, 'base64')]);
  };
  const variableFrom = ({ secretKeyRef, fieldRef }) => {
    if (secretKeyRef) return String(new Map(contentOf(`secret/${secretKeyRef.name}`)).get(secretKeyRef.key));
    const [, field, key] = /^metadata\.(\w+)\['(.*)'\]$/.exec(fieldRef.fieldPath);
    return metadata[field][key];
  };
  const env = Object.fromEntries(container.env.map(({ name, valueFrom }) => [name, variableFrom(valueFrom)]));
  let words = [...container.command, ...container.args].map((word) =>
    word.replace(/\$\$|\$\((\w+)\)/g, (whole, name) => (name ? (env[name] ?? whole) : '$')),
  );
  const root = folderWith(t);
  for (const { name, mountPath } of container.volumeMounts) {
    const { configMap, secret } = spec.volumes.find((volume) => volume.name === name);
    mkdirSync(join(root, mountPath), { recursive: true });
    for (const [key, content] of contentOf(secret ? `secret/${secret.secretName}` : `configmap/${configMap.name}`))
      writeFileSync(join(root, mountPath, key), content);
    words = words.map((word) => word.replace(mountPath, join(root, mountPath)));
  }
  const [program, ...args] = words;
  if (program !== 'wsbattle') throw new Error(`the image has no ${program}`);
  return start(args, { env, cwd: root }).done;
}
