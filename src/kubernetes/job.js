import shellQuote from 'shell-quote';
import { stringify } from 'yaml';
import { UsageError } from '../base/errors.js';
import { sumOf } from '../base/numbers.js';
import { visible } from '../base/visible.js';
import { expectedPeak } from '../plan/schedule.js';
import { FILES_FOLDER, literalArgument, MAX_INPUT_BYTES, podArguments, SECRETS_FOLDER, variableOf } from './inputs.js';

/** @import { Input } from './inputs.js' */

/**
 * @typedef {object} JobChoices
 * @property {string} name
 * @property {string} image
 * @property {number} shards
 * @property {number} cpus
 * @property {number} [memoryBytes]
 * @property {string} startAt
 * @property {string[]} thresholds
 * @property {boolean} withSecret
 */

/** The `node` user of the image. */
const USER_ID = 1000;
const MIB = 2 ** 20;
/** `apply` takes no object over 256 KiB, and cannot run a Job again. This also waits until the old pods are gone. */
const SUBMIT = 'kubectl replace --force --cascade=foreground -f -';

/** Room for the processes, and for each connection with its kernel buffers. @param {import('../plan/load-plan.js').LoadPlan} load @param {JobChoices} choices */
function memoryFor(load, { shards, cpus }) {
  const bytesEach =
    32_000 + (load.urls.some((url) => url.startsWith('wss:')) ? 64_000 : 0) + (load.handshake.deflate ? 200_000 : 0);
  return (
    256 * MIB * (1 + (load.workers ?? cpus)) + (expectedPeak(load).connections * load.urls.length * bytesEach) / shards
  );
}

/** @param {Input[]} inputs */
function encoded(inputs) {
  if (sumOf(inputs, ({ content }) => content.length) > MAX_INPUT_BYTES)
    throw new UsageError('the input files together are over the 1 MB that Kubernetes can mount');
  return Object.fromEntries(inputs.map(({ key, content }) => [key, content.toString('base64')]));
}

/** @param {JobChoices} choices @param {Input[]} secrets */
function instructions({ name, startAt, withSecret }, secrets) {
  const sources = secrets.map(({ key, path, hint }) =>
    path ? `--from-file=${key}=${path}` : `--from-literal=${key}=${hint}`,
  );
  const secretLines = [
    'But first create its Secret, with the real values (or print it with --with-secret):',
    `  kubectl create secret generic ${name} ${shellQuote.quote(sources)} --dry-run=client -o yaml | ${SUBMIT}`,
  ];
  const lines = [
    `The pods begin at ${startAt}. Before then, give this to:`,
    `  ${SUBMIT}`,
    ...(secrets.length > 0 && !withSecret ? secretLines : []),
    'When the Job is complete:',
    `  kubectl logs -l job-name=${name} --tail=-1 | wsbattle merge -`,
  ];
  return lines.map((line) => `# ${visible(line)}\n`).join('');
}

/**
 * An Indexed Job whose pods each run one shard and print its result, with the objects that it mounts.
 * @param {import('../plan/settings.js').Settings} settings
 * @param {import('../plan/load-plan.js').LoadPlan} load
 * @param {JobChoices} choices
 */
export function renderJob(settings, load, choices) {
  const { name, image, shards, cpus, startAt, thresholds } = choices;
  // A container sees its node's CPUs, not its share of them.
  const { flags, targets, inputs } = podArguments({ workers: cpus, ...settings }, load);
  const files = inputs.filter(({ isSecret }) => !isSecret);
  const secrets = inputs.filter(({ isSecret }) => isSecret);
  if (secrets.some(({ isMade }) => isMade) && !choices.withSecret)
    throw new UsageError(
      "a test file's steps may hold credentials, so they go into the Job's Secret: add --with-secret",
    );
  const mounts = [
    ...(files.length > 0 ? [{ name: 'files', mountPath: FILES_FOLDER, source: { configMap: { name } } }] : []),
    ...(secrets.some(({ path }) => path)
      ? [{ name: 'secrets', mountPath: SECRETS_FOLDER, source: { secret: { secretName: name, defaultMode: 0o440 } } }]
      : []),
  ];
  const labels = { 'app.kubernetes.io/name': 'wsbattle', 'app.kubernetes.io/instance': name };
  const metadata = { name, labels };
  const memory = `${Math.ceil((choices.memoryBytes ?? memoryFor(load, choices)) / MIB)}Mi`;
  const container = {
    name: 'wsbattle',
    image,
    command: ['wsbattle'],
    // A pod that failed would have the Job delete the others, and their logs with them.
    args: [
      'run',
      '--json',
      '--defer-verdict',
      `--shard=$(JOB_COMPLETION_INDEX)/${shards}`,
      `--start-at=${startAt}`,
      ...flags,
      ...thresholds.map((text) => `--threshold=${literalArgument(text)}`),
      ...targets,
    ],
    env: secrets
      .filter(({ path }) => !path)
      .map(({ key, variable }) => ({ name: variable ?? variableOf(key), valueFrom: { secretKeyRef: { name, key } } })),
    // No CPU limit: throttling would show as the target's latency.
    resources: { requests: { cpu: String(cpus), memory }, limits: { memory } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
    volumeMounts: mounts.map((mount) => ({ name: mount.name, mountPath: mount.mountPath, readOnly: true })),
  };
  const pod = {
    restartPolicy: 'Never',
    automountServiceAccountToken: false,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER_ID,
      runAsGroup: USER_ID,
      fsGroup: USER_ID,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: 'kubernetes.io/hostname',
        whenUnsatisfiable: 'ScheduleAnyway',
        labelSelector: { matchLabels: labels },
      },
    ],
    containers: [container],
    volumes: mounts.map((mount) => ({ name: mount.name, ...mount.source })),
  };
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata, data: encoded(secrets) };
  const spec = {
    completionMode: 'Indexed',
    completions: shards,
    parallelism: shards,
    backoffLimit: 0,
    template: { metadata: { labels }, spec: pod },
  };
  const objects = [
    ...(files.length > 0 ? [{ apiVersion: 'v1', kind: 'ConfigMap', metadata, binaryData: encoded(files) }] : []),
    ...(secrets.length > 0 && choices.withSecret ? [secret] : []),
    { apiVersion: 'batch/v1', kind: 'Job', metadata, spec },
  ];
  // Kubernetes reads YAML 1.1, where a bare `no` or `on` is not a string.
  return (
    instructions(choices, secrets) +
    objects
      .map((object) => stringify(object, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }))
      .join('---\n')
  );
}
