import { EventEmitter } from 'node:events';

/** A clock that moves only when it is told to. */
export class FakeClock {
  #atMs = 0;
  timers = new Set();
  immediates = [];

  nowMs = () => this.#atMs;

  setTimeout(act, delayMs) {
    const timer = { act, atMs: this.#atMs + delayMs };
    this.timers.add(timer);
    return timer;
  }

  clearTimeout(timer) {
    this.timers.delete(timer);
  }

  setImmediate(act) {
    this.immediates.push(act);
  }

  /** Time passes and nothing runs, as in a busy process. */
  stall(ms) {
    this.#atMs += ms;
  }

  /** Runs all that is due up to a moment. */
  runUntil(endMs) {
    for (;;) {
      while (this.immediates.length > 0) this.immediates.shift()();
      const [next] = [...this.timers].sort((a, b) => a.atMs - b.atMs);
      const isDue = next && next.atMs <= endMs;
      this.#atMs = Math.max(this.#atMs, isDue ? next.atMs : endMs);
      if (!isDue) return;
      this.timers.delete(next);
      next.act();
    }
  }
}

/** Keeps what is written to it. While `isBlocked`, that piles up as it would behind a server that does not read. */
export class FakeSocket extends EventEmitter {
  written = [];
  writableLength = 0;
  isBlocked = false;
  destroyed = false;

  write(bytes) {
    // A real socket holds on to what it cannot write at once.
    this.written.push(this.isBlocked ? bytes : Buffer.from(bytes));
    if (this.isBlocked) this.writableLength += bytes.length;
    return !this.isBlocked;
  }

  drain() {
    this.isBlocked = false;
    this.writableLength = 0;
    this.emit('drain');
  }

  destroy() {
    this.destroyed = true;
  }
}

/** Has `own`, and takes any other call, which it notes in `calls` as the name and the arguments. */
export function spy(own = {}) {
  const calls = [];
  const callsTo = (wanted) => calls.filter(([name]) => name === wanted).map((call) => call.slice(1));
  return new Proxy(Object.assign(own, { calls, callsTo }), {
    get: (target, name) => (name in target ? target[name] : (...args) => void calls.push([name, ...args])),
  });
}
