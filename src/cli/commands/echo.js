import { createSecureContext } from 'node:tls';
import { blame, MeasureError, UsageError } from '../../base/errors.js';
import { EXIT } from '../../base/exit-codes.js';
import { readText } from '../../base/files.js';
import { counted, formatQuantity } from '../../base/quantity.js';
import { EchoCluster } from '../../echo/cluster.js';
import { hostAndPort } from '../../host/addresses.js';
import { usableCpuCount } from '../../host/placement.js';
import { numberOption } from '../../plan/choices.js';
import { MAX_PEM_BYTES } from '../../plan/handshake-plan.js';
import { LOAD_FLAGS, PORT_FLAG } from '../../plan/load-flags.js';
import { makeTls } from '../../rig/certificate.js';
import { watchInterrupts } from '../interrupts.js';

/** @param {{ tls?: boolean, cert?: string, key?: string }} options */
async function tlsOptionsOf({ tls, cert, key }) {
  if (key && !cert) throw new UsageError('--key needs --cert');
  if (!cert && !tls) return null;
  const pems = cert
    ? { cert: readText(cert, MAX_PEM_BYTES), key: readText(key ?? cert, MAX_PEM_BYTES) }
    : await makeTls({ key: 'rsa', version: '1.3' });
  const options = { cert: pems.cert, key: pems.key };
  blame('--cert and --key', () => createSecureContext(options));
  return options;
}

/** @param {Record<string, any>} options */
export default async function echo(options) {
  const port = numberOption('port', PORT_FLAG, options.port) ?? 0;
  const typedWorkers = numberOption('workers', LOAD_FLAGS.workers, options.workers);
  if (options.broadcast && Number(typedWorkers) > 1)
    throw new UsageError('--broadcast needs all clients in one process');
  const workers = options.broadcast ? 1 : typedWorkers;
  const tls = await tlsOptionsOf(options);
  const { signal } = watchInterrupts();
  /** @type {PromiseWithResolvers<string | void>} */
  const { promise: ended, resolve: end } = Promise.withResolvers();
  signal.addEventListener('abort', () => end());
  const processes = workers ?? usableCpuCount();
  const backend = new EchoCluster({ processes, grows: workers === undefined, onLoss: end });
  const [boundPort] = await backend.listen([
    { host: options.host, port, tls, room: options.broadcast ? 0 : undefined },
  ]);
  const url = `${tls ? 'wss' : 'ws'}://${hostAndPort(options.host, boundPort)}`;
  (options.json ? process.stderr : process.stdout).write(
    `Listening on ${url} with ${counted(processes, 'process', 'processes')}. Ctrl-C stops.\n`,
  );

  const loss = await ended;
  if (loss) throw new MeasureError(loss);
  const [{ closes: _closes, ...served }] = await backend.served();
  const sentence = `Served ${counted(served.connections, 'connection')} and ${counted(served.messages, 'message')} (${formatQuantity(served.bytes, 'bytes')}).`;
  process.stdout.write(`${options.json ? JSON.stringify(served) : sentence}\n`);
  return EXIT.held;
}
