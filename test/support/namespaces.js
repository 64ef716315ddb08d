import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { Child } from '../../src/host/child.js';
import { findProgram } from '../../src/host/programs.js';
import { absent, skipIf, until } from './wsbattle.js';

function whyNoNamespaces(programs) {
  if (process.platform !== 'linux') return 'it needs Linux';
  if (process.getuid() !== 0) return 'it needs root, to make network namespaces';
  const missing = absent('ip', 'unshare', 'nsenter', ...programs);
  if (missing) return missing;
  return spawnSync('unshare', ['--net', '--mount', 'true']).status !== 0 && 'namespaces are not allowed here';
}

export const needsNamespaces = (...programs) => skipIf(whyNoNamespaces(programs));

function networkOf(pid) {
  try {
    return readlinkSync(`/proc/${pid}/ns/net`);
  } catch {
    return null;
  }
}

/** A network namespace with only loopback. It has no name, so it ends with its last process, as the test does. */
export async function networkNamespace(t) {
  const holder = new Child(['unshare', '--net', 'sleep', 'infinity']);
  const network = await until(() => {
    const found = networkOf(holder.pid);
    return found !== networkOf('self') && found;
  });
  const enter = ['nsenter', `--net=/proc/${holder.pid}/ns/net`];
  const inside = ([program, ...args]) => [...enter, findProgram(program), ...args];
  const daemons = [];
  const namespace = {
    pid: holder.pid,
    /** The option that has `start` run wsbattle in here. */
    shell: `set -- ${enter.join(' ')} "$@"`,
    run(command, options) {
      const [program, ...args] = inside(command);
      return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', timeout: 30_000, ...options });
    },
    ip: (...lines) => namespace.run(['ip', '-batch', '-'], { input: `${lines.join('\n')}\n` }),
    daemon(command) {
      daemons.push(new Child(inside(command)));
      return daemons.at(-1);
    },
    /** Polls like `until`, but gives up with the log of a daemon that has ended. */
    until: (check, withinMs) =>
      until(() => {
        const dead = daemons.find(({ ending }) => ending !== null);
        if (dead) throw new Error(dead.obituary(dead.process.spawnargs[2]));
        return check();
      }, withinMs),
    /** Every process in here but the daemons, orphans included. */
    guests: () =>
      readdirSync('/proc')
        .map(Number)
        .filter((pid) => networkOf(pid) === network && ![holder, ...daemons].some((child) => child.pid === pid)),
  };
  t.after(async () => {
    await Promise.all(daemons.map((daemon) => daemon.kill()));
    for (const pid of namespace.guests()) spawnSync('sh', ['-c', `kill -s KILL ${pid}`]);
    await holder.kill();
  });
  namespace.ip('link set lo up');
  return namespace;
}
