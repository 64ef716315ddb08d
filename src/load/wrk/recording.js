import { clamp } from '../../base/numbers.js';
import { Distribution } from '../../results/distribution.js';
import { SATURATED_SHARE } from '../../results/metrics.js';
import { emptyRecording } from '../../results/recording.js';

/**
 * @typedef {Record<'durationUs' | 'requests' | 'bytes' | 'not2xx' | 'connect' | 'socket' | 'timeout' | 'cpuMs' | 'minUs' | 'meanUs' | 'maxUs', number>
 *   & { stuck: number | null, slices: [upToMillionths: number, latencyUs: number][] }} WrkOutput What wrk.lua prints.
 */

/**
 * For where wrk.lua cannot count the connections that wait in vain. In a closed loop each kept connection is
 * always waiting for one, so time that no response accounts for was spent on connections that got none.
 * @param {WrkOutput} output
 * @param {{ connections: number, threads: number, keepalive: boolean }} job
 */
function estimateStuck({ requests, meanUs, maxUs, durationUs, cpuMs, connect }, { connections, threads, keepalive }) {
  if (connect > 0) return 0;
  const missingShare = 1 - (requests * meanUs) / (connections * durationUs);
  // wrk's own work is in no response time either, and nor is the last request of each connection.
  const explainedShare = (1000 * cpuMs) / threads / durationUs + (2 * maxUs) / durationUs;
  return keepalive && missingShare > explainedShare + 0.2
    ? Math.ceil(connections * (missingShare - explainedShare))
    : 0;
}

/**
 * @param {WrkOutput} output
 * @param {{ connections: number, threads: number, keepalive: boolean, responseBytes: number }} job
 * @returns {import('../../results/recording.js').PackedRecording}
 */
export function recordingFromWrk(output, { connections, threads, keepalive, responseBytes }) {
  const { requests, slices } = output;
  const empty = emptyRecording();
  const rtt = new Distribution();
  const elapsedMs = output.durationUs / 1000;
  // Large responses are not inspected, but a redirect is too short to make up the bytes.
  const shortCount = responseBytes > 0 ? requests - Math.floor(output.bytes / responseBytes) : 0;
  const wrongCount = Math.max(output.not2xx, shortCount);
  const answered = Math.max(0, requests - wrongCount - output.timeout);
  const stuckCount =
    requests === 0 && output.connect === 0
      ? connections
      : (output.stuck ?? estimateStuck(output, { connections, threads, keepalive }));
  const sent = requests + output.socket + stuckCount;
  const opened = keepalive ? Math.max(0, connections - output.connect) : requests + stuckCount;

  /** @type {[string, number, string][]} */
  const errors = [
    ['http-not-2xx', wrongCount, 'a response had a status outside 200 to 299, or lacked its body'],
    ['refused', output.connect, 'wrk could not connect'],
    ['reset', output.socket, 'a connection broke in mid-request'],
    ['reply-timeout', output.timeout + stuckCount, 'no response came in time'],
  ];
  const occurred = errors.filter(([, count]) => count > 0);
  for (const [upTo, latencyUs] of slices) {
    const count = Math.round((upTo * answered) / 1e6) - rtt.count;
    if (count > 0) rtt.record(clamp(latencyUs || output.maxUs, output.minUs, output.maxUs), count);
  }
  const packed = rtt.pack();
  /** @param {number} count */
  const spanOf = (count) => ({ count, inWindow: count, fromMs: 0, toMs: elapsedMs });

  const cpuMs = output.cpuMs / threads;
  const saturatedMs = cpuMs > SATURATED_SHARE * elapsedMs ? Math.round(elapsedMs) : 0;
  return {
    ...empty,
    errors: Object.fromEntries(occurred.map(([code, count]) => [code, count])),
    errorDetails: Object.fromEntries(occurred.map(([code, , detail]) => [code, detail])),
    timings: { rtt: packed && { ...packed, minMs: output.minUs / 1000, maxMs: output.maxUs / 1000 } },
    spans: { connections: spanOf(opened), messages: spanOf(answered), bytes: spanOf(output.bytes) },
    elapsedMs,
    onlineMs: elapsedMs,
    window: { startMs: 0, elapsedMs, drainMs: 0 },
    connections: {
      ...empty.connections,
      attempted: opened + output.connect,
      opened,
      failed: output.connect,
      dropped: 0,
      abandoned: stuckCount,
      peak: Math.min(connections, opened),
    },
    messages: { ...empty.messages, sent, answered, lost: sent - answered },
    bytes: { sent: 0, received: output.bytes },
    workers: Array(threads).fill({
      elapsedMs,
      cpuMs,
      busyMs: cpuMs,
      saturatedMs,
      saturatedOpeningMs: 0,
      longestStallMs: 0,
    }),
  };
}
