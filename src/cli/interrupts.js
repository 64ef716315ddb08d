import { EXIT } from '../base/exit-codes.js';

/** npm passes a terminal's Ctrl-C on to a program that has had it already. */
const SAME_SIGNAL_MS = 100;

/** The first signal asks for an orderly stop. A second exits at once, and leaves the cleaning up to the guards. */
export function watchInterrupts() {
  const controller = new AbortController();
  const state = { signal: controller.signal, exitCode: /** @type {number | null} */ (null) };
  let firstAtMs = 0;
  for (const name of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(name, () => {
      if (state.exitCode === null) firstAtMs = Date.now();
      else if (Date.now() - firstAtMs > SAME_SIGNAL_MS) process.exit(state.exitCode);
      state.exitCode ??= EXIT[name];
      controller.abort();
    });
  }
  return state;
}
