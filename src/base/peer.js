import { createBirpc } from 'birpc';
import { MeasureError, messageOf, StartError, UsageError } from './errors.js';

/**
 * The functions of another process: each returns a promise.
 * @template T
 * @typedef {{ [K in keyof T]: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : never }} Remote
 */

/** @typedef {{ send: (line: string) => void, listen: (receive: (line: string) => void) => void }} Channel */

/** @type {Record<string, new (message: string) => Error>} */
const ERROR_CLASSES = { UsageError, MeasureError, StartError };
const PULSE_MS = 1000;
const PULSE = '{}';

/** @param {{ e?: unknown }} message */
function serialize(message) {
  const { e: error } = message;
  const flatError = error && { name: error instanceof Error && error.name, message: messageOf(error) };
  return JSON.stringify({ ...message, e: flatError });
}

/** @param {string} line */
function deserialize(line) {
  const message = JSON.parse(line);
  if (message.e) message.e = new (ERROR_CLASSES[message.e.name] ?? Error)(message.e.message);
  return message;
}

/**
 * Lets two processes call each other's functions, and tells when the other has stopped answering.
 * @param {Channel} channel
 * @param {object} functions What this side offers.
 * @param {{ patienceMs: number, onSilence: () => void }} [watch]
 * @returns {{ remote: any, close: (cause: Error) => void }}
 */
export function connectPeer(channel, functions, watch) {
  // Counting pulses, not time, keeps a pause of this process from being blamed on the other.
  let silentPulses = 0;
  const pulse = setInterval(() => {
    channel.send(PULSE);
    if (watch && ++silentPulses * PULSE_MS > watch.patienceMs) watch.onSilence();
  }, PULSE_MS).unref();
  const remote = createBirpc(functions, {
    post: channel.send,
    on: (receive) =>
      channel.listen((line) => {
        silentPulses = 0;
        if (line !== PULSE) receive(line);
      }),
    serialize,
    deserialize,
    bind: 'functions',
    timeout: -1,
  });
  return {
    remote,
    close(cause) {
      clearInterval(pulse);
      remote.$close(cause);
    },
  };
}

/**
 * The channel between a Node process and its child, from either end.
 * @param {import('node:child_process').ChildProcess | NodeJS.Process} end
 * @returns {Channel}
 */
export const ipcChannel = (end) => ({
  // A send fails only when the other process is gone, which its exit reports.
  send: (line) => end.send?.(line, undefined, {}, () => {}),
  listen: (receive) => /** @type {NodeJS.EventEmitter} */ (end).on('message', receive),
});

/**
 * Offers `functions` to the parent process, for as long as there is one.
 * @param {object} functions
 */
export function serveParent(functions) {
  process.on('disconnect', () => process.exit());
  return connectPeer(ipcChannel(process), functions).remote;
}
