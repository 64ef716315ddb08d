import { basename } from 'node:path';
import { isPaced } from './schedule.js';

/** @import { LoadPlan } from './load-plan.js' */
/** @import { Payload } from './payload.js' */

/** @param {Payload} payload */
const sizeOf = (payload) =>
  'text' in payload ? Buffer.byteLength(payload.text) : Buffer.byteLength(payload.base64, 'base64');

/**
 * What a result may tell of a plan, under the flags' names: the shape of the load, and none of the values that
 * could be secret. Two results are comparable when these are equal.
 * @param {LoadPlan} plan
 * @returns {Record<string, string | number | boolean>}
 */
export function describeWorkload(plan) {
  const { handshake } = plan;
  const described = {
    amount: plan.amount,
    concurrent: plan.concurrent,
    'connect-rate': plan.connectionsPerSecond,
    'max-open': plan.maxOpen,
    messages: plan.messages,
    buffer: plan.message ? sizeOf(plan.message) : plan.payloadBytes,
    binary: plan.binary || null,
    pipeline: plan.pipeline > 1 ? plan.pipeline : null,
    rate: plan.messagesPerSecond,
    interval: plan.intervalMs,
    duration: plan.durationMs,
    warmup: plan.warmupMs || null,
    hold: plan.holdMs,
    reply: plan.expect === null ? plan.reply : 'expect',
    generator: plan.generatorPath && basename(plan.generatorPath),
    'first-messages': plan.firstMessages.length || null,
    headers: handshake.headers.map(([name]) => name).join(', ') || null,
    columns: plan.data?.columns.join(', ') ?? null,
    subprotocols: handshake.subprotocols.length || null,
    deflate: handshake.deflate || null,
    protocol: handshake.version === 13 ? null : handshake.version,
  };
  return Object.fromEntries(
    Object.entries(described).flatMap(([name, value]) => (value === null ? [] : [[name, value]])),
  );
}

/**
 * The metrics that say most about a kind of load.
 * @param {LoadPlan} plan
 * @param {boolean} isHttp
 */
export function defaultMetrics(plan, isHttp) {
  if (isHttp) return ['requests.rate', 'rtt.p50', 'rtt.p99', 'proxy.cpuPerRequest', 'proxy.peakMemory'];
  if (plan.messages === 0) return ['handshake.mean', 'handshake.p99', 'proxy.peakMemory', 'proxy.memoryPerConnection'];
  if (plan.durationMs === null)
    return ['handshake.mean', 'rtt.mean', 'rtt.p99', 'elapsed', 'proxy.peakMemory', 'proxy.cpuPerConnection'];
  return [...(isPaced(plan) ? [] : ['messages.rate']), 'rtt.p50', 'rtt.p99', 'proxy.cpuPerMessage', 'proxy.peakMemory'];
}
