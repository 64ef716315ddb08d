import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePorts } from '../../src/rig/ports.js';
import { skipIf, until } from './wsbattle.js';

/** The one on Debian's PATH would change to the system's user and folders. */
const SERVER = '/usr/lib/rabbitmq/bin/rabbitmq-server';

export const needsRabbitMq = skipIf(!existsSync(SERVER) && 'rabbitmq-server is not installed');

/** RabbitMQ with Web STOMP, and an epmd of its own. All that they listen on is loopback. */
export async function rabbitMq(t) {
  const folder = mkdtempSync(join(tmpdir(), 'test-'));
  const [port, epmdPort, distributionPort, metricsPort] = await freePorts('127.0.0.1', 4, null);
  const config = {
    'listeners.tcp': 'none',
    'stomp.listeners.tcp': 'none',
    'web_stomp.tcp.ip': '127.0.0.1',
    'web_stomp.tcp.port': port,
    'prometheus.tcp.ip': '127.0.0.1',
    'prometheus.tcp.port': metricsPort,
    'distribution.listener.interface': '127.0.0.1',
  };
  writeFileSync(
    join(folder, 'rabbitmq.conf'),
    Object.entries(config)
      .map((pair) => `${pair.join(' = ')}\n`)
      .join(''),
  );
  writeFileSync(join(folder, 'plugins'), '[rabbitmq_web_stomp,rabbitmq_prometheus].');
  const env = {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    HOME: folder,
    ERL_EPMD_ADDRESS: '127.0.0.1',
    ERL_EPMD_PORT: epmdPort,
    RABBITMQ_NODENAME: 'test@localhost',
    RABBITMQ_DIST_PORT: distributionPort,
    RABBITMQ_CONF_ENV_FILE: join(folder, 'none'),
    RABBITMQ_CONFIG_FILE: join(folder, 'rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'plugins'),
    RABBITMQ_MNESIA_BASE: join(folder, 'data'),
    RABBITMQ_LOG_BASE: folder,
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
      '+S 1 +sbwt none -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}',
  };
  const children = ['epmd', SERVER].map((program) => spawn(program, { env, cwd: folder, detached: true }));
  const ended = Promise.all(children.map((child) => once(child, 'close')));
  t.after(async () => {
    for (const { pid, exitCode } of children) if (exitCode === null) process.kill(-pid, 'SIGKILL');
    await ended;
    rmSync(folder, { recursive: true, force: true });
  });
  let log = '';
  const [, server] = children;
  for (const stream of [server.stdout, server.stderr])
    stream.on('data', (text) => {
      log += text;
    });
  await until(() => {
    if (server.exitCode !== null) throw new Error(log);
    return /completed with \d+ plugins/.test(log);
  }, 90_000);
  return {
    url: `ws://127.0.0.1:${port}/ws`,
    /** One of the broker's own counters. */
    async count(name) {
      const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
      const lines = text.split('\n').filter((line) => line.startsWith(`rabbitmq_${name}`));
      return lines.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },
  };
}
