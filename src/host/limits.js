import { execFileSync } from 'node:child_process';
import { readProc } from './proc.js';

/** Descriptors that a process needs besides its connections. */
const RESERVED_FILES = 64;
const MOST_FILES = 2 ** 20;
const IANA_EPHEMERAL_PORTS = 16_384;

/** @param {string} name */
export const sysctl = (name) =>
  readProc(`sys/${name.replaceAll('.', '/')}`)
    ?.trim()
    .split(/\s+/)
    .map(Number);

/** @type {number | undefined} */
let askedLimit;

/** Files that one process may open. Node raises its own limit to the hard one, and its children inherit that. */
export function openFileLimit() {
  const limit = /^Max open files\s+(\S+)/m.exec(readProc('self/limits') ?? '')?.[1];
  if (limit) return Number(limit) || MOST_FILES;
  askedLimit ??= askFileLimit();
  return askedLimit;
}

/** Outside Linux. macOS and the BSDs cap what `ulimit` reports, even "unlimited", with a limit of the kernel's. */
export function askFileLimit() {
  const script = 'ulimit -n; PATH="$PATH:/usr/sbin" sysctl -n kern.maxfilesperproc 2>/dev/null; true';
  const limits = execFileSync('/bin/sh', ['-c', script], { encoding: 'utf8' }).split('\n').map(Number);
  return Math.min(MOST_FILES, ...limits.filter(Boolean));
}

export const socketsPerProcess = () => Math.max(1, openFileLimit() - RESERVED_FILES);

/** Connections that one source address can have to one destination. */
export function ephemeralPorts() {
  const range = sysctl('net.ipv4.ip_local_port_range');
  return range ? range[1] - range[0] + 1 : IANA_EPHEMERAL_PORTS;
}

/** How many connections to put on one pair of addresses: the kernel's search for a free port slows well before the end. */
export const comfortablePorts = () => Math.ceil(ephemeralPorts() / 4);

export const listenBacklog = () => sysctl('net.core.somaxconn')?.[0] ?? 128;

/** The command that raises each limit. */
export const REMEDIES = {
  openFiles: 'ulimit -n 1048576 (as root, or after raising nofile in /etc/security/limits.conf)',
  ports: 'sudo sysctl -w net.ipv4.ip_local_port_range="1024 65535"',
  backlog: 'sudo sysctl -w net.core.somaxconn=65535',
  systemFiles: 'sudo sysctl -w fs.file-max=4194304',
  trackedConnections: 'sudo sysctl -w net.netfilter.nf_conntrack_max=1048576',
};
