import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf, MeasureError } from '../base/errors.js';
import { connectPeer, ipcChannel } from '../base/peer.js';
import { guardGroup } from './guard.js';

/** @typedef {{ cpus?: number[], cwd?: string, env?: NodeJS.ProcessEnv, stdio?: import('node:child_process').StdioOptions }} ChildOptions */

const LOG_TAIL_CHARS = 2000;
const LOG_TAIL_LINES = 8;
const STOP_GRACE_MS = 2000;

/**
 * @param {string} sentence
 * @param {string} log
 */
export function explainWithLog(sentence, log) {
  const lines = log.slice(-LOG_TAIL_CHARS).trim().split('\n').slice(-LOG_TAIL_LINES).join('\n');
  return `${sentence}.${lines && ` Its log ends:\n${lines}`}`;
}

/** A program in a process group of its own, which cannot outlive this process. */
export class Child {
  /** @type {string | null} How it ended, once it has. */
  ending = null;
  /** It ended with code 0, and was not asked to. */
  hasQuit = false;
  #isStopping = false;
  #log = '';
  #process;

  /**
   * @param {string[]} command
   * @param {ChildOptions} [options]
   */
  constructor(command, { cpus, cwd, env, stdio = ['ignore', 'pipe', 'pipe'] } = {}) {
    const [program, ...args] = cpus ? ['taskset', '-c', cpus.join(','), ...command] : command;
    this.#process = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio, detached: true });
    this.pid = this.#process.pid ?? 0;
    const callOff = this.pid ? guardGroup(this.pid) : () => {};
    const logs = stdio[0] === 'pipe' ? [this.#process.stderr] : [this.#process.stdout, this.#process.stderr];
    for (const stream of logs) {
      stream?.setEncoding('utf8').on('data', (text) => {
        this.#log = (this.#log + text).slice(-LOG_TAIL_CHARS);
      });
    }
    /** @type {Promise<void>} */
    this.ended = new Promise((resolve) => {
      const end = (/** @type {string} */ ending) => {
        // A master process that is killed leaves its workers serving.
        this.signal('SIGKILL');
        this.ending = ending;
        callOff();
        // Its last words may still be in the pipe, and a daemon that left the group would hold that open for ever.
        this.#process.once('close', () => resolve());
        setTimeout(resolve, 200).unref();
      };
      this.#process.on('error', (error) => end(`could not be started (${causeOf(error)})`));
      this.#process.on('exit', (code, signal) => {
        this.hasQuit = code === 0 && !this.#isStopping;
        end(signal ? `was killed by ${signal}` : `exited with code ${code}`);
      });
    });
  }

  /** Its standard input and output, where those are pipes. */
  get input() {
    return /** @type {import('node:stream').Writable} */ (this.#process.stdin);
  }

  get output() {
    return /** @type {import('node:stream').Readable} */ (this.#process.stdout);
  }

  channel() {
    return ipcChannel(this.#process);
  }

  /** @param {NodeJS.Signals} signal */
  signal(signal) {
    try {
      if (this.pid && this.ending === null) process.kill(-this.pid, signal);
    } catch {
      // The group is empty already.
    }
  }

  /**
   * A sentence on what went wrong, with the end of the program's own log.
   * @param {string} name
   * @param {string} [what]
   */
  explain(name, what = this.ending ?? 'is still running') {
    return explainWithLog(`${name} ${what}`, this.#log);
  }

  async stop() {
    this.#isStopping = true;
    this.signal('SIGTERM');
    this.signal('SIGCONT');
    await Promise.race([this.ended, sleep(STOP_GRACE_MS, null, { ref: false })]);
    await this.kill();
  }

  kill() {
    this.signal('SIGKILL');
    return this.ended;
  }
}

/**
 * Joins a child to the functions that it serves. Calls reject once it has died or stopped answering.
 * @param {Child} child
 * @param {{ name: string, patienceMs: number, channel?: import('../base/peer.js').Channel }} options
 */
export function callsTo(child, { name, patienceMs, channel = child.channel() }) {
  /** @type {MeasureError | undefined} */
  let loss;
  /** @param {string} [what] */
  const lose = (what) => {
    loss ??= new MeasureError(child.explain(name, what));
    peer.close(loss);
    child.signal('SIGKILL');
  };
  const peer = connectPeer(
    channel,
    {},
    { patienceMs, onSilence: () => lose(`stopped answering for ${patienceMs / 1000} s`) },
  );
  child.ended.then(() => lose());
  /** @type {any} */
  const calls = new Proxy(
    {},
    {
      get: (_, method) =>
        method === 'then'
          ? undefined
          : (/** @type {unknown[]} */ ...args) => (loss ? Promise.reject(loss) : peer.remote[method](...args)),
    },
  );
  return calls;
}
