import { epochMs } from '../base/clock.js';
import { clamp } from '../base/numbers.js';
import { EchoListener } from '../echo/listener.js';
import { planHandshake } from '../plan/handshake-plan.js';
import { rehearsalSize, startsTogether } from '../plan/schedule.js';
import { planScript } from '../plan/script.js';
import { WHOLE } from '../plan/split.js';
import { loadUserCode, WorkerLoad } from './worker-load.js';

/** @import { LoadPlan } from '../plan/load-plan.js' */

const LONGEST_MS = 400;
const MESSAGES_PER_SECOND = 50_000;
const SENDERS = 20;

/** Steps that an echo server can answer, with none of the user's own code or words. */
const ASKING = { match: 'id', message: '{"id":"{{seq}}","from":"user {{id}}"}' };
const PUBLISHING = { publishers: 1, expect: 'from', message: '{"from":"user {{id}}","at":"{{stamp}}"}' };

/**
 * Short, fast loads that take the same paths through the code as a plan does.
 * @param {LoadPlan} plan
 * @param {{ connections: number, messages: number }} size
 * @returns {Partial<LoadPlan>[]}
 */
function rehearsalsOf(plan, { connections, messages }) {
  const { script } = plan;
  const unpaced = { messagesPerSecond: null, intervalMs: null, durationMs: null };
  const senders = { amount: SENDERS, concurrent: null, connectionsPerSecond: null };
  const eachCount = Math.ceil(messages / SENDERS);
  const opening = {
    ...unpaced,
    amount: connections,
    concurrent: plan.connectionsPerSecond === null ? SENDERS : null,
    connectionsPerSecond: plan.connectionsPerSecond && 10_000,
    messages: Math.min(1, plan.messages ?? 1),
    script: script && planScript(ASKING, connections),
  };
  if (messages <= connections) return [opening];
  const sending = {
    ...senders,
    messages: plan.messages && eachCount * plan.pipeline,
    messagesPerSecond: plan.messagesPerSecond && MESSAGES_PER_SECOND,
    intervalMs: plan.intervalMs && (1000 * SENDERS) / MESSAGES_PER_SECOND,
    durationMs: plan.durationMs && clamp((1000 * messages) / MESSAGES_PER_SECOND, 1, LONGEST_MS),
    script: script && planScript(ASKING, SENDERS),
  };
  if (!script?.hasDeliveries) return [opening, sending];
  return [opening, sending, { ...unpaced, ...senders, messages: eachCount, script: planScript(PUBLISHING, SENDERS) }];
}

/**
 * Has V8 compile a worker's code before the clock starts, against an echo server of its own. The target sees nothing
 * of it, and nor does a user's module.
 * @param {import('./worker-job.js').WorkerJob} job
 */
export async function rehearse({ plan, part, socketsPerUrl }) {
  const size = rehearsalSize(plan, part);
  if (!size) return;
  for (const changes of rehearsalsOf(plan, size)) {
    const room = changes.script?.hasDeliveries ? 0 : undefined;
    const server = new EchoListener({ host: '127.0.0.1', port: 0, tls: null, exclusive: true, room });
    const port = await server.open();
    /** @type {LoadPlan} */
    const own = {
      ...plan,
      urls: [`ws://127.0.0.1:${port}`],
      handshake: planHandshake({ deflate: plan.handshake.deflate }),
      payloadBytes: Math.min(plan.payloadBytes, 2 ** 17),
      message: null,
      generatorPath: null,
      firstMessages: [],
      expect: null,
      data: null,
      heartbeat: null,
      // The server's sockets count against this process's open files too.
      maxOpen: Math.max(1, Math.min(10 * SENDERS, Math.floor(socketsPerUrl / 3))),
      holdMs: null,
      warmupMs: 0,
      stages: [],
      events: [],
      reconnectMs: null,
      ...changes,
    };
    const routes = [{ families: [['127.0.0.1']], sourceAddresses: [] }];
    const { makeStepKind } = await loadUserCode(own);
    const load = new WorkerLoad({ plan: own, part: WHOLE, routes, socketsPerUrl }, null, makeStepKind);
    const timer = setTimeout(() => load.stop({ targets: [0] }), LONGEST_MS);
    const originEpochMs = epochMs();
    if (startsTogether(own)) await load.open({ atEpochMs: originEpochMs, targets: [0], talkers: [], pauses: false });
    await load.send({ atEpochMs: epochMs(), openingMs: epochMs() - originEpochMs, talkers: [] });
    await load.close({ atEpochMs: epochMs() });
    await load.poll();
    clearTimeout(timer);
    server.close();
  }
}
