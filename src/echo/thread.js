// The entry point of a worker thread that echoes on loopback, for the generator to rehearse against. It posts its port.
import { parentPort } from 'node:worker_threads';
import { EchoListener } from './listener.js';

parentPort?.postMessage(await new EchoListener({ host: '127.0.0.1', port: 0, tls: null, exclusive: true }).open());
