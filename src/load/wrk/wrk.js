import { once } from 'node:events';
import { createInterface } from 'node:readline';
import tls from 'node:tls';
import { fileURLToPath } from 'node:url';
import { fromEpochMs, milestone, nowMs, sleepUntil } from '../../base/clock.js';
import { MeasureError } from '../../base/errors.js';
import { negotiatedTls } from '../../base/tls.js';
import { Child } from '../../host/child.js';
import { usableCpuCount } from '../../host/placement.js';
import { findProgram, installHint, versionPrintedBy } from '../../host/programs.js';
import { shareOf } from '../../plan/split.js';
import { recordingFromWrk } from './recording.js';

/** @import { Load, Report } from '../load-group.js' */

const SCRIPT_PATH = fileURLToPath(new URL('./wrk.lua', import.meta.url));
/** To look at a status, wrk copies the body into Lua; for a larger one that would slow it down. */
const MOST_INSPECTED_BYTES = 4096;
const PATIENCE_MS = 15_000;
const SESSION_WAIT_MS = 200;

export async function wrkVersion() {
  const path = findProgram('wrk');
  if (!path)
    throw new MeasureError(`HTTP workloads need wrk, which was not found; ${installHint({ apt: 'wrk', brew: 'wrk' })}`);
  return versionPrintedBy([path, '--version']);
}

/**
 * wrk does not tell what it negotiated, so handshakes that also offer everything stand in. The second shows
 * whether the server resumes sessions, which wrk cannot be kept from doing.
 * @param {URL} url
 * @returns {Promise<import('../../results/schema.js').Recording['negotiated']>}
 */
async function negotiate({ protocol, hostname, port }) {
  if (protocol !== 'https:') return {};
  const options = { host: hostname.replace(/[[\]]/g, ''), port: Number(port || 443), rejectUnauthorized: false };
  /** @type {tls.TLSSocket[]} */
  const sockets = [];
  /** @param {Buffer} [session] */
  const shakeHands = async (session) => {
    const socket = tls.connect({ ...options, session }).on('error', () => {});
    const offer = once(socket, 'session', { signal: AbortSignal.timeout(SESSION_WAIT_MS) }).catch(() => []);
    sockets.push(socket.resume());
    await once(socket, 'secureConnect', { signal: AbortSignal.timeout(PATIENCE_MS) });
    return { socket, offer };
  };
  try {
    const { socket, offer } = await shakeHands();
    const negotiated = negotiatedTls(socket);
    const [session] = await offer;
    return session && (await shakeHands(session)).socket.isSessionReused()
      ? { ...negotiated, sessions: 'resumed' }
      : negotiated;
  } catch {
    // wrk will fail in the same way, and count it.
    return {};
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}

/**
 * An HTTP workload, carried out by wrk.
 * @implements {Load}
 */
export class Wrk {
  /** @type {Child | undefined} */
  #child;
  /** @type {import('./recording.js').WrkOutput | undefined} */
  #output;
  /** @type {Report['recordings']} */
  #recordings = [];
  #negotiated = {};
  #isStopped = false;
  #plan;
  #cpus;
  #url;
  #job;

  /**
   * @param {import('../../plan/load-plan.js').LoadPlan} plan
   * @param {import('../../plan/split.js').Part} part
   * @param {{ keepalive: boolean, cpus?: number[] }} options
   * @param {import('../../base/teardown.js').Teardown} teardown
   */
  constructor(plan, part, { keepalive, cpus }, teardown) {
    const connections = shareOf(plan.amount, part);
    const wanted = Math.min(connections, plan.workers ?? cpus?.length ?? usableCpuCount());
    // wrk drops the connections that do not divide evenly among its threads.
    const threads =
      Array.from({ length: wanted }, (_, i) => wanted - i).find((count) => connections % count === 0) ?? 1;
    this.#plan = plan;
    this.#cpus = cpus;
    this.#url = plan.urls[0].replace(/^ws/, 'http');
    this.#job = { connections, threads, keepalive, responseBytes: plan.payloadBytes };
    teardown.add(() => this.#child?.kill());
  }

  async listen() {
    return [];
  }

  /** @type {Load['turn']} */
  async turn() {
    throw new Error('wrk takes no turns');
  }

  async open() {
    this.#negotiated = await negotiate(new URL(this.#url));
  }

  /** @type {Load['send']} */
  async send({ atEpochMs }) {
    const plan = this.#plan;
    const job = this.#job;
    const durationMs = plan.durationMs ?? 0;
    await sleepUntil(fromEpochMs(atEpochMs));
    if (this.#isStopped) return;
    const command = [
      ...[findProgram('wrk'), '-c', job.connections, '-t', job.threads, '-d', durationMs / 1000],
      ...['--timeout', Math.ceil(Math.min(plan.timeoutMs, durationMs + 1000) / 1000), '-s', SCRIPT_PATH],
      ...(job.keepalive ? [] : ['-H', 'Connection: close']),
      ...[this.#url, '--', job.responseBytes <= MOST_INSPECTED_BYTES ? 'inspect' : 'trust'],
      ...[job.connections, plan.timeoutMs],
    ];
    const child = new Child(command.map(String), { cpus: this.#cpus });
    this.#child = child;
    const loadIsOver = milestone();
    createInterface({ input: child.output }).on('line', (line) => {
      if (line === 'done') loadIsOver.reach();
      else if (line.startsWith('{')) this.#output = JSON.parse(line);
    });
    await sleepUntil(nowMs() + durationMs + PATIENCE_MS, Promise.race([loadIsOver.reached, child.ended]));
  }

  async close() {
    if (!this.#child) return;
    await sleepUntil(nowMs() + PATIENCE_MS, this.#child.ended);
    if (!this.#output) throw new MeasureError(this.#child.explain('wrk'));
    this.#recordings.push({
      target: 0,
      recording: { ...recordingFromWrk(this.#output, this.#job), negotiated: this.#negotiated },
    });
  }

  async stop() {
    this.#isStopped = true;
    this.#child?.signal('SIGINT');
  }

  async tally() {
    return [];
  }

  async poll() {
    return { recordings: this.#recordings.splice(0), findings: [], isBroken: false, unreported: {} };
  }
}
