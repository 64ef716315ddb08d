import { parseTimeRange } from '../base/quantity.js';
import { parseEvent } from './events.js';
import { parseStage } from './stages.js';

/**
 * @typedef {'count' | 'rate' | 'time' | 'bytes' | 'text' | 'file' | 'payload' | 'switch' | 'choice' | 'protocol'} Kind
 * @typedef {object} Flag A setting, as a flag on the command line and as a key in a scenario.
 * @property {Kind} kind
 * @property {string} help
 * @property {string} [short]
 * @property {string} [value] What the help calls its value.
 * @property {number} [min]
 * @property {number} [max]
 * @property {string[]} [choices]
 * @property {(text: string) => unknown} [check] Throws where a text with a syntax of its own is wrong.
 * @property {boolean} [repeatable]
 * @property {boolean} [sweepable]
 * @property {boolean} [isSecret] Its value may be a credential, so it is in no output and no printed Job.
 */

export const MAX_MESSAGE_BYTES = 64 * 2 ** 20;
export const DAY_MS = 86_400_000;

/** @type {Record<string, Record<string, Flag>>} By the heading that the help shows them under. */
export const LOAD_FLAG_GROUPS = {
  Connections: {
    amount: {
      kind: 'count',
      short: 'A',
      min: 1,
      max: 1e9,
      sweepable: true,
      help: 'connections per URL (default 10000)',
    },
    concurrent: {
      kind: 'count',
      short: 'C',
      sweepable: true,
      help: 'handshakes in flight per URL (default 100, unless --connect-rate; 0 is no cap)',
    },
    'connect-rate': { kind: 'rate', min: 0.001, sweepable: true, help: 'new connections per second' },
    'max-open': { kind: 'count', min: 1, sweepable: true, help: 'connections open at once' },
    hold: { kind: 'time', max: DAY_MS, help: 'keep all open until the last has finished, then this long' },
    timeout: { kind: 'time', min: 1, max: DAY_MS, help: 'for a handshake, a reply, a close (default 30s)' },
    workers: { kind: 'count', short: 'W', min: 1, max: 512, help: 'worker processes (default: the CPUs available)' },
  },
  Messages: {
    messages: {
      kind: 'count',
      short: 'M',
      sweepable: true,
      help: 'timed messages per connection; 0 only listens (default 1)',
    },
    buffer: { kind: 'bytes', short: 'B', max: MAX_MESSAGE_BYTES, sweepable: true, help: 'payload size (default 1024)' },
    binary: { kind: 'switch', short: 'b', help: 'send binary frames' },
    pipeline: {
      kind: 'count',
      min: 1,
      max: 65_536,
      sweepable: true,
      help: 'messages in flight per connection (default 1)',
    },
    rate: {
      kind: 'rate',
      min: 0.001,
      max: 1e9,
      sweepable: true,
      help: 'messages per second in total, not waiting for replies',
    },
    interval: {
      kind: 'time',
      min: 0.001,
      max: DAY_MS,
      sweepable: true,
      help: 'one message this often per connection, not waiting for replies',
    },
    duration: {
      kind: 'time',
      min: 1,
      max: DAY_MS,
      help: 'open every connection, then send for this long (in place of -M)',
    },
    warmup: {
      kind: 'time',
      max: DAY_MS,
      help: 'send unmeasured for this long before --duration, or open unmeasured under --connect-rate',
    },
    message: { kind: 'payload', isSecret: true, help: 'the payload, or @FILE' },
    generator: { kind: 'file', short: 'G', help: 'module whose utf8(size, cb) or binary(size, cb) makes each payload' },
    'first-message': {
      kind: 'payload',
      isSecret: true,
      repeatable: true,
      help: 'untimed message after opening, or @FILE',
    },
    reply: {
      kind: 'choice',
      choices: ['echo', 'any', 'none'],
      help: 'what answers a message (default: its echo; for your own, also the same JSON id, or the next from a server that never pushes)',
    },
    expect: { kind: 'text', isSecret: true, value: 'regex', help: 'only a message that matches is a reply' },
    data: {
      kind: 'file',
      isSecret: true,
      help: 'CSV with a row per connection, for {{column}} in URL, headers, messages and --expect',
    },
    'data-columns': {
      kind: 'text',
      value: 'names',
      help: 'the columns of a --data file that has no header, with commas between',
    },
    'data-reuse': { kind: 'switch', help: 'start again at the first row when --data runs out' },
  },
  'Stages and drills': {
    stage: {
      kind: 'text',
      value: 'time:users',
      check: parseStage,
      repeatable: true,
      help: 'move the number of users evenly to this over this time (in place of -A and --duration)',
    },
    reconnect: {
      kind: 'text',
      value: 'time..time',
      check: (text) => parseTimeRange(text, DAY_MS),
      help: 'a dropped user comes back after a random wait in this range',
    },
    at: {
      kind: 'text',
      isSecret: true,
      value: 'time:action',
      check: parseEvent,
      repeatable: true,
      help: 'reload, restart, kill-backend or run:COMMAND, this long into the window',
    },
  },
  Applications: {
    protocol: {
      kind: 'protocol',
      short: 'P',
      help: 'what the server speaks, such as socket.io, or the path of a module; 8 and 13 are WebSocket versions',
    },
    connect: {
      kind: 'payload',
      isSecret: true,
      value: 'json|@file',
      help: "what the protocol's opening carries, such as a login",
    },
    match: { kind: 'text', value: 'field', help: 'with no protocol, the JSON field that pairs a reply (default id)' },
    answer: {
      kind: 'text',
      isSecret: true,
      value: 'heard=said',
      repeatable: true,
      help: "answer the server's heartbeat",
    },
    heartbeat: { kind: 'text', isSecret: true, value: 'time=text', help: 'send a heartbeat this often' },
    publishers: {
      kind: 'count',
      min: 1,
      sweepable: true,
      help: 'only this many send, and all others time the deliveries',
    },
  },
  Handshake: {
    header: {
      kind: 'text',
      isSecret: true,
      short: 'H',
      value: 'name: value',
      repeatable: true,
      help: 'request header',
    },
    origin: { kind: 'text', value: 'origin', help: 'Origin header' },
    subprotocol: { kind: 'text', isSecret: true, value: 'name', repeatable: true, help: 'subprotocol to ask for' },
    deflate: { kind: 'switch', sweepable: true, help: 'offer permessage-deflate' },
    masked: { kind: 'switch', help: "accepted for Thor's sake; frames are always masked" },
    'local-address': { kind: 'text', value: 'ip', repeatable: true, help: 'source address' },
    ca: { kind: 'file', help: 'trust the certificates in this PEM file' },
    cert: { kind: 'file', isSecret: true, help: 'client certificate (PEM)' },
    key: { kind: 'file', isSecret: true, help: 'its private key (PEM)' },
    servername: { kind: 'text', value: 'name', help: "TLS server name (default: the Host header, or the URL's host)" },
    insecure: { kind: 'switch', short: 'k', help: "do not verify the server's certificate" },
  },
};

/** @type {Record<string, Flag>} */
export const LOAD_FLAGS = Object.assign({}, ...Object.values(LOAD_FLAG_GROUPS));

/** @type {Record<string, Flag>} Settings that only a battle has. */
export const RIG_FLAGS = {
  path: { kind: 'text', value: 'path', help: 'the path to ask the proxies for (default /, or the one in --config)' },
  tls: { kind: 'switch', sweepable: true, help: 'connect to the proxies over TLS' },
  'tls-key': {
    kind: 'choice',
    choices: ['rsa', 'ecdsa'],
    sweepable: true,
    help: 'RSA 2048 or ECDSA P-256 (default rsa)',
  },
  'tls-version': { kind: 'choice', choices: ['1.2', '1.3'], sweepable: true, help: 'TLS version (default 1.3)' },
  'proxy-workers': { kind: 'count', min: 1, max: 256, sweepable: true, help: 'workers of each proxy (default 1)' },
  backends: { kind: 'count', min: 1, max: 256, sweepable: true, help: 'backend ports to balance over (default 1)' },
  turns: { kind: 'switch', help: 'give a paced load to the proxies in short turns (default on)' },
  keepalive: { kind: 'switch', sweepable: true, help: 'HTTP workload: reuse client connections (default on)' },
};

/** @type {Record<string, Flag>} */
export const BATTLE_FLAGS = { ...LOAD_FLAGS, ...RIG_FLAGS };

/** @type {Flag} */
export const REPEAT_FLAG = {
  kind: 'count',
  min: 1,
  max: 1000,
  help: 'rounds, for intervals and verdicts; auto adds them until all is decided',
};

/** @type {Flag} */
export const TIME_LIMIT_FLAG = { kind: 'time', min: 1, max: DAY_MS, help: 'for --repeat auto (default 60s)' };

/** @type {Flag} */
export const PORT_FLAG = { kind: 'count', max: 65_535, help: 'port to listen on; 0 takes a free one' };
