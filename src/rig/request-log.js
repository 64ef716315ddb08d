import { createReadStream, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { Distribution } from '../results/distribution.js';

/**
 * Reads the log that a config may write, a line of `name=value` words for each request: `nth` is its number on its
 * connection, `bytes` its response's size, and anything else a time in seconds.
 * @param {string} path
 * @returns {Promise<import('../results/schema.js').RequestLog | null>}
 */
export async function readRequestLog(path) {
  if (!existsSync(path)) return null;
  const log = { requests: 0, connections: 0, bytes: 0 };
  /** @type {Map<string, Distribution>} */
  const timings = new Map();
  for await (const line of createInterface({ input: createReadStream(path) })) {
    log.requests++;
    for (const word of line.split(' ')) {
      const [name, text] = word.split('=');
      const value = Number.parseFloat(text);
      if (name === 'nth') log.connections += Number(value === 1);
      else if (name === 'bytes') log.bytes += value || 0;
      else if (value >= 0) {
        timings.getOrInsertComputed(name, () => new Distribution()).recordMs(value * 1000, 1);
      }
    }
  }
  const latencies = [...timings].map(([name, times]) => [name, times.latency()]);
  return { ...log, timings: Object.fromEntries(latencies) };
}
