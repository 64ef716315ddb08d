import { pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '../../base/errors.js';

/** @typedef {(done: (error: Error | null, payload?: Buffer) => void) => void} Generate Calls `done` once, maybe at once. */

/** @param {unknown} data */
function toBuffer(data) {
  if (typeof data === 'string') return Buffer.from(data);
  // A copy, since a generator may fill one buffer again and again.
  if (ArrayBuffer.isView(data)) return Buffer.from(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return data instanceof ArrayBuffer ? Buffer.from(data.slice(0)) : undefined;
}

/**
 * Loads a Thor generator. Its function may call back, return the payload or return a promise of it.
 * @param {string} path
 * @param {boolean} binary
 * @param {number} payloadBytes
 * @returns {Promise<Generate>}
 */
export async function loadGenerator(path, binary, payloadBytes) {
  const name = binary ? 'binary' : 'utf8';
  const module = await import(pathToFileURL(path).href).catch((error) => {
    throw new UsageError(`--generator ${path}: ${messageOf(error).split('\n')[0]}`);
  });
  const owner = [module.default, module].find((candidate) => typeof candidate?.[name] === 'function');
  if (!owner) throw new UsageError(`--generator ${path} exports no function ${name}(size, callback)`);
  const callsBack = owner[name].length > 1;

  return (done) => {
    let settled = false;
    /** @param {unknown} error @param {unknown} [data] */
    const settle = (error, data) => {
      if (settled) return;
      settled = true;
      const payload = toBuffer(data);
      if (error) done(new Error(`${name}() failed: ${messageOf(error)}`));
      else if (payload) done(null, payload);
      else done(new Error(`${name}() gave ${data === null ? 'null' : typeof data}, not a string or a Buffer`));
    };
    /** @param {unknown} returned */
    const accept = (returned) => {
      if (!callsBack || typeof returned === 'string' || ArrayBuffer.isView(returned)) settle(null, returned);
    };
    try {
      const returned = owner[name](payloadBytes, settle);
      if (returned instanceof Promise) returned.then(accept, (error) => settle(error || 'rejected'));
      else accept(returned);
    } catch (error) {
      settle(error || 'threw');
    }
  };
}
