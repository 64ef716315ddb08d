import { clamp } from '../base/numbers.js';
import { Tally } from '../results/tally.js';

/**
 * @typedef {Record<'durationUs' | 'requests' | 'bytes' | 'not2xx' | 'connect' | 'socket' | 'timeout' | 'cpuMs' | 'minUs' | 'maxUs', number>
 *   & { slices: [upToMillionths: number, latencyUs: number][] }} WrkOutput What wrk.lua prints.
 */

const SATURATED_SHARE = 0.9;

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
  const unansweredCount = requests === 0 && output.connect === 0 ? connections : 0;
  const sent = requests + output.socket + unansweredCount;
  const opened = keepalive ? Math.max(0, connections - output.connect) : requests;

  /** @type {[string, number, string][]} */
  const errors = [
    ['http-not-2xx', wrongCount, 'a response had a status outside 200 to 299, or lacked its body'],
    ['refused', output.connect, 'wrk could not connect'],
    ['reset', output.socket, 'a connection broke in mid-request'],
    ['reply-timeout', output.timeout + unansweredCount, 'no response came in time'],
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
    window: { startMs: 0, elapsedMs },
    connections: {
      attempted: opened + output.connect,
      opened,
      failed: output.connect,
      dropped: 0,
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
