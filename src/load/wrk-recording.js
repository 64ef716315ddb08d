import { clamp } from '../base/numbers.js';
import { Tally } from '../results/tally.js';

/**
 * @typedef {Record<'durationUs' | 'requests' | 'bytes' | 'not2xx' | 'connect' | 'socket' | 'timeout' | 'cpuMs' | 'minUs' | 'meanUs' | 'maxUs', number>
 *   & { slices: [upToMillionths: number, latencyUs: number][] }} WrkOutput What wrk.lua prints.
 */

const SATURATED_SHARE = 0.9;

/**
 * wrk never mentions a request that is still unanswered at the end. But in a closed loop each kept connection is
 * always waiting for one, so time that no response accounts for was spent on connections that got none.
 * @param {WrkOutput} output
 * @param {{ connections: number, threads: number, keepalive: boolean }} job
 */
function countStuck({ requests, meanUs, maxUs, durationUs, cpuMs, connect }, { connections, threads, keepalive }) {
  if (connect > 0) return 0;
  if (requests === 0) return connections;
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
 * @returns {import('../results/tally.js').PackedRecording}
 */
export function recordingFromWrk(output, { connections, threads, keepalive, responseBytes }) {
  const { requests, slices } = output;
  const tally = new Tally();
  const elapsedMs = output.durationUs / 1000;
  // Large responses are not inspected, but a redirect is too short to make up the bytes.
  const shortCount = responseBytes > 0 ? requests - Math.floor(output.bytes / responseBytes) : 0;
  const wrongCount = Math.max(output.not2xx, shortCount);
  const answered = Math.max(0, requests - wrongCount - output.timeout);
  const stuckCount = countStuck(output, { connections, threads, keepalive });
  const sent = requests + output.socket + stuckCount;
  const opened = keepalive ? Math.max(0, connections - output.connect) : requests + stuckCount;

  /** @type {[string, number, string][]} */
  const errors = [
    ['http-not-2xx', wrongCount, 'a response had a status outside 200 to 299, or lacked its body'],
    ['refused', output.connect, 'wrk could not connect'],
    ['reset', output.socket, 'a connection broke in mid-request'],
    ['reply-timeout', output.timeout + stuckCount, 'no response came in time'],
  ];
  for (const [code, count, detail] of errors.filter(([, count]) => count > 0)) {
    tally.countError(code, count);
    tally.errorDetails[code] = detail;
  }
  for (const [upTo, latencyUs] of slices) {
    const count = Math.round((upTo * answered) / 1e6) - tally.rtt.count;
    if (count > 0) tally.rtt.record(clamp(latencyUs || output.maxUs, output.minUs, output.maxUs), count);
  }
  Object.assign(tally.rtt, { min: output.minUs, max: output.maxUs });

  const cpuMs = output.cpuMs / threads;
  const saturatedMs = cpuMs > SATURATED_SHARE * elapsedMs ? Math.round(elapsedMs) : 0;
  return {
    ...tally.pack(0, 0),
    elapsedMs,
    onlineMs: elapsedMs,
    window: { ...tally.window, elapsedMs },
    connections: {
      ...tally.connections,
      attempted: opened + output.connect,
      opened,
      failed: output.connect,
      dropped: 0,
      abandoned: stuckCount,
      peak: Math.min(connections, opened),
    },
    messages: { ...tally.messages, sent, answered, lost: sent - answered },
    bytes: { sent: 0, received: output.bytes },
    workers: Array(threads).fill({
      elapsedMs,
      cpuMs,
      busyMs: cpuMs,
      saturatedMs,
      saturatedOpeningMs: 0,
      longestStallMs: 0,
    }),
    series: [],
  };
}
