import { basename } from 'node:path';
import { sumOf } from '../base/numbers.js';
import { formatSetting } from '../base/settings-text.js';
import { isDrill, isPaced } from './schedule.js';

/** @import { LoadPlan } from './load-plan.js' */
/** @import { Payload } from './payload.js' */

/** @param {Payload} payload */
const sizeOf = (payload) =>
  'text' in payload ? Buffer.byteLength(payload.text) : Buffer.byteLength(payload.base64, 'base64');

/** @param {number} timeMs */
const time = (timeMs) => formatSetting('duration', timeMs);

/** @param {import('./script.js').Role} role */
const describeRole = ({ count, name, intervalMs, modulePath }) =>
  [count, name, modulePath && `(${basename(modulePath)})`, intervalMs && `every ${intervalMs} ms`]
    .filter(Boolean)
    .join(' ');

/**
 * What a result may tell of a plan, under the flags' names: the shape of the load, and none of the values that
 * could be secret. Two results are comparable when these are equal.
 * @param {LoadPlan} plan
 * @returns {Record<string, string | number | boolean>}
 */
export function describeWorkload(plan) {
  const { handshake, script } = plan;
  const steps = script?.roles.flatMap(({ loop }) => loop);
  const described = {
    amount: plan.amount,
    concurrent: plan.concurrent,
    'connect-rate': plan.connectionsPerSecond,
    'max-open': plan.maxOpen,
    messages: plan.messages,
    buffer: script ? null : plan.message ? sizeOf(plan.message) : plan.payloadBytes,
    binary: plan.binary || null,
    pipeline: plan.pipeline > 1 ? plan.pipeline : null,
    rate: plan.messagesPerSecond,
    interval: plan.intervalMs,
    duration: plan.durationMs,
    warmup: plan.warmupMs || null,
    hold: plan.holdMs,
    stages:
      plan.stages
        .map(({ durationMs, users }) => `${durationMs === 0 ? 'at once' : time(durationMs)} to ${users}`)
        .join(', ') || null,
    reconnect: plan.reconnectMs && [...new Set(plan.reconnectMs)].map(time).join('..'),
    events: plan.events.map(({ action, atMs }) => `${action} at ${time(atMs)}`).join(', ') || null,
    reply: plan.expect === null ? plan.reply : 'expect',
    generator: plan.generatorPath && basename(plan.generatorPath),
    'first-messages': plan.firstMessages.length || null,
    headers: handshake.headers.map(([name]) => name).join(', ') || null,
    columns: plan.data?.columns.join(', ') ?? null,
    subprotocols: handshake.subprotocols.length || null,
    deflate: handshake.deflate || null,
    protocol:
      script && script.protocol !== 'none'
        ? basename(script.protocol)
        : handshake.version === 13
          ? null
          : handshake.version,
    users: script?.roles.map(describeRole).join(', ') ?? null,
    steps: steps?.length
      ? `${steps.length} (${sumOf(steps, ({ argument }) => JSON.stringify(argument).length)} characters of payload)`
      : null,
    'opens-after': script?.opensAfterMs ?? null,
  };
  return Object.fromEntries(
    Object.entries(described).flatMap(([name, value]) => (value === null ? [] : [[name, value]])),
  );
}

/**
 * The metrics that say most about a kind of load.
 * @param {LoadPlan} plan
 * @param {{ keepalive: boolean } | null} http
 */
export function defaultMetrics(plan, http) {
  if (http)
    return [
      'requests.rate',
      ...(http.keepalive ? ['rtt.p50', 'rtt.p99'] : []),
      'proxy.cpuPerRequest',
      'proxy.peakMemory',
    ];
  if (isDrill(plan)) return ['connections.dropped', 'messages.lost', 'outage.max', 'proxy.peakMemory'];
  if (plan.script?.hasDeliveries) return ['delivery.p50', 'delivery.p99', 'proxy.cpuPerDelivery', 'proxy.peakMemory'];
  if (plan.messages === 0) return ['handshake.mean', 'handshake.p99', 'proxy.peakMemory', 'proxy.memoryPerConnection'];
  if (plan.durationMs === null)
    return ['handshake.mean', 'rtt.mean', 'rtt.p99', 'elapsed', 'proxy.peakMemory', 'proxy.cpuPerConnection'];
  return [...(isPaced(plan) ? [] : ['messages.rate']), 'rtt.p50', 'rtt.p99', 'proxy.cpuPerMessage', 'proxy.peakMemory'];
}
