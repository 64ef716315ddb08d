import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import shellQuote from 'shell-quote';
import { findProgram } from '../../src/host/programs.js';
import { networkNamespace } from './namespaces.js';
import { BIN, folderWith } from './wsbattle.js';

export const SSH_PROGRAMS = ['ssh', 'sshd', 'ssh-keygen', 'ss', 'mount'];
export const ADDRESSES = { controller: '192.0.2.1', load: '192.0.2.2', proxy: '192.0.2.3', backend: '192.0.2.4' };
/** sshd insists on /run/sshd, so it gets a /run of its own. */
const WITH_OWN_RUN = [
  'unshare',
  '--mount',
  'sh',
  '-c',
  'mount -t tmpfs run /run && mkdir -m 755 /run/sshd && exec "$@"',
  'sh',
];

/** The hosts `load`, `proxy` and `backend`, each with an sshd, on a bridge in `controller`. None has a route out. */
export async function sshHosts(t) {
  const hosts = {};
  for (const name of Object.keys(ADDRESSES)) hosts[name] = await networkNamespace(t);
  const { controller, ...remotes } = hosts;
  const folder = folderWith(t);
  const [key, scratch, knownHosts, sshConfig] = ['key', 'tmp', 'known_hosts', 'ssh_config'].map((name) =>
    join(folder, name),
  );
  mkdirSync(scratch);
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFileSync(knownHosts, `* ${readFileSync(`${key}.pub`)}`);
  const clientLines = [
    `IdentityFile ${key}`,
    'IdentityAgent none',
    `UserKnownHostsFile ${knownHosts}`,
    'UpdateHostKeys no',
    'Host proxy-by-bastion',
    `HostName ${ADDRESSES.proxy}`,
    'ProxyJump load',
    ...Object.keys(remotes).flatMap((name) => [`Host ${name}`, `HostName ${ADDRESSES[name]}`]),
  ];
  writeFileSync(sshConfig, clientLines.join('\n'));

  controller.ip('link add hub type bridge', `address add ${ADDRESSES.controller}/24 dev hub`, 'link set hub up');
  for (const [name, host] of Object.entries(remotes)) {
    controller.ip(
      `link add to-${name} type veth peer name eth0 netns ${host.pid}`,
      `link set to-${name} master hub up`,
    );
    host.ip(`address add ${ADDRESSES[name]}/24 dev eth0`, 'link set eth0 up');
    const serverOptions = [
      `ListenAddress ${ADDRESSES[name]}`,
      `HostKey ${key}`,
      `AuthorizedKeysFile ${key}.pub`,
      'AuthenticationMethods publickey',
      'StrictModes no',
      'PermitUserRC no',
      'PidFile none',
      `SetEnv HOME=${folder} TMPDIR=${scratch}`,
    ].flatMap((option) => ['-o', option]);
    host.daemon([...WITH_OWN_RUN, findProgram('sshd'), '-D', '-e', '-f', '/dev/null', ...serverOptions]);
  }
  for (const host of Object.values(remotes)) await host.until(() => listeners(host).length > 0);

  return {
    ...hosts,
    all: Object.values(hosts),
    /** The temporary folder of every host. */
    scratch,
    access: (bin = BIN) => [
      '--ssh',
      shellQuote.quote(['ssh', '-F', sshConfig]),
      '--remote-command',
      shellQuote.quote([process.execPath, bin]),
    ],
    onController: () => ({ shell: controller.shell, env: { TMPDIR: scratch } }),
  };
}

/** The near ends of a host's TCP sockets in one state, as ADDRESS:PORT. */
const socketsOf = (host, state) =>
  host
    .run(['ss', '-Htn', 'state', state])
    .split('\n')
    .filter(Boolean)
    .map((line) => line.trim().split(/\s+/)[2]);

const listeners = (host) => socketsOf(host, 'listening');
const isNotSsh = (end) => !end.endsWith(':22');

/** The addresses that a host listens on, sshd aside. */
export const boundAddresses = (host) => [
  ...new Set(
    listeners(host)
      .filter(isNotSsh)
      .map((end) => end.replace(/:\d+$/, '')),
  ),
];

export const connectionCount = (host) => socketsOf(host, 'established').filter(isNotSsh).length;
